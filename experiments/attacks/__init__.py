"""How badly an agent can be beaten."""

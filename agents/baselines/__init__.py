"""The built-in agents that learned nothing."""

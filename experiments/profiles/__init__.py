"""How an agent plays: its statistics, its charts and its leaks."""

"""Shares of the pot: counted, simulated and looked up."""

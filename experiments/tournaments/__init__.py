"""Ranks agents: who plays whom, the play itself, and the statistics."""

"""The game for OpenSpiel, and its policies as agents."""

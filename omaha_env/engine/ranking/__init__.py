"""Ranking hands, high and low."""

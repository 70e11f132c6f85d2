"""Ranges as text, in the generic syntax of ProPokerTools. docs/ranges.md describes it."""

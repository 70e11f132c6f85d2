"""The rules of docs/rules.md: betting, showdowns, pots and sessions."""

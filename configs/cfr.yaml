# Solves the small river game by tabular CFR, and plots its exact exploitability.
extends: small-river

train:
  algorithm: cfr
  minutes: 1

# Trains champion-v1's network for limit Omaha high with three to ten players.
extends: champion-v1-multiway-limit

rules:
  split: high

train:
  decisions: 55_000_000

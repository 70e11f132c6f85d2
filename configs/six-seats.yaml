# The `sb3` config, in six-seat pot-limit.
extends: sb3

rules:
  seats: 6

train:
  tables: 2048  # more tables share the cost of waiting for the longest hand
  rollout: 8

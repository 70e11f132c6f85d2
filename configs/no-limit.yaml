# The `sb3` config, in two-seat no-limit with more bet sizes.
extends: sb3

rules:
  betting: no-limit

train:
  decisions: 1_500_000
  bet_sizes: [0.5, 1.0, 2.0]

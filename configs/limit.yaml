# The `sb3` config, in two-seat limit.
extends: sb3

rules:
  betting: limit

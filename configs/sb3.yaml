# Trains a two-seat pot-limit Hi/Lo agent with MaskablePPO in about a minute, and ranks it.
seed: 0

rules:
  betting: pot-limit
  split: hi-lo
  seats: 2

train:
  decisions: 1_000_000
  bet_sizes: [0.5, 1.0]

tournament:
  agents: [random, call, raise, rules, equity]
  hands: 30_000

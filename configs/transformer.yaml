# Trains the small transformer on raw tokens in two-seat limit, for eight minutes on two cores, and ranks it.
rules:
  betting: limit

train:
  algorithm: regularised-pg
  network: transformer
  workers: 2
  minutes: 8
  snapshot_every: 2_000_000
  checkpoint_every: 1_000_000
  evaluation: {every: 1_000_000}

tournament:
  agents: []
  field: [rules, equity]
  hands: 40_000

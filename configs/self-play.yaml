# The quickstart: trains a two-seat pot-limit agent by self-play on two cores, in about a minute, and ranks it.
rules:
  betting: pot-limit

train:
  algorithm: regularised-pg
  workers: 2
  decisions: 3_000_000
  snapshot_every: 1_000_000
  checkpoint_every: 1_000_000
  evaluation: {every: 500_000}

tournament:
  agents: [rules, equity]
  hands: 40_000

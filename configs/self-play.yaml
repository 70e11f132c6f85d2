# Trains a two-seat pot-limit agent for two minutes with the trainer that learns from every seat, and ranks it.
rules:
  betting: pot-limit

train:
  algorithm: regularised-pg
  workers: 2
  decisions: 5_000_000
  snapshot_every: 1_000_000
  checkpoint_every: 1_000_000
  evaluation: {every: 500_000}

tournament:
  agents: [call, rules, equity, champion]
  hands: 30_000

# Trains a two-seat pot-limit agent on whole ranges for five minutes of two cores, ranks it and attacks it.
rules:
  betting: pot-limit

train:
  algorithm: vector-pg
  workers: 2
  minutes: 5
  bet_sizes: [0.25, 0.5]
  snapshot_every: 1_000_000
  checkpoint_every: 1_000_000
  evaluation: {points: 5}

tournament:
  agents: [rules, equity]

exploit:
  methods: [river-best-response]
  hands: 4000

# Trains champion-v0's network for limit, at every table size: over half an hour on one core.
rules:
  betting: limit

train:
  algorithm: regularised-pg
  decisions: 70_000_000
  tables: 5632
  rollout: 1
  batch_size: 4096
  learning_rate: 0.007
  critic: null
  sample_share: 1
  gae_lambda: 0.7
  snapshot_every: 10_000_000
  checkpoint_every: 2_000_000
  evaluation: {opponents: []}  # it meets no other agent until it is finished
  games:  # a game that is listed again gets more tables
    - {}
    - {}
    - {}
    - {}
    - {}
    - {}
    - {}
    - {min_stack: 15, stack: 300, ante: 1}
    - {seats: 3, min_stack: 20}
    - {seats: 6}
    - {seats: 9, min_stack: 20, stack: 600, ante: 1}

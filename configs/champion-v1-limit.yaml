# Trains champion-v1's network for two-seat Hi/Lo limit: 96 minutes of one core.
rules:
  betting: limit

train:
  algorithm: vector-pg
  minutes: 96
  precision: bfloat16  # on a processor without instructions for it, float32 is faster
  network_options: {hand_width: 320}
  tables: 64
  learning_rate: 0.005
  entropy: 0.012
  last_entropy: 0.15
  pull: 0.1
  recency: 36
  lookahead: 6
  snapshot_every: 5_000_000
  checkpoint_every: 1_000_000
  evaluation: {opponents: []}  # it meets no other agent until it is finished
  games:  # a game that is listed again gets more updates
    - {}
    - {}
    - {}
    - {}
    - {}
    - {}
    - {}
    - {min_stack: 15, stack: 400}
    - {}
    - {}
    - {}
    - {}
    - {}
    - {}
    - {}
    - {min_stack: 15, stack: 1500, ante: 1}

# Trains champion-v1's network for Hi/Lo pot-limit and no-limit with three to ten players: 49 minutes of one core.
rules:
  betting: pot-limit
  seats: 6

train:
  algorithm: regularised-pg
  decisions: 170_000_000
  precision: bfloat16  # on a processor without instructions for it, float32 is faster
  encoding: compact-v1
  network: [256, 256, 128]
  critic: [128, 128]
  bet_sizes: [0.25, 0.5, 1, 2]
  largest_bet: 10
  tables: 7168
  rollout: 1
  batch_size: 8192
  learning_rate: 0.006
  entropy: 0.02
  snapshot_every: 50_000_000
  checkpoint_every: 5_000_000
  evaluation: {opponents: []}  # it meets no other agent until it is finished
  games:  # a game that is listed again gets more tables
    - {}
    - {}
    - {}
    - {seats: 3, min_stack: 500, stack: 2000}
    - {seats: 4, min_stack: 20, stack: 600, ante: 1}
    - {seats: 7, min_stack: 1000, stack: 5000}
    - {seats: 10, min_stack: 100, stack: 1500}
    - {betting: no-limit}
    - {betting: no-limit}
    - {betting: no-limit}
    - {betting: no-limit, seats: 3, min_stack: 20, stack: 1200}
    - {betting: no-limit, seats: 5, min_stack: 500, stack: 5000, ante: 1}
    - {betting: no-limit, seats: 6, min_stack: 20, stack: 600}
    - {betting: no-limit, seats: 9, min_stack: 200, stack: 2000}

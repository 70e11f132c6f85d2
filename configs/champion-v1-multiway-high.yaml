# Trains champion-v1's network for Omaha high at three to ten seats, in every structure.
rules:
  split: high
  seats: 6

train:
  algorithm: regularised-pg
  minutes: 42
  precision: bfloat16  # on a processor without AMX, float32 is faster
  encoding: compact-v1
  network: [256, 256, 128]
  critic: [128, 128]
  bet_sizes: [0.25, 0.5, 1, 2]
  largest_bet: 10
  tables: 7168
  rollout: 1
  batch_size: 4096
  learning_rate: 0.007
  snapshot_every: 20_000_000
  checkpoint_every: 5_000_000
  evaluation: false  # it meets no other agent until it is finished
  games:  # a game that is listed again gets more tables
    - {}
    - {}
    - {seats: 3}
    - {seats: 4, min_stack: 20, stack: 5000}
    - {seats: 9, min_stack: 20, stack: 1500, ante: 1}
    - {betting: no-limit}
    - {betting: no-limit, seats: 3, min_stack: 20, stack: 1500}
    - {betting: no-limit, seats: 3, min_stack: 500, stack: 5000}
    - {betting: no-limit, seats: 5, min_stack: 20, stack: 600, ante: 1}
    - {betting: no-limit, seats: 10, min_stack: 500, stack: 3000}
    - {betting: limit}
    - {betting: limit, seats: 3}
    - {betting: limit, seats: 4, min_stack: 20, stack: 600, ante: 1}
    - {betting: limit, seats: 9}

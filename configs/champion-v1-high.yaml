# Trains champion-v1's network for two-seat Omaha high, in all three structures: 11 minutes of one core.
rules:
  betting: pot-limit
  split: high

train:
  algorithm: vector-pg
  decisions: 8_000_000
  precision: bfloat16  # on a processor without instructions for it, float32 is faster
  bet_sizes: [0.25, 0.5, 1, 2]
  largest_bet: 10
  tables: 48
  learning_rate: 0.006
  entropy: 0.04
  last_entropy: 0.08
  pull: 0.25
  recency: 24
  lookahead: 6
  snapshot_every: 4_000_000
  checkpoint_every: 1_000_000
  evaluation: {opponents: []}  # it meets no other agent until it is finished
  games:  # a game that is listed again gets more updates
    - {}
    - {betting: limit}
    - {betting: no-limit}
    - {min_stack: 20, stack: 600, ante: 1}
    - {}
    - {betting: limit}
    - {betting: no-limit, min_stack: 500, stack: 5000}
    - {}
    - {betting: limit, min_stack: 15, stack: 400, ante: 1}
    - {betting: no-limit}
    - {min_stack: 500, stack: 5000}
    - {betting: no-limit, min_stack: 20, stack: 600}

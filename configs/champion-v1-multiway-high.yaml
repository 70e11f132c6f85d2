# Trains champion-v1's network for Omaha high with three to ten players, in all three structures: 15 minutes of one core.
extends: champion-v1-multiway-big-bet

rules:
  split: high

train:
  decisions: 50_000_000
  tables: 5120
  batch_size: 6144
  last_entropy: 0.02
  games:
    - {}
    - {}
    - {seats: 3, min_stack: 20, stack: 1200, ante: 1}
    - {seats: 9, min_stack: 200, stack: 5000}
    - {betting: no-limit}
    - {betting: no-limit, seats: 4, min_stack: 500, stack: 5000}
    - {betting: no-limit, seats: 8, min_stack: 20, stack: 1200, ante: 1}
    - {betting: limit}
    - {betting: limit, seats: 3, min_stack: 15, stack: 600, ante: 1}
    - {betting: limit, seats: 10, min_stack: 100}

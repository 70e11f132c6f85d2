# Trains champion-v1's network for Hi/Lo limit with three to ten players: 38 minutes of one core.
extends: champion-v1-multiway-big-bet

rules:
  betting: limit

train:
  decisions: 120_000_000
  largest_bet: null
  tables: 2560
  batch_size: 6144
  entropy: 0.008
  last_entropy: 0.025
  games:
    - {}
    - {}
    - {}
    - {}
    - {seats: 3}
    - {seats: 4, min_stack: 15, stack: 300, ante: 1}
    - {seats: 7, min_stack: 15, stack: 600}
    - {seats: 10, min_stack: 100, ante: 1}

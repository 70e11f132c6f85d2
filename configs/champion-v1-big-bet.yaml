# Trains champion-v1's network for two-seat Hi/Lo pot-limit and no-limit: 96 minutes of one core.
extends: champion-v1-limit

rules:
  betting: pot-limit

train:
  bet_sizes: [0.25, 0.5, 1, 2]
  largest_bet: 10
  entropy: 0.04
  last_entropy: 0.1
  pull: 0.3
  games:
    - {}
    - {betting: no-limit}
    - {}
    - {min_stack: 20, stack: 600, ante: 1}
    - {}
    - {betting: no-limit}
    - {}
    - {betting: no-limit, min_stack: 500, stack: 5000}
    - {}
    - {betting: no-limit}
    - {}
    - {min_stack: 500, stack: 5000}
    - {}
    - {betting: no-limit}
    - {}
    - {betting: no-limit, min_stack: 20, stack: 600}

# Trains champion-v1's network for two-seat Omaha high, in every structure. It began from champion-v1-big-bet's.
extends: champion-v1-big-bet

rules:
  split: high

train:
  minutes: 38
  learning_rate: 0.004
  entropy: 0.02
  last_entropy: 0.15
  pull: 0.2
  games:
    - {}
    - {betting: limit}
    - {betting: no-limit}
    - {}
    - {betting: limit, min_stack: 15, stack: 1500, ante: 1}
    - {min_stack: 20, stack: 600, ante: 1}
    - {betting: no-limit, min_stack: 500, stack: 5000}
    - {}
    - {betting: limit}
    - {betting: no-limit}
    - {min_stack: 500, stack: 5000}
    - {betting: no-limit, min_stack: 20, stack: 600}

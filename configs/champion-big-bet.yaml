# Trains champion-v0's network for pot-limit and no-limit, at every table size: about 45 minutes on one core.
extends: champion-limit

rules:
  betting: pot-limit

train:
  decisions: 88_000_000
  tables: 8704
  games:  # hands at two seats are short, so those games are listed more often
    - {}
    - {}
    - {}
    - {}
    - {min_stack: 20, stack: 3000}
    - {seats: 3, min_stack: 20, stack: 400, ante: 1}
    - {seats: 6}
    - {seats: 9, min_stack: 100, stack: 2000}
    - {betting: no-limit}
    - {betting: no-limit}
    - {betting: no-limit}
    - {betting: no-limit}
    - {betting: no-limit, min_stack: 20, stack: 3000}
    - {betting: no-limit, min_stack: 20, stack: 400, ante: 1}
    - {betting: no-limit, seats: 4, min_stack: 20, stack: 3000}
    - {betting: no-limit, seats: 6}
    - {betting: no-limit, seats: 8, min_stack: 20, stack: 600}

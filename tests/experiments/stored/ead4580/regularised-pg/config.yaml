format: 1
seed: 0
rules:
  betting: pot-limit
  split: hi-lo
  seats: 3
  blinds: [5, 10]
  ante: 0
  cap: 4
  free_fold: false
  stack: null
  min_stack: null
  period: null
  limit_factor: 2
  session:
    kind: cash
    hands: 5
train:
  algorithm: regularised-pg
  decisions: 256
  encoding: compact
  bet_sizes: [0.5, 1.0]
  opponents:
    latest: 1.0
  snapshot_every: 100000
  pool: 10
  start: null
  network: [2]
  tables: 4
  rollout: 8
  batch_size: 16
  epochs: 1
  learning_rate: 0.01
  entropy: 0.03
  discount: null
  gae_lambda: 0.7
  clip: 0.2
  pull: 0.1
  last_entropy: 0.03
  exploration: 0.01
  remove_luck: true
  games: []
  checkpoint_every: 200000
  evaluation:
    opponents: []
    every: 200000
    hands: 4000
  threads: 1
  device: cpu
  options: {}

format: 1
seed: 0
rules:
  betting: limit
  split: hi-lo
  seats: 2
  blinds: [5, 10]
  ante: 0
  cap: 4
  free_fold: false
  stack: null
  min_stack: null
  period: null
  limit_factor: 2
  session: null
train:
  algorithm: maskable-ppo
  decisions: 64
  encoding: cards
  bet_sizes: [0.5, 1.0]
  opponents:
    latest: 4
    past: 3
    rules: 1
    call: 0.5
    raise: 0.5
  snapshot_every: 100000
  pool: 1
  network: [2]
  tables: 2
  rollout: 8
  batch_size: 16
  epochs: 2
  learning_rate: 0.001
  entropy: 0.02
  discount: null
  gae_lambda: 0.9
  clip: 0.2
  checkpoint_every: 32
  evaluation:
    opponents: [call]
    every: 200000
    hands: 20
  threads: 1
  device: cpu
  options: {}
tournament:
  agents: [call]
  field: []
  snapshots: false
  hands: 8
  precision: null
  freezeouts: null
  luck: corrected
  memory_hands: 100
  log_hands: false

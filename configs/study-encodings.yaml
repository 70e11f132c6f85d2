# A study: which encoding learns fastest?
rules:
  betting: limit

train:
  decisions: 400_000
  tables: 512
  batch_size: 512
  opponents: {latest: 1, past: 1}
  snapshot_every: 50_000
  evaluation: {opponents: [rules], every: 50_000, hands: 3000}

tournament:
  field: [rules, equity]
  hands: 16_000

study:
  grid:
    train.encoding: [cards, cards-canonical, strength]
  seeds: 4

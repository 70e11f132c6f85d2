# A study: what are finer bet sizes worth?
extends: study-encodings

rules:
  betting: pot-limit

train:
  decisions: 600_000
  evaluation: {every: 100_000}

tournament:
  hands: 40_000

study:
  grid: {}
  arms:  # the smallest raise and the pot are always among the sizes
    two sizes: {train.bet_sizes: []}
    three sizes: {train.bet_sizes: [0.5]}
    seven sizes: {train.bet_sizes: [0.25, 0.4, 0.55, 0.7, 0.85]}

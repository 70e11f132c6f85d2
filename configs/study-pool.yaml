# A study: is it better to train against the latest self, or against a pool of earlier ones?
extends: study-encodings

study:
  grid: {}
  arms:
    latest self: {train.opponents: {latest: 1}}
    pool: {train.opponents: {past: 1}}

# Trains and ranks an agent in cash sessions that alternate limit and pot-limit.
extends: quickstart

rules:
  betting: mixed
  session: {kind: cash, hands: 20}

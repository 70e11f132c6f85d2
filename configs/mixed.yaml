# Trains and ranks an agent in cash sessions that alternate limit and pot-limit.
extends: sb3

rules:
  betting: mixed
  session: {kind: cash, hands: 20}

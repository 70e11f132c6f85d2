# The quickstart, in two-seat limit.
extends: quickstart

rules:
  betting: limit

# Three rounds of limit betting with a cap of two bets. Exact exploitability takes about a minute.
extends: small-river

rules:
  first_street: flop
  ante: 10
  cap: 2
  board: 3c 7d Kd
  deck: As Ah Ad 2s 2d 2c 4s 4d 5h 9s 9d Js Jh Qc Ks Kh

train:
  evaluation: {attack: river-best-response, every: 500_000}

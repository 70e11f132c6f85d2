# Two rounds of limit betting, from a turn that draws to a low and a flush. Exact exploitability takes seconds.
extends: small-river

rules:
  first_street: turn
  board: 3c 7h Jd Kd
  deck: As Ah Ad 2s 2d 2c 4s 4d 5h 5c 9s 9d Js Qh Qc Ks Kh Tc

train:
  evaluation: {every: 500_000}

# One round of limit betting on a known river. Trains an agent, and plots its exact exploitability.
rules:
  betting: limit
  first_street: river
  ante: 20
  board: 3c 7h Jd Kd 5d
  deck: As Ah Ad Ac 2s 2h 2d 2c 3s 3h 4s 4h 4d 4c 6s 6h 6d 6c 9s 9h 9d 9c Js Jh Jc Qs Qh Qd Qc Ks Kh Kc

train:
  algorithm: regularised-pg
  decisions: 2_000_000
  snapshot_every: 250_000
  checkpoint_every: 1_000_000
  evaluation: {opponents: [], attack: exact, every: 200_000}

tournament:
  agents: [rules, equity]

exploit:
  methods: [exact]

# The built-in algorithms at equal time, by exploitability: on the three small games, and in full limit.
rules:
  betting: limit

train:
  minutes: 1
  snapshot_every: 1_000_000_000
  checkpoint_every: 1_000_000_000
  evaluation: {opponents: [], points: 5}

tournament:
  field: [random, call, raise]
  hands: 12_000

study:
  seeds: 3
  arms:
    regularised-pg: {train.algorithm: regularised-pg, train.tables: 1024, train.batch_size: 1024}
    nfsp: {train.algorithm: nfsp}
    deep-cfr: {train.algorithm: deep-cfr}
    psro: {train.algorithm: psro}
    maskable-ppo: {train.algorithm: maskable-ppo, train.encoding: compact, train.opponents: {latest: 1}}
  games:  # those of small-river, small-turn and small-flop
    river:
      rules:
        first_street: river
        ante: 20
        board: 3c 7h Jd Kd 5d
        deck: As Ah Ad Ac 2s 2h 2d 2c 3s 3h 4s 4h 4d 4c 6s 6h 6d 6c 9s 9h 9d 9c Js Jh Jc Qs Qh Qd Qc Ks Kh Kc
      train.evaluation.attack: exact
    turn:
      rules:
        first_street: turn
        ante: 20
        board: 3c 7h Jd Kd
        deck: As Ah Ad 2s 2d 2c 4s 4d 5h 5c 9s 9d Js Qh Qc Ks Kh Tc
      train.evaluation: {attack: exact, points: 3}
    flop:
      rules:
        first_street: flop
        ante: 10
        cap: 2
        board: 3c 7d Kd
        deck: As Ah Ad 2s 2d 2c 4s 4d 5h 9s 9d Js Jh Qc Ks Kh
      train.evaluation: {attack: exact, points: 1}
    full limit:
      train.minutes: 5
      train.evaluation.attack: river-best-response
      exploit: {methods: [river-best-response, best-response], decisions: 500_000, hands: 10_000}

# Trains an agent for three-seat freezeouts with two prizes, and plays a series.
rules:
  seats: 3
  stack: 300
  session:
    kind: freezeout
    schedule:  # hands, small blind, big blind, ante
      - [10, 5, 10, 0]
      - [10, 10, 20, 0]
      - [10, 20, 40, 5]
      - [10, 50, 100, 10]
    prizes: [70, 30]

train:
  decisions: 1_000_000

tournament:
  agents: [call, rules, equity]
  freezeouts: 3000

"""Searches for the numbers that the `rules` and `equity` agents play by.

    python -m benchmarks.tune_baselines equity pot-limit --sparring runs/sb3 runs/six-seats

A candidate is scored at two and at six seats against the other yardstick, against the trained agents given, and, with
less weight, against the three agents that ignore their cards. Each generation meets fresh deals.
"""

import argparse
from typing import Any

import numpy as np

import omaha_agents
from omaha_agents import equity, rules
from omaha_env import Rules
from omaha_experiments import tournament

PLAYERS: dict[str, Any] = {"equity": (equity, equity.EquityAgent), "rules": (rules, rules.RulesAgent)}
CANDIDATES, KEPT, HANDS = 14, 4, 2400


def score(agent: Any, name: str, betting: str, sparring: list[Any], seed: int) -> float:
    other = omaha_agents.load("rules" if name == "equity" else "equity")
    total = 0.0
    for seats in (2, 6):
        game = Rules(betting, seats=seats)
        fields = [(other, 1.0), *((trained, 1.0) for trained in sparring if trained.rules.seats == seats)]
        fields += [(omaha_agents.load(blind), 0.1) for blind in ("random", "call", "raise")]
        for field, weight in fields:
            results = tournament([agent], game, HANDS if weight == 1 else HANDS // 4, seed, field=[field])
            total += weight * results["standings"][0]["bb_per_100"] * (1 if seats == 2 else 0.5)
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", choices=PLAYERS)
    parser.add_argument("betting", choices=["limit", "pot-limit"])
    parser.add_argument("--sparring", nargs="*", default=[], help="trained agents")
    parser.add_argument("--generations", type=int, default=12)
    arguments = parser.parse_args()
    module, player = PLAYERS[arguments.agent]
    start = module.LIMIT if arguments.betting == "limit" else module.BIG_BET
    sparring = [omaha_agents.load(folder) for folder in arguments.sparring]

    rng, mean = np.random.default_rng(0), np.array(start)
    spread = np.maximum(0.25 * np.abs(mean), 0.03)
    least = np.array([-0.3 if "margin" in name or "edge" in name else 0.0 for name in start._fields])
    for generation in range(arguments.generations):
        steps = rng.normal(size=(CANDIDATES // 2, len(mean))) * spread * 0.93**generation
        candidates = np.maximum(mean + np.concatenate([steps, -steps]), least)
        agents = [player(type(start)(*numbers), type(start)(*numbers)) for numbers in candidates]
        scores = np.array([score(agent, arguments.agent, arguments.betting, sparring, generation) for agent in agents])
        mean = candidates[scores.argsort()[-KEPT:]].mean(0)
        print(f"{generation}: mean score {scores.mean():.0f}, {tuple(mean.round(3).tolist())}", flush=True)


if __name__ == "__main__":
    main()

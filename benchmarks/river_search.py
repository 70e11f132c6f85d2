"""What search costs, and what it gains.

python -m benchmarks.river_search [--only time river match early small-turn] [--betting limit pot-limit] [--scale 1]
"""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.attacks import figure, trained
from benchmarks.timing import machine
from omaha_agents import load, with_search
from omaha_env import Agent, Rules
from omaha_experiments import exploit
from omaha_experiments.attacks.estimate import Estimate, Gain
from omaha_experiments.attacks.playing import deal, play_hands
from omaha_experiments.attacks.processes import Processes
from omaha_experiments.attacks.rollout import RolloutWithRiver
from omaha_experiments.tournaments.director import tournament
from omaha_experiments.workers import torch_threads

SEED = 20_261_230  # deals that guided no setting
AGENT = "champion-v0"


def timed(rules: Rules, scale: float) -> str:
    """The first decision of each river of self-play, from nothing, on one core."""
    agent, tables, seconds = load(f"{AGENT}+search"), deal(rules, int(300 * scale), SEED), []
    with torch_threads(1):
        for row in play_hands(tables, agent.blueprint, np.random.default_rng(SEED), until_river=True):
            start = time.perf_counter()
            agent.probabilities(tables.view([row]))
            seconds.append(1000 * (time.perf_counter() - start))
    return f"mean {np.mean(seconds[1:]):.0f} ms, nine in ten within {np.quantile(seconds[1:], 0.9):.0f}"


def river(rules: Rules, scale: float) -> str:
    settings = {"seed": SEED, "methods": "river-best-response", "hands": int(30_000 * scale), "workers": None}
    return ", with search ".join(
        figure(exploit(name, rules, **settings)["bound"]) for name in (AGENT, f"{AGENT}+search")
    )


def match(rules: Rules, scale: float) -> str:
    results = tournament([f"{AGENT}+search"], rules, int(12_000 * scale), SEED, field=[AGENT], workers=None)
    return figure(results["standings"][0])


class Both(RolloutWithRiver):
    """One attack on an agent with search and without: the same deals, early moves and samples."""

    def __call__(self, batch: tuple[int, int]) -> tuple[Gain, Gain]:
        without = RolloutWithRiver(self.blueprint, self.rules)
        without.river_edge = self.river_edge
        return without.play(*batch), self.play(*batch)


def early(rules: Rules, scale: float) -> str:
    attack, estimates = Both(load(f"{AGENT}+search"), rules), [Estimate() for _ in range(3)]
    surveyed = exploit(AGENT, rules, seed=0, methods="river-best-response", hands=4000)["bound"]["bb_per_100"]
    (tried := Estimate()).add(Gain(100, surveyed))
    attack.prepare({"river-best-response": tried})
    with Processes(2) as processes:
        batches = ((attack.BATCH, SEED + number) for number in range(int(150 * scale)))
        for without, searching in processes.map(attack, batches):
            for estimate, won in zip(estimates, (without.won, searching.won, without.won - searching.won), strict=True):
                estimate.add(Gain(attack.BATCH, won))
    return "{}, with search {}, so {} less".format(*(figure(estimate.to_dict()) for estimate in estimates))


def small_turn(folder: Path) -> None:
    def lost(agent: Agent) -> float:
        return exploit(agent, methods="exact", workers=None)["bound"]["bb_per_100"]

    for decisions in (100_000, 500_000, 2_000_000):
        agent = trained("turn", decisions, folder)
        print(
            f"small-turn, {decisions:,} decisions: {lost(agent):.1f}, with search {lost(with_search(agent)):.1f}",
            flush=True,
        )


def main() -> None:
    parts = {"time": timed, "river": river, "match": match, "early": early}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=[*parts, "small-turn"], default=[*parts, "small-turn"])
    parser.add_argument("--betting", nargs="*", default=["limit", "pot-limit"])
    parser.add_argument("--scale", type=float, default=1.0, help="of the number of hands")
    parser.add_argument("--folder", type=Path, default=Path("runs/small-games"))
    arguments = parser.parse_args()
    print(machine())
    for name in arguments.only:
        if name == "small-turn":
            small_turn(arguments.folder)
        for betting in arguments.betting * (name in parts):
            print(f"{name}, {betting}: {parts[name](Rules(betting), arguments.scale)}", flush=True)


if __name__ == "__main__":
    main()

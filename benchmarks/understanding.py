"""How long `advise`, `review` and `profile` take with an agent, once the engine is loaded.

python -m benchmarks.understanding [--agent champion]
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import machine
from omaha_agents import load
from omaha_env import Hand, Rules
from omaha_env.histories import HandLog
from omaha_experiments import advise, profile, review

SPOTS, HANDS = 24, 200


def hands_of(name: str, rules: Rules, count: int) -> Iterator[tuple[Hand, list]]:
    """From self-play, each with its decisions."""
    agent, rng = load(name), np.random.default_rng(0)
    for seed in range(count):
        hand, views = Hand(rules, seed=seed), []
        while not hand.over:
            views.append(hand.view())
            hand.play(agent.act(views[-1], rng))
        yield hand, views


def time_advice(agent: str, rules: Rules) -> None:
    views = [view for _, own in hands_of(agent, rules, 400) for view in own]
    advise(views[0], agent=agent, deals=64)
    for street, name in enumerate(("preflop", "flop", "turn", "river")):
        seconds, margins, own = [], [], [view for view in views if view.street[0] == street]
        for view in own[:: len(own) // SPOTS][: SPOTS if street > 1 else SPOTS // 4]:
            start, advice = time.perf_counter(), advise(view, agent=agent)
            seconds.append(time.perf_counter() - start)
            margins.append(
                max(move["ci95"][1] - move["ev_bb"] for move in advice["moves"]) * advice["big_blind"] / advice["pot"]
            )
        figures = (
            f"{np.median(seconds):.1f} s, at most {max(seconds):.1f}; half-width at most {max(margins):.1%} of the pot"
        )
        print(f"advise, {rules.betting}, {name}: {figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="champion")
    agent = parser.parse_args().agent
    print(machine())
    for betting in ("limit", "pot-limit"):
        time_advice(agent, Rules(betting))
    for rules in (Rules(), Rules("limit"), Rules(seats=6)):
        with tempfile.TemporaryDirectory() as folder:
            with HandLog(path := Path(folder, "hands.phhs")) as log:
                for hand, _ in hands_of(agent, rules, HANDS):
                    log.write(hand, [f"seat {seat}" for seat in range(rules.seats)], seen_by=0)
            start, found = time.perf_counter(), review(path, "seat 0", agent, workers=None)
            middle, counted = time.perf_counter(), profile(agent, rules, out=folder)["hands"]
            decisions = sum(len(hand["decisions"]) for hand in found["hands"])
            print(f"{rules.seats}-seat {rules.betting}:", end=" ")
            print(f"review of {HANDS} hands, {decisions} decisions, {middle - start:.0f} s;", end=" ")
            print(f"profile of {counted:,} hands, {time.perf_counter() - middle:.0f} s", flush=True)


if __name__ == "__main__":
    main()

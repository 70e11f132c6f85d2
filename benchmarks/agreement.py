"""Checks the engine at length against the plain model, PokerKit and phevaluator: `python -m benchmarks.agreement`.

The first disagreement stops the run, with the hand that shows it.
"""

import argparse
import time
from collections.abc import Callable, Mapping

from tests.env.against_model import compare_hands, compare_sessions, compare_small_games
from tests.env.against_peers import compare_highs, compare_with_pokerkit

Check = Callable[[int, int], Mapping[str, int]]

CHECKS: dict[str, tuple[int, Check]] = {
    "phevaluator": (1_000_000, lambda size, seed: {"hands": size, "different values": compare_highs(size, seed)}),
    "cash": (1_000, lambda size, seed: compare_sessions(size, seed, "cash")),
    "freezeout": (1_000, lambda size, seed: compare_sessions(size, seed, "freezeout")),
    "small": (50_000, compare_small_games),
    "model": (1_000_000, compare_hands),
    "pokerkit": (100_000, compare_with_pokerkit),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.agreement", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(CHECKS), default=list(CHECKS))
    parser.add_argument("--scale", type=float, default=1.0, help="0.01 makes every check a hundredth of its size")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.only:
        size, check = CHECKS[name]
        began = time.process_time()
        counts = check(max(round(size * options.scale), 1), options.seed)
        print(f"{name}: no disagreement, in {time.process_time() - began:.0f} s of processor time")
        for what, count in sorted(counts.items(), key=lambda item: -item[1]):
            print(f"{count:>12,}  {what}")
        print(flush=True)


if __name__ == "__main__":
    main()

"""How `champion` does against the baselines, against ten minutes of MaskablePPO, and away from its usual table.

python -m benchmarks.champion [--only leaderboard away] [--rivals FOLDER]

The MaskablePPO agents take an hour to train, and are kept in the folder.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.timed_training import ten_minute_ppo, won
from omaha_agents.baselines.betting import with_certainty
from omaha_env import Freezeout, Rules, View
from omaha_experiments import tournament
from omaha_experiments.workers import torch_threads

STRUCTURES = ("limit", "pot-limit", "no-limit")
SEED = 20_261_225  # deals that no study or training run has seen


class Shover:
    probabilities = with_certainty

    def act(self, view: View, rng: np.random.Generator | None) -> np.ndarray:
        return view.max_raise


class MinRaiser:
    probabilities = with_certainty

    def act(self, view: View, rng: np.random.Generator | None) -> np.ndarray:
        return view.min_raise


def won_from(opponent: object, rules: Rules, hands: int) -> str:
    return won("champion", opponent, rules, hands, SEED)


def show(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def leaderboard(rivals: Path, seats: list[int]) -> None:
    show("Game", "`equity`", "`rules`", "MaskablePPO", "`raise`", "`call`", "`random`")
    for rules in (Rules(betting, seats=count) for count in seats for betting in STRUCTURES):
        hands = 12_000 if rules.betting == "limit" else 36_000
        strong = [won_from(agent, rules, hands) for agent in ("equity", "rules", ten_minute_ppo(rules, rivals))]
        weak = [won_from(name, rules, 3000) for name in ("raise", "call", "random")]
        show(f"{rules.seats}-seat {rules.betting}", *strong, *weak)


def away() -> None:
    show("Against", *STRUCTURES)
    tables = {
        "`equity`, 20 big blinds, two seats": ("equity", {"stack": 200}, 18_000),
        "`equity`, 20 big blinds, six seats": ("equity", {"stack": 200, "seats": 6}, 18_000),
        "`equity`, three seats": ("equity", {"seats": 3}, 18_000),
        "`equity`, nine seats": ("equity", {"seats": 9}, 18_000),
        "always the largest raise, two seats": (Shover(), {}, 8000),
        "always the largest raise, six seats": (Shover(), {"seats": 6}, 6000),
        "always the smallest raise, two seats": (MinRaiser(), {}, 8000),
        "always the smallest raise, six seats": (MinRaiser(), {"seats": 6}, 3000),
    }
    for name, (opponent, fields, hands) in tables.items():
        show(name, *(won_from(opponent, Rules(betting, **fields), hands) for betting in STRUCTURES))
    for seats in (2, 6):
        games = (Rules(betting, seats=seats, stack=500, session=Freezeout()) for betting in STRUCTURES)
        show(f"`equity`, {seats}-seat freezeouts: per cent of the buy-in", *map(return_in_freezeouts, games))


def return_in_freezeouts(rules: Rules) -> str:
    standing = tournament(["champion"], rules, seed=SEED, freezeouts=900, field=["equity"])["standings"][0]
    return f"{standing['roi']:+.0f} ± {standing['roi_ci95'][1] - standing['roi']:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=["leaderboard", "away"], default=["leaderboard", "away"])
    parser.add_argument("--seats", nargs="*", type=int, default=[2, 6], help="of the leaderboard")
    parser.add_argument("--rivals", type=Path, default=Path("runs/ten-minutes"))
    arguments = parser.parse_args()
    with torch_threads(1):
        if "leaderboard" in arguments.only:
            leaderboard(arguments.rivals, arguments.seats)
        if "away" in arguments.only:
            away()


if __name__ == "__main__":
    main()

"""How `champion` does against `champion-v0`, the baselines and ten-minute specialists, and away from its usual table.

python -m benchmarks.champion [--only leaderboard high away specialists] [--seats 2 6] [--rivals runs/ten-minutes]

The specialists are left out unless named. They take 90 minutes of two cores to train, and are kept in the folder.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.timed_training import won
from omaha_agents.baselines.betting import with_certainty
from omaha_env import Freezeout, Rules, View
from omaha_experiments import run, tournament
from omaha_experiments.workers import torch_threads

STRUCTURES = ("limit", "pot-limit", "no-limit")
STRONG, WEAK = ("champion-v0", "equity", "rules"), ("raise", "call", "random")
CLOSER = 12  # times the hands, against a trained agent
SEED = 20_270_103  # deals that no study or training run has seen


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


def hands_for(rules: Rules) -> int:
    return 12_000 if rules.betting == "limit" else 36_000


def specialist(algorithm: str, rules: Rules, folder: Path) -> Path:
    """Ten minutes on two cores in this one game. A finished run is not trained again."""
    champions = "champion-v1-limit" if rules.betting == "limit" else "champion-v1-big-bet"
    changes = {"rules": rules.to_dict(), "train.games": [{}], "train.minutes": 10, "train.workers": 2}
    changes |= {"train.evaluation": False, "train.snapshot_every": 10**9, "tournament": False}
    path = folder / f"{algorithm}-{rules.betting}-{rules.seats}"
    run(champions if algorithm == "vector-pg" else "self-play", path, changes)
    return path


def specialists(seats: list[int], folder: Path) -> None:
    show("Specialist", *STRUCTURES)
    for count in seats:
        for algorithm in ("regularised-pg", "vector-pg") if count == 2 else ("regularised-pg",):
            games = [Rules(betting, seats=count) for betting in STRUCTURES]
            cells = [won_from(specialist(algorithm, game, folder), game, CLOSER * hands_for(game)) for game in games]
            show(f"`{algorithm}`, {count} seats", *cells)


def leaderboard(split: str, seats: list[int]) -> None:
    show(split, *(f"`{name}`" for name in (*STRONG, *WEAK)))
    for rules in (Rules(betting, split, seats=count) for count in seats for betting in STRUCTURES):
        hands = hands_for(rules)
        cells = [won_from(STRONG[0], rules, CLOSER * hands)]
        cells += [won_from(name, rules, hands) for name in STRONG[1:]]
        cells += [won_from(name, rules, 36_000) for name in WEAK]
        show(f"{rules.seats}-seat {rules.betting}", *cells)


def away(only_two: bool) -> None:
    show("Against", *STRUCTURES)
    tables = {
        "`equity`, 20 big blinds, two seats": ("equity", {"stack": 200}, 18_000),
        "`equity`, 20 big blinds, six seats": ("equity", {"stack": 200, "seats": 6}, 18_000),
        "`equity`, 400 big blinds, two seats": ("equity", {"stack": 4000}, 36_000),
        "`equity`, 400 big blinds, six seats": ("equity", {"stack": 4000, "seats": 6}, 36_000),
        "`equity`, three seats": ("equity", {"seats": 3}, 18_000),
        "`equity`, nine seats": ("equity", {"seats": 9}, 18_000),
        "always the largest raise, two seats": (Shover(), {}, 8000),
        "always the largest raise, six seats": (Shover(), {"seats": 6}, 6000),
        "always the smallest raise, two seats": (MinRaiser(), {}, 8000),
        "always the smallest raise, six seats": (MinRaiser(), {"seats": 6}, 3000),
    }
    for name, (opponent, fields, hands) in tables.items():
        if not (only_two and "seats" in fields):
            show(name, *(won_from(opponent, Rules(betting, **fields), hands) for betting in STRUCTURES))
    for seats in (2, 6):
        games = (Rules(betting, seats=seats, stack=500, session=Freezeout()) for betting in STRUCTURES)
        show(f"`equity`, {seats}-seat freezeouts: per cent of the buy-in", *map(return_in_freezeouts, games))


def return_in_freezeouts(rules: Rules) -> str:
    standing = tournament(["champion"], rules, seed=SEED, freezeouts=900, field=["equity"])["standings"][0]
    return f"{standing['roi']:+.0f} ± {standing['roi_ci95'][1] - standing['roi']:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["leaderboard", "high", "away", "specialists"]
    parser.add_argument("--only", nargs="*", choices=parts, default=parts[:-1])
    parser.add_argument("--seats", nargs="*", type=int, default=[2, 6], help="of the leaderboards; 2 alone is for all")
    parser.add_argument("--rivals", type=Path, default=Path("runs/ten-minutes"), help="the specialists' folder")
    arguments = parser.parse_args()
    with torch_threads(1):
        if "leaderboard" in arguments.only:
            leaderboard("hi-lo", arguments.seats)
        if "high" in arguments.only:
            leaderboard("high", arguments.seats)
        if "away" in arguments.only:
            away(arguments.seats == [2])
        if "specialists" in arguments.only:
            specialists(arguments.seats, arguments.rivals)


if __name__ == "__main__":
    main()

"""How `champion` does against `champion-v0`, the baselines and ten-minute specialists, and away from its usual table.

python -m benchmarks.champion [--only hi-lo high away] [--seats 2 6] [--specialists FOLDER]

Without `--specialists` that column is left out. They take an hour of two cores to train, and are kept in the folder.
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


def specialist(rules: Rules, folder: Path) -> Path:
    """Ten minutes of the quickstart's trainer, on two cores. A finished run is not trained again."""
    changes = {"rules": rules.to_dict(), "train.minutes": 10, "train.evaluation": False, "tournament": False}
    run("self-play", path := folder / f"{rules.betting}-{rules.seats}", changes | {"train.snapshot_every": 10**9})
    return path


def leaderboard(split: str, seats: list[int], specialists: Path | None) -> None:
    show(split, *["Specialist"] * bool(specialists), *(f"`{name}`" for name in (*STRONG, *WEAK)))
    for rules in (Rules(betting, split, seats=count) for count in seats for betting in STRUCTURES):
        hands = 12_000 if rules.betting == "limit" else 36_000
        trained = [specialist(rules, specialists)] if specialists else []
        cells = [won_from(agent, rules, CLOSER * hands) for agent in (*trained, STRONG[0])]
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
    parts = ["hi-lo", "high", "away"]
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    parser.add_argument("--seats", nargs="*", type=int, default=[2, 6], help="of the leaderboards; 2 alone is for all")
    parser.add_argument("--specialists", type=Path, help="a folder for them")
    arguments = parser.parse_args()
    with torch_threads(1):
        if "hi-lo" in arguments.only:
            leaderboard("hi-lo", arguments.seats, arguments.specialists)
        if "high" in arguments.only:
            leaderboard("high", arguments.seats, None)
        if "away" in arguments.only:
            away(arguments.seats == [2])


if __name__ == "__main__":
    main()

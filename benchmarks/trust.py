"""Whether tournaments can be trusted, and what taking luck out saves. docs/tournaments.md gives the method.

python -m benchmarks.trust [--only savings coverage ranking memory] [--agents AGENT AGENT ...]
"""

import argparse
import itertools
import os
import subprocess
import sys
import time
from unittest import mock

import numpy as np
from scipy import stats

import omaha_agents
from omaha_env import CALL, FOLD, Rules, View
from omaha_env.analysis import LearnedLuck
from omaha_experiments import tournament

HANDS, MATCHES, DEALS, SEEDS = 40_000, 400, 1250, 200


def _margin(row: dict) -> float:
    return (row["ci95"][1] - row["ci95"][0]) / 2


def _cost(agents: list, rules: Rules, luck: str) -> np.ndarray:
    """The hands and the time that an interval of a given width takes, up to a factor."""
    start = time.process_time()
    variance = _margin(tournament(agents, rules, HANDS, luck=luck)["standings"][0]) ** 2
    return np.array([variance, variance * (time.process_time() - start)])


def savings(names: list[str]) -> None:
    print("| Game | Agents | Hands | Time | Hands without the network | Time without it |")
    games = [Rules("pot-limit"), Rules("no-limit"), Rules("limit"), Rules("limit", seats=6), Rules(seats=6)]
    for rules in games:
        pairs = list(itertools.combinations(names, 2)) if LearnedLuck.suit(rules) else []
        for pair in [*pairs, ("equity", "rules")]:
            agents = [omaha_agents.load(name) for name in pair]
            tournament(agents, rules, 100)
            plain, costs = _cost(agents, rules, "plain"), [_cost(agents, rules, "corrected")]
            if LearnedLuck.suit(rules):
                with mock.patch.object(LearnedLuck, "suit", lambda rules: False):
                    costs.append(_cost(agents, rules, "corrected"))
            cells = " | ".join(f"1/{saving:.1f}" for cost in costs for saving in plain / cost)
            print(f"| {rules.seats}-seat {rules.betting} | {', '.join(pair)} | {cells} |", flush=True)


class Eccentric:
    """Unlike any agent that the value function learned from: it plays by suits, and bets tiny or huge."""

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        red = np.isin(view.hole % 4, (1, 2)).mean(1)
        large = np.minimum(view.max_raise, view.min_raise + 3 * view.pot)
        moves = np.column_stack([np.where(view.can_fold, FOLD, CALL), 0 * large + CALL, view.min_raise, large])
        return moves, np.column_stack([0.4 * (1 - red), 0.55 + 0 * red, 0.3 * red + 0.05, 0.1 * red])

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        raise NotImplementedError("Tournaments draw from its probabilities.")


def coverage(names: list[str]) -> None:
    """The true value is taken as the mean of all the matches, which is sound only if the correction's mean is zero."""
    for betting, agents in (("pot-limit", names[:2]), ("no-limit", [Eccentric(), "rules"])):
        first = {"first": agents[0]}
        rows = [
            tournament(first, Rules(betting), 2 * DEALS, seed, field=agents[1:])["standings"][0]
            for seed in range(MATCHES)
        ]
        truth = np.mean([row["bb_per_100"] for row in rows])
        held = np.mean([row["ci95"][0] <= truth <= row["ci95"][1] for row in rows])
        corrections = [row["bb_per_100"] - row["plain"]["bb_per_100"] for row in rows]
        print(f"{betting}: {held:.1%} of {MATCHES} intervals, from {DEALS:,} deals each, hold {truth:.1f}")
        errors = stats.ttest_1samp(corrections, 0).statistic
        print(f"{betting}: the mean correction is {np.mean(corrections):+.2f}, or {errors:+.2f} errors", flush=True)


def ranking(names: list[str]) -> None:
    labels, places, held = "abcdefgh", [], []
    for seed in range(SEEDS):
        standings = tournament(dict.fromkeys(labels, "random"), Rules("limit"), 7000, seed)["standings"]
        places.append([labels.index(row["agent"]) for row in standings])
        held += [row["ci95"][0] <= 0 <= row["ci95"][1] for row in standings]
    correlations = np.array([stats.spearmanr(range(len(labels)), order).statistic for order in places])
    print(f"{np.mean(held):.1%} of the intervals of eight equal agents, over {SEEDS} seeds, hold zero")
    print(f"list order and rank correlate by {correlations.mean():+.3f} ± {1.96 * stats.sem(correlations):.3f}")
    print(f"the mean square of that is {np.mean(correlations**2):.3f}, and by chance alone {1 / 7:.3f}", flush=True)


def memory(names: list[str]) -> None:
    peaks = []
    for hands in (100, 200_000, 2_000_000):  # the first may compile
        command = [sys.executable, "-m", "omaha_experiments", "tournament", "rules", "random", "--luck", "plain"]
        with subprocess.Popen(
            [*command, "--hands", str(hands), "--workers", "1"], stdout=subprocess.DEVNULL
        ) as process:
            peaks.append(os.wait4(process.pid, 0)[2].ru_maxrss)
    print(f"ten times the hands take {peaks[2] / peaks[1]:.3f} × the memory")


def main() -> None:
    parts = {part.__name__: part for part in (savings, coverage, ranking, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=list(parts), default=list(parts))
    parser.add_argument("--agents", nargs="+", default=["champion-v0"] * 2, help="Trained ones, at least two.")
    arguments = parser.parse_args()
    for part in arguments.only:
        parts[part](arguments.agents)


if __name__ == "__main__":
    main()

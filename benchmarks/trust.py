"""Whether tournaments can be trusted, and what taking luck out saves. docs/tournaments.md gives the method.

python -m benchmarks.trust [--only savings limit no-limit]
"""

import argparse
import json
import os
import subprocess
import sys
import time

import numpy as np

from omaha_env import Rules
from omaha_experiments import tournament

MATCHES, DEALS, LONG_MATCH = 1000, 5000, 10_000_000
PLAYERS = ["rules", "random"]  # one plays by its cards and one by its dice, so every kind of correction is at work


def _margin(row: dict) -> float:
    return (row["ci95"][1] - row["ci95"][0]) / 2


def savings() -> None:
    for rules in (Rules("limit"), Rules("pot-limit"), Rules("no-limit"), Rules("limit", seats=6), Rules(seats=6)):
        variance, seconds = {"plain": 0.0, "corrected": 0.0}, {"plain": 0.0, "corrected": 0.0}
        tournament(["equity", "rules"], rules, 100)
        for seed in range(3):
            for luck in variance:
                start = time.process_time()
                row = tournament(["equity", "rules"], rules, 40_000, seed, luck=luck)["standings"][0]
                seconds[luck] += time.process_time() - start
                variance[luck] += _margin(row) ** 2
        hands = variance["corrected"] / variance["plain"]
        time_share = hands * seconds["corrected"] / seconds["plain"]
        print(f"| {rules.seats}-seat {rules.betting} | 1/{1 / hands:.1f} | 1/{1 / time_share:.1f} |", flush=True)


def _plain_match(betting: str, hands: int) -> tuple[dict, int]:
    """The first player's standing, and the peak memory of the process."""
    command = [sys.executable, "-m", "omaha_experiments", "tournament", *PLAYERS, "--betting", betting, "--json"]
    command += ["--hands", str(hands), "--luck", "plain", "--seed", str(MATCHES), "--workers", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        standings = json.load(process.stdout)["standings"]
        usage = os.wait4(process.pid, 0)[2]
    return next(row for row in standings if row["agent"] == PLAYERS[0]), usage.ru_maxrss


def coverage(betting: str) -> None:
    tournament(PLAYERS, Rules(betting), 100)  # compiling would count towards the peak
    short_peak = _plain_match(betting, LONG_MATCH // 10)[1]
    truth, long_peak = _plain_match(betting, LONG_MATCH)
    print(f"{betting}: a plain match of {LONG_MATCH:,} hands gives {truth['bb_per_100']:.2f} ± {_margin(truth):.2f}")
    print(f"{betting}: its peak memory is {long_peak / short_peak:.3f} × that of a tenth as many", flush=True)
    held, corrections = 0, []
    for seed in range(MATCHES):
        standings = tournament(PLAYERS, Rules(betting), 2 * DEALS, seed)["standings"]
        row = next(row for row in standings if row["agent"] == PLAYERS[0])
        held += row["ci95"][0] <= truth["bb_per_100"] <= row["ci95"][1]
        corrections.append(row["bb_per_100"] - row["plain"]["bb_per_100"])
    mean, error = np.mean(corrections), np.std(corrections, ddof=1) / MATCHES**0.5
    print(f"{betting}: {held / MATCHES:.1%} of {MATCHES:,} corrected intervals, from {DEALS:,} deals each, hold it")
    print(f"{betting}: the mean correction is {mean:+.3f} bb/100, or {mean / error:+.2f} standard errors", flush=True)


def main() -> None:
    parts = ["savings", "limit", "no-limit"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    for part in parser.parse_args().only:
        savings() if part == "savings" else coverage(part)


if __name__ == "__main__":
    main()

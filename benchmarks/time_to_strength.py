"""Today's `regularised-pg` on two workers for 90 seconds, against that of the first release for six minutes.

python -m benchmarks.time_to_strength [--only match workers] [--folder runs/time-to-strength]

Agents that the folder already holds are not trained again. The first release is taken from this repository's history.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import machine, ratio, spread
from omaha_env import Rules
from omaha_experiments import run, tournament
from omaha_experiments.spreadsheets import read_metrics

RELEASE, SEEDS = "ead4580", range(3)
HANDS = {"limit": 100_000, "pot-limit": 200_000}
TRAIN = {
    "algorithm": "regularised-pg",
    "evaluation": {"opponents": []},
    "snapshot_every": 10**9,
    "checkpoint_every": 10**9,
}
_RELEASED_RUN = """
import sys
from benchmarks.timed_training import train_for
from omaha_agents import save
from omaha_env import Rules
from omaha_experiments.config.schema import TrainSection
agent, decisions = train_for(360, Rules(sys.argv[1]), TrainSection(algorithm="regularised-pg"), int(sys.argv[2]))
save(agent, sys.argv[3])
print(f"{sys.argv[3]}: {decisions:,} decisions")
"""


def _train_released(betting: str, seed: int, out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.run(["git", "archive", RELEASE], capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(scratch, filter="data")
        for folder in ("agents", "experiments"):
            Path(scratch, folder).rename(Path(scratch, f"omaha_{folder}"))
        command = [sys.executable, "-c", _RELEASED_RUN, betting, str(seed), out.resolve()]
        subprocess.run(command, cwd=scratch, env=os.environ | {"PYTHONPATH": scratch}, check=True)


def match(folder: Path) -> None:
    for betting, hands in HANDS.items():
        released, ours = ([folder / name / f"{betting}-{seed}" for seed in SEEDS] for name in (RELEASE, "today"))
        for seed in SEEDS:
            if not released[seed].exists():
                _train_released(betting, seed, released[seed])
            config = {"seed": seed, "rules": {"betting": betting}, "train": TRAIN | {"workers": 2, "minutes": 1.5}}
            print(f"{ours[seed]}: {run(config, ours[seed])['train']['decisions']:,} decisions", flush=True)
        cells = tournament(ours, Rules(betting), len(SEEDS) * hands, 1, field=released, workers=2)["cross_table"]
        rates, margin = [cell["bb_per_100"] for cell in cells], max(np.ptp(cell["ci95"]) / 2 for cell in cells)
        print(
            f"| {betting} | {np.mean(rates):+.1f} | {min(rates):+.1f} | {max(rates):+.1f} | ± {margin:.1f} |",
            flush=True,
        )


def _rate(*workers: int) -> float:
    """Decisions a second, added up over runs that go on at the same time, while all of them are learning."""
    settings = ["train.minutes=0.2", "train.evaluation=off", "tournament=off", "train.snapshot_every=1e9"]
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(workers))]
        command = [sys.executable, "-m", "omaha_experiments", "run", "self-play", *settings]
        runs = [
            subprocess.Popen(
                [*command, f"train.workers={count}", "--out", folder],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            for count, folder in zip(workers, folders, strict=True)
        ]
        if any([process.wait() for process in runs]):  # noqa: C419 (waits for all)
            sys.exit("A run failed.")
        middles = [rows[len(rows) // 8 : -len(rows) // 8] for rows in map(read_metrics, folders)]
    return sum(
        (rows[-1]["decisions"] - rows[0]["decisions"]) / (rows[-1]["seconds"] - rows[0]["seconds"]) for rows in middles
    )


def scaling() -> None:
    together, apart = map(list, zip(*((_rate(2), _rate(1, 1)) for _ in range(3)), strict=True))
    print(f"Two workers {spread(together)}; two separate runs {spread(apart)}; ratio {ratio(together, apart, 2)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=["match", "workers"], default=["match", "workers"])
    parser.add_argument("--folder", type=Path, default=Path("runs/time-to-strength"))
    arguments = parser.parse_args()
    print(machine())
    for name in arguments.only:
        {"match": lambda: match(arguments.folder), "workers": scaling}[name]()


if __name__ == "__main__":
    main()

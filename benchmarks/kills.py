"""Kills a run at 20 random moments, resumes it each time, and compares it with one that was left alone.

python -m benchmarks.kills [key=value ...]

The overrides choose the trainer, as in train.algorithm=regularised-pg train.workers=2.
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KILLS = 20
# Much of this run's time goes to writing files, so that many kills land in a write.
SETTINGS = "tables=32 rollout=8 batch_size=128 decisions=150_000 checkpoint_every=512 snapshot_every=2048"


def start(folder: Path) -> subprocess.Popen:
    command = [sys.executable, "-m", "omaha_experiments", "run", "limit", "--out", str(folder), "tournament.hands=1000"]
    settings = [f"train.{setting}" for setting in SETTINGS.split()]
    return subprocess.Popen([*command, *settings, *sys.argv[1:]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def contents(folder: Path) -> dict[str, object]:
    with (folder / "metrics.csv").open() as file:
        metrics = [row | {"seconds": None} for row in csv.DictReader(file)]
    weights = {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("**/weights.safetensors")}
    return {"metrics": metrics, "weights": weights, "results": json.loads((folder / "results.json").read_text())}


def main() -> None:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        killed, calm = Path(scratch, "killed"), Path(scratch, "calm")
        metrics = killed / "metrics.csv"
        for kill in range(KILLS):
            began, process = time.time(), start(killed)
            # Most moments would otherwise fall while Python imports torch.
            while kill % 5 and process.poll() is None and not (metrics.exists() and metrics.stat().st_mtime > began):
                time.sleep(0.02)
            time.sleep(rng.uniform(0, 1.5 if kill % 5 else 5))
            if process.poll() is not None:
                sys.exit(f"The run ended with the status {process.returncode} before kill {kill + 1}.")
            process.kill()
            process.wait()
        print(f"{KILLS} kills, the last with {len(metrics.read_text().splitlines()) - 1} rows of metrics written")
        if start(killed).wait() or start(calm).wait():
            sys.exit("A run failed.")
        ours, expected = contents(killed), contents(calm)
    for name in expected:
        print(f"{name}: {len(expected[name])} entries, {'the same' if ours[name] == expected[name] else 'DIFFERENT'}")
    sys.exit(ours != expected)


if __name__ == "__main__":
    main()

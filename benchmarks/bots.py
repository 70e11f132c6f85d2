"""What it costs to run bots in processes of their own, and whether a killed tournament loses anything.

python -m benchmarks.bots [--only isolation memory pairs kills]
"""

import argparse
import contextlib
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import omaha_agents
from omaha_env import Rules
from omaha_experiments import tournament

COMMAND = [sys.executable, "-m", "omaha_experiments", "tournament"]
BATCHED = """
import numpy as np
class Bot:
    def act(self, view, rng):
        return np.where(rng.random(len(view)) < 0.1 * (view.hole >= 40).sum(1), view.max_raise, -1)
"""


def _bots(folder: Path, count: int) -> str:
    for number in range(count):
        (folder / f"bot{number:03}.py").write_text(BATCHED)
    return str(folder)


def _seconds(*arguments: object) -> float:
    start = time.perf_counter()
    tournament(*arguments)
    return time.perf_counter() - start


def isolation(folder: Path) -> None:
    """This bot does next to nothing, so the share is as large as it gets."""
    path = Path(_bots(folder, 1), "bot000.py")
    for rules in (Rules(), Rules("limit"), Rules(seats=6)):
        entries = ([path, "rules"], [omaha_agents.load(path), "rules"])
        _seconds(entries[0], rules, 100)
        ratios = [_seconds(entries[0], rules, 20_000) / _seconds(entries[1], rules, 20_000) for _ in range(3)]
        low, middle, high = min(ratios), statistics.median(ratios), max(ratios)
        print(f"{rules.seats}-seat {rules.betting}: {middle:.2f} × the time in process ({low:.2f} to {high:.2f})")


def memory(folder: Path) -> None:
    for flags in (["--workers", "2", "--hands", "400"], ["--workers", "2", "--hands", "60", "--seats", "6"]):
        with subprocess.Popen([*COMMAND, _bots(folder, 100), *flags], stdout=subprocess.DEVNULL) as command:
            peak, start = 0, time.monotonic()
            while command.poll() is None:
                with contextlib.suppress(psutil.Error):
                    family = [root := psutil.Process(command.pid), *root.children(recursive=True)]
                    peak = max(peak, sum(process.memory_full_info().pss for process in family))
                time.sleep(2)
        print(f"100 bots, {' '.join(flags)}: {peak / 1e9:.2f} GB, {time.monotonic() - start:.0f} s", flush=True)


def pairs(folder: Path) -> None:
    _seconds(["random"] * 2, Rules(), 4)
    for name, entries in (("in process", ["random"] * 40), ("from files", _bots(folder, 40))):
        print(f"40 agents {name}: {1000 * _seconds(entries, Rules(), 4) / 780:.1f} ms a pair", flush=True)


def kills(folder: Path) -> None:
    (folder / "bots").mkdir()
    command = [*COMMAND, _bots(folder / "bots", 6), "random", "--hands", "40000", "--betting", "limit", "--json"]
    whole, count = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout), 0
    marker = folder / "out" / "tournament.json"  # written anew just before play
    while True:
        before = marker.exists() and marker.stat().st_mtime_ns
        with subprocess.Popen([*command, "--out", str(folder / "out")], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and before == (marker.exists() and marker.stat().st_mtime_ns):
                time.sleep(0.05)
            try:
                process.wait(random.uniform(0, 4))
                break
            except subprocess.TimeoutExpired:
                process.kill()
                count += 1
    resumed = json.loads((folder / "out" / "results.json").read_text())
    is_same = resumed | {"timing": None} == whole | {"timing": None}
    print(f"after {count} kills the results are {'the same' if is_same else 'DIFFERENT'}")


def main() -> None:
    parts = {part.__name__: part for part in (isolation, memory, pairs, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=list(parts), default=list(parts))
    for part in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder))


if __name__ == "__main__":
    main()

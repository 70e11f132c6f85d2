import csv
import os
import shutil
import sys

import pytest

OMAHA = [sys.executable, "-m", "omaha_experiments"]
BROWSER_FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
BROWSER_FLAGS += ["--disable-component-update", "--disable-sync"]
TINY = {
    "rules": {"betting": "limit"},
    "train": {
        "decisions": 2048,
        "tables": 32,
        "rollout": 8,
        "batch_size": 128,
        "network": [8],
        "snapshot_every": 512,
        "checkpoint_every": 512,
        "evaluation": {"opponents": ["call"], "every": 1024, "hands": 100},
    },
    "tournament": {"agents": ["call", "random"], "hands": 200},
}


def outcome(folder):
    """All that must repeat: the weights, the results, and the metrics but for their times."""
    with (folder / "metrics.csv").open() as file:
        metrics = [row | {"seconds": None} for row in csv.DictReader(file)]
    return (folder / "agent" / "weights.safetensors").read_bytes(), (folder / "results.json").read_text(), metrics


_OWN = """
import os, signal, time
from pathlib import Path
import omaha_agents

def train(job):
    if job.options["name"] == "crash":
        raise RuntimeError("my algorithm broke")
    marker = Path(job.options["notes"], f"{job.options['name']}-{job.seed}")
    first_try = not marker.exists()
    marker.write_text(str(os.getppid()))
    while first_try and Path(job.options["notes"], "hold").exists():
        time.sleep(0.05)
    agent = omaha_agents.load(job.options["name"])
    job.report(job.decisions, agent, loss=0.5)
    return agent
"""


def own_study(folder, *names):
    """Arms that train in no time, by a function of the user's."""
    (folder / "own.py").write_text(_OWN)
    train = {"algorithm": f"{folder / 'own.py'}:train", "options": {"notes": str(folder)}}
    study = {"grid": {"train.options.name": list(names)}, "seeds": 2}
    return TINY | {"train": TINY["train"] | train, "study": study}


def write_bots(folder, bots):
    for name, code in bots.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(code)
    return folder


def find_browser():
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        stop = pytest.fail if os.environ.get("OMAHA_REQUIRE_ALL") else pytest.skip
        stop("This test needs chromium, chromium-browser or google-chrome on the PATH.")
    return browser

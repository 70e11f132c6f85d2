import csv
import sys

OMAHA = [sys.executable, "-m", "omaha_experiments"]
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


def write_bots(folder, bots):
    for name, code in bots.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(code)
    return folder

"""Trains by self-play, then ranks the agent among its earlier selves: python self_play_tournament.py [DECISIONS]"""

import sys

import omaha_experiments


def main(decisions: int = 400_000) -> None:
    config = {
        "rules": {"betting": "limit"},
        "train": {
            "decisions": decisions,
            "tables": 256,
            "opponents": {"latest": 1, "past": 1},
            "snapshot_every": decisions // 3,
        },
        "tournament": {"agents": ["rules"], "snapshots": True, "hands": 10_000},
    }
    results = omaha_experiments.run(config, out=f"runs/self-play-{decisions}", progress=True)
    for row in results["standings"]:
        print("{agent:20} {bb_per_100:+7.1f} bb/100, from {ci95[0]:+.1f} to {ci95[1]:+.1f}".format(**row))
    print(*results["verdicts"], sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

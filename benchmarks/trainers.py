"""The regularised policy gradient beside MaskablePPO, and what each of its choices is worth.

python -m benchmarks.trainers [--only speed study]
"""

import argparse
import time
from typing import Any

from benchmarks.timed_training import train_for, won
from benchmarks.timing import ratio, spread
from omaha_env import Rules
from omaha_experiments.config.algorithms import POLICY_GRADIENT
from omaha_experiments.config.train import TrainSection
from omaha_experiments.training.generators import own_torch
from omaha_experiments.training.job import TrainingJob
from omaha_experiments.training.trainer import make_learner

PPO = TrainSection()
LIKE_PPO = {"network": PPO.network, "epochs": PPO.epochs, "batch_size": 4096, "critic": None, "sample_share": 1}
STUDIES: dict[str, dict[str, dict[str, Any]]] = {
    "limit": {
        "another seed": {},
        "`strength`": {"encoding": "strength"},
        "`cards-canonical`": {"encoding": "cards-canonical"},
        "`cards`": {"encoding": "cards"},
        "network [256, 256]": {"network": [256, 256]},
        "no pull": {"pull": 0},
        "no entropy bonus": {"entropy": 0},
    },
    "pot-limit": {
        "another seed": {},
        "luck left in": {"remove_luck": False},
        "five raise sizes": {"bet_sizes": [0.25, 0.5, 0.75]},
    },
}


def speed() -> None:
    """In turns, one rollout each, with the same network, epochs and encoding."""
    for seats, encoding in ((2, "compact"), (2, "strength"), (6, "compact"), (6, "strength")):
        ours = TrainSection(algorithm=POLICY_GRADIENT, encoding=encoding, **LIKE_PPO)
        theirs = TrainSection(encoding=encoding)
        learners = [make_learner(TrainingJob(Rules(seats=seats), settings, 0)) for settings in (ours, theirs)]
        measured: list[list[float]] = [[], []]
        for _ in range(6):
            for learner, rates in zip(learners, measured, strict=True):
                start, before = time.process_time(), learner.decisions
                learner.learn(0)
                rates.append((learner.decisions - before) / (time.process_time() - start))
        measured = [rates[1:] for rates in measured]  # the first loads the engine
        print(f"| {seats} seats, `{encoding}` | {' | '.join(map(spread, measured))} | {ratio(*measured)} |", flush=True)


def study(seconds: float) -> None:
    """Each arm trains for the same time and meets the defaults, so no baseline has a say in the choices."""
    for betting, arms in STUDIES.items():
        rules = Rules(betting)
        usual = train_for(seconds, rules, TrainSection(algorithm=POLICY_GRADIENT), 0)[0]
        for name, changes in arms.items():
            agent, decisions = train_for(seconds, rules, TrainSection(algorithm=POLICY_GRADIENT, **changes), 1)
            print(f"| {betting} | {name} | {decisions:,} | {won(agent, usual, rules, 12_000, 1)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=["speed", "study"], default=["speed", "study"])
    parser.add_argument("--seconds", type=float, default=15, help="for each arm of the study")
    arguments = parser.parse_args()
    parts = {"speed": speed, "study": lambda: study(arguments.seconds)}
    with own_torch(1):
        for name in arguments.only:
            parts[name]()


if __name__ == "__main__":
    main()

"""What is done with players: training, tournaments, attacks and studies."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from omaha_experiments.attacks.exploit import exploit
    from omaha_experiments.coaching.advice import advise
    from omaha_experiments.coaching.review import review
    from omaha_experiments.profiles.profile import profile
    from omaha_experiments.report import write_report
    from omaha_experiments.runs import run
    from omaha_experiments.studies.comparing import compare
    from omaha_experiments.tournaments.director import tournament
    from omaha_experiments.tournaments.nash import nash_mix
    from omaha_experiments.training.buffers import CircularBuffer, ReservoirBuffer
    from omaha_experiments.training.collector import Collector
    from omaha_experiments.training.job import TrainingJob
    from omaha_experiments.training.learner import Learner
    from omaha_experiments.training.trajectories import Trajectories
    from omaha_experiments.training.workers import Workers

__all__ = [
    "CircularBuffer",
    "Collector",
    "Learner",
    "ReservoirBuffer",
    "TrainingJob",
    "Trajectories",
    "Workers",
    "advise",
    "compare",
    "exploit",
    "nash_mix",
    "profile",
    "review",
    "run",
    "tournament",
    "write_report",
]

# Loaded on first use, so that workers and quick commands do not wait for what they never need.
_HOMES = {
    "CircularBuffer": "training.buffers",
    "ReservoirBuffer": "training.buffers",
    "compare": "studies.comparing",
    "nash_mix": "tournaments.nash",
    "Collector": "training.collector",
    "Learner": "training.learner",
    "Trajectories": "training.trajectories",
    "Workers": "training.workers",
    "TrainingJob": "training.job",
    "exploit": "attacks.exploit",
    "advise": "coaching.advice",
    "review": "coaching.review",
    "profile": "profiles.profile",
    "run": "runs",
    "tournament": "tournaments.director",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

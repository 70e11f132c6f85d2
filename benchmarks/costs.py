"""What the engine costs a user: its share of training time, and memory."""

import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import contenders
from omaha_env import Rules, layout

Row = tuple[str, str, str]


class _Stopwatch:
    """Stands in for a method, and adds up the time spent in it."""

    def __init__(self, owner: Any, name: str) -> None:
        self.seconds, self._method = 0.0, getattr(owner, name)
        setattr(owner, name, self)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        result = self._method(*arguments, **keywords)
        self.seconds += time.perf_counter() - start
        return result


def training() -> Iterator[Row]:
    """The shipped trainer's defaults. The engine is the whole `VecEnv`, but for its opponents' thinking."""
    from omaha_experiments.config.train import TrainSection
    from omaha_experiments.training.generators import own_torch
    from omaha_experiments.training.job import TrainingJob
    from omaha_experiments.training.sb3.learner import SB3Learner

    for seats, encoding in ((2, "cards"), (6, "cards"), (2, "strength")):
        settings = TrainSection(encoding=encoding)
        with own_torch(1):
            learner = SB3Learner(TrainingJob(Rules(seats=seats), settings, 0))
            learner.learn(0)
            env = [_Stopwatch(learner.env, name) for name in ("step", "env_method")]
            opponents = [_Stopwatch(agent, "act") for agent in learner.env._tables.lineup.agents]
            start, before = time.perf_counter(), learner.decisions
            for _ in range(8):
                learner.learn(0)
        total = time.perf_counter() - start
        thinking = sum(watch.seconds for watch in opponents) / total
        engine = sum(watch.seconds for watch in env) / total - thinking
        rate = f"{(learner.decisions - before) / total:,.0f}"
        yield f"MaskablePPO, {seats} seats, `{encoding}`", rate, f"engine {engine:.1%}, opponents {thinking:.1%}"


def _resident_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def memory() -> Iterator[Row]:
    count, observation = 4096, 4 * max(part.stop for part in layout("cards").values())
    for seats in (2, 6):
        contenders.tables(seats, 1, copy=False)()  # so that what all tables share is not counted
        tracemalloc.start()
        work = contenders.tables(seats, count, copy=False)
        for _ in range(2500):
            work()
        each = tracemalloc.get_traced_memory()[0] / count - observation
        tracemalloc.stop()
        early = _resident_megabytes()
        for _ in range(100_000_000 // count):
            work()
        growth = f"{_resident_megabytes() / early:.3f} × the resident memory after 100 million more steps"
        yield f"memory, {seats} seats", f"{each:,.0f} bytes a table beside its observation", growth

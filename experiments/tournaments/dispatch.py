"""Sends a tournament's batches to wherever they are to be played."""

import contextlib
import functools
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor

import cloudpickle

from omaha_env import Agent
from omaha_experiments.tournaments.batch import Job, Score, play_batch
from omaha_experiments.workers import LocalProcesses, cluster, cores, in_order

_WORTH_WORKERS = 8.0  # seconds of play ahead, since starting workers takes a few


def _play_here(job: Job, agents: list[Agent]) -> Score:
    return play_batch(job, [agents[entrant] for entrant in job.match.entrants])


def _play_packed(task: tuple[Job, list[bytes]]) -> Score:
    job, packed = task
    return play_batch(job, [cloudpickle.loads(agent) for agent in packed])


class Dispatcher(contextlib.ExitStack):
    """With `workers=None`, it plays here until the tournament proves long enough to be worth a process a core."""

    def __init__(self, workers: int | None, scheduler: str | None) -> None:
        super().__init__()
        self._workers, self._scheduler = workers, scheduler
        self.warnings: list[str] = []

    @functools.cached_property
    def _pool(self) -> tuple[Executor, int]:
        if self._scheduler is not None:
            return self.enter_context(cluster(self._scheduler))
        workers = self._workers or cores()
        return self.enter_context(LocalProcesses(workers)), workers

    def scores(self, agents: list[Agent], jobs: Iterator[Job], expected: float) -> Iterator[Score]:
        """The scores of `jobs`, in order. About `expected` of them will be asked for."""
        start = time.monotonic()
        if self._scheduler is None and self._workers in (None, 1):
            for done, job in enumerate(jobs, 1):
                yield _play_here(job, agents)
                spent = time.monotonic() - start
                if (
                    self._workers is None
                    and cores() > 1
                    and spent > 1
                    and spent * (expected / done - 1) > _WORTH_WORKERS
                ):
                    break
            else:
                return
        yield from self._elsewhere(agents, jobs)

    def _elsewhere(self, agents: list[Agent], jobs: Iterator[Job]) -> Iterator[Score]:
        try:
            packed = [cloudpickle.dumps(agent) for agent in agents]
        except Exception as error:
            self.warnings = [f"An agent cannot be sent to other processes ({error}), so all play was in this one."]
            yield from (_play_here(job, agents) for job in jobs)
            return
        executor, width = self._pool
        tasks = ((job, [packed[entrant] for entrant in job.match.entrants]) for job in jobs)
        try:
            yield from in_order(executor, _play_packed, tasks, 2 * width)
        except BrokenExecutor:
            raise OSError("A worker process died: an agent may have crashed it, or memory ran out.") from None

"""Sends a tournament's batches to wherever they are to be played."""

import contextlib
import functools
import itertools
import pickle
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from typing import NamedTuple

from omaha_experiments.tournaments.batch import Job, play_batch
from omaha_experiments.tournaments.referee import FoulError
from omaha_experiments.tournaments.roster import Entrant, Players
from omaha_experiments.tournaments.score import Score
from omaha_experiments.workers import LocalProcesses, cluster, cores, in_order, pack

_WORTH_WORKERS = 8.0  # seconds of play ahead, since starting workers takes a few
_A_TASK, _MOST_JOBS = 0.5, 100  # short jobs are sent together, for about that many seconds


class _Task(NamedTuple):
    jobs: list[Job]
    entrants: dict[int, bytes]
    is_local: bool  # its worker serves this tournament alone, so may keep bots running


class _Done(NamedTuple):
    scores: list[Score]
    failure: FoulError | None  # of the next job
    seconds: float


@functools.cache
def _kept() -> tuple[Players, dict[bytes, Entrant]]:
    return Players(), {}


def _play_task(task: _Task) -> _Done:
    start, scores, failure = time.monotonic(), [], None
    players, known = _kept() if task.is_local else (Players(), {})
    known |= {packed: pickle.loads(packed) for packed in task.entrants.values() if packed not in known}
    try:
        for job in task.jobs:
            scores.append(play_batch(job, players.of([known[task.entrants[index]] for index in job.match.entrants])))
    except FoulError as error:
        failure = error
    finally:
        if not task.is_local:
            players.stop()
    return _Done(scores, failure, time.monotonic() - start)


def _unpack(packed: list[bytes]) -> None:
    for entrant in packed:
        pickle.loads(entrant)


class Dispatcher(contextlib.ExitStack):
    """With `workers=None`, it plays here until the tournament proves long enough to be worth a process a core."""

    def __init__(self, players: Players, workers: int | None, scheduler: str | None) -> None:
        super().__init__()
        self._players, self._scheduler = players, scheduler
        self._workers = 1 if workers is None and cores() == 1 else workers
        self._packed: dict[Entrant, bytes] = {}
        self.warnings: list[str] = []

    @functools.cached_property
    def _pool(self) -> tuple[Executor, int]:
        if self._scheduler is not None:
            return self.enter_context(cluster(self._scheduler))
        pool = self.enter_context(LocalProcesses(workers := self._workers or cores()))
        self.callback(pool.abandon)
        return pool, workers

    def scores(self, entrants: list[Entrant], jobs: Iterator[Job], expected: float) -> Iterator[Score]:
        """The scores of `jobs`, in order. About `expected` of them will be asked for."""
        start = time.monotonic()
        for done, job in enumerate(jobs):
            spent = time.monotonic() - start
            if self._workers is None and done and spent > 1 and spent * (expected / done - 1) > _WORTH_WORKERS:
                self._workers = cores()
            if (self._scheduler is not None or self._workers not in (None, 1)) and self._can_send(entrants):
                self._players.stop()
                yield from self._elsewhere(entrants, itertools.chain([job], jobs))
                return
            yield play_batch(job, self._players.of([entrants[index] for index in job.match.entrants]))

    def _can_send(self, entrants: list[Entrant]) -> bool:
        executor = self._pool[0]
        try:
            if new := {entrant: pack(entrant) for entrant in entrants if entrant not in self._packed}:
                executor.submit(_unpack, list(new.values())).result()
        except Exception as error:
            self.warnings = [f"An agent cannot be sent to other processes ({error}), so all play was in this one."]
            self._workers, self._scheduler = 1, None
            return False
        self._packed |= new
        return True

    def _elsewhere(self, entrants: list[Entrant], jobs: Iterator[Job]) -> Iterator[Score]:
        (executor, width), together = self._pool, 1

        def tasks() -> Iterator[_Task]:
            while some := list(itertools.islice(jobs, together)):
                packed = {index: self._packed[entrants[index]] for job in some for index in job.match.entrants}
                yield _Task(some, packed, self._scheduler is None)

        try:
            for scores, failure, seconds in in_order(executor, _play_task, tasks(), 2 * width):
                yield from scores
                if failure is not None:
                    raise failure
                together = max(min(int(_A_TASK * len(scores) / max(seconds, 1e-3)), 2 * together, _MOST_JOBS), 1)
        except BrokenExecutor:
            raise OSError(
                "A worker process died: an agent that was passed as an object may have crashed it, or memory ran out."
            ) from None

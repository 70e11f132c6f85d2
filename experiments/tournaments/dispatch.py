"""Sends a tournament's batches to wherever they are to be played."""

import contextlib
import functools
import itertools
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from typing import NamedTuple

from omaha_env.plumbing import cores, pool_size
from omaha_experiments.tournaments.batch import Job, play_jobs
from omaha_experiments.tournaments.referee import FoulError
from omaha_experiments.tournaments.roster import MOST_RUNNING, Entrant, Players
from omaha_experiments.tournaments.score import Score
from omaha_experiments.workers import LocalProcesses, Width, cluster, in_order, pack

_WORTH_WORKERS = 8.0  # seconds of play ahead, since starting workers takes a few
_A_TASK, _MOST_JOBS = 0.5, 100  # short jobs are played together, for about that many seconds


class _Task(NamedTuple):
    jobs: list[Job]
    entrants: dict[int, bytes]
    tournament: str
    is_local: bool  # its worker serves this tournament alone, so may keep bots running


class _Done(NamedTuple):
    scores: list[Score]
    failure: FoulError | None  # of the next job
    seconds: float


@functools.lru_cache(maxsize=16)
def _kept(tournament: str, thread: int) -> tuple[Players, dict[bytes, Entrant]]:
    """From task to task, so that a worker need not find out again which bots are slow."""
    return Players(), {}


def _play(jobs: list[Job], entrants: dict[int, Entrant], players: Players) -> _Done:
    start, seated = time.monotonic(), dict(zip(entrants, players.of(list(entrants.values())), strict=True))
    return _Done(*play_jobs(jobs, seated), time.monotonic() - start)


def _play_task(task: _Task) -> _Done:
    players, known = _kept(task.tournament, threading.get_ident())
    known |= {packed: pickle.loads(packed) for packed in task.entrants.values() if packed not in known}
    try:
        return _play(task.jobs, {index: known[packed] for index, packed in task.entrants.items()}, players)
    finally:
        if not task.is_local:
            players.stop()


def _unpack(packed: list[bytes]) -> None:
    for entrant in packed:
        pickle.loads(entrant)


class Dispatcher(contextlib.ExitStack):
    """With `workers=None`, it plays here until the tournament proves long enough to be worth a process a core."""

    def __init__(
        self, players: Players, workers: int | None, scheduler: str | None, commit: Callable[[], None]
    ) -> None:
        """`commit` is called before each wait for more scores, which may be long."""
        super().__init__()
        self._commit, self._token = commit, uuid.uuid4().hex
        self._players, self._scheduler = players, scheduler
        self._workers = 1 if workers is None and cores() == 1 else workers
        self._together = 1
        self._packed: dict[Entrant, bytes] = {}
        self.warnings: list[str] = []

    @functools.cached_property
    def _pool(self) -> tuple[Executor, Width]:
        if self._scheduler is not None:
            return self.enter_context(cluster(self._scheduler))
        pool = self.enter_context(LocalProcesses(workers := pool_size(self._workers)))
        self.callback(pool.abandon)
        return pool, lambda: workers

    def _groups(self, jobs: Iterator[Job]) -> Iterator[tuple[list[Job], set[int]]]:
        """Jobs to play together, and their entrants."""
        group, entrants = list[Job](), set[int]()
        for job in jobs:
            if group and len(entrants.union(job.match.entrants)) > MOST_RUNNING:
                yield group, entrants
                group, entrants = [], set()
            group.append(job)
            entrants.update(job.match.entrants)
            if len(group) >= self._together:
                yield group, entrants
                group, entrants = [], set()
        if group:
            yield group, entrants

    def _take(self, done: _Done) -> Iterator[Score]:
        yield from done.scores
        self._commit()
        if done.failure is not None:
            raise done.failure
        in_time = int(_A_TASK * len(done.scores) / max(done.seconds, 1e-3))
        self._together = max(min(in_time, 4 * self._together, _MOST_JOBS), 1)

    def scores(self, entrants: list[Entrant], jobs: Iterator[Job], expected: float) -> Iterator[Score]:
        """The scores of `jobs`, in order. About `expected` of them will be asked for."""
        start, done, groups = time.monotonic(), 0, self._groups(jobs)
        for group, playing in groups:
            spent = time.monotonic() - start
            if self._workers is None and done and spent > 1 and spent * (expected / done - 1) > _WORTH_WORKERS:
                self._workers = cores()
            if (self._scheduler is not None or self._workers not in (None, 1)) and self._can_send(entrants):
                self._players.stop()
                yield from self._elsewhere(entrants, itertools.chain([(group, playing)], groups))
                return
            yield from self._take(_play(group, {index: entrants[index] for index in playing}, self._players))
            done += len(group)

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

    def _elsewhere(self, entrants: list[Entrant], groups: Iterator[tuple[list[Job], set[int]]]) -> Iterator[Score]:
        executor, width = self._pool
        tasks = (
            _Task(
                group, {index: self._packed[entrants[index]] for index in playing}, self._token, self._scheduler is None
            )
            for group, playing in groups
        )
        try:
            for done in in_order(executor, _play_task, tasks, lambda: 2 * width()):
                yield from self._take(done)
        except BrokenExecutor:
            raise OSError(
                "A worker process died: an agent that was passed as an object may have crashed it, or memory ran out."
            ) from None

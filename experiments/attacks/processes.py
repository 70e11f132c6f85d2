"""Where an attack's batches are played."""

import contextlib
import functools
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from typing import Any

from omaha_env.plumbing import pool_size
from omaha_experiments.workers import LocalProcesses, Width, cluster, in_order, pack, torch_threads

_WORTH_STARTING = 2.0  # seconds of work here that show a job to be long, since processes take a few to start


@functools.lru_cache(maxsize=8)
def _unpacked(work: bytes) -> Callable[[Any], Any]:
    """The same object each time, so that what it has worked out lasts from task to task."""
    return pickle.loads(work)


def _do_packed(packed: tuple[bytes, Any]) -> Any:
    work = _unpacked(packed[0])
    with torch_threads(1):
        return work(packed[1])


class Processes(contextlib.ExitStack):
    """With `workers=None`, it works here until the job proves long enough to be worth a process a core."""

    def __init__(self, workers: int | None = 1, scheduler: str | None = None) -> None:
        super().__init__()
        self.local_workers = 1 if scheduler else pool_size(workers)
        self._scheduler, self._patience = scheduler, _WORTH_STARTING if workers is None and not scheduler else 0.0

    @functools.cached_property
    def _pool(self) -> tuple[Executor, Width]:
        if self._scheduler is not None:
            return self.enter_context(cluster(self._scheduler))
        return self.enter_context(LocalProcesses(self.local_workers)), lambda: self.local_workers

    def expect_long_job(self) -> None:
        self._patience = 0.0

    @property
    def is_long_job(self) -> bool:
        return self._patience <= 0

    def check_sendable(self, agents: Any, notes: list[str]) -> None:
        """If they cannot be sent, all work is done here, and a note says so."""
        try:
            if self._scheduler is not None or self.local_workers > 1:
                pack(agents)
        except Exception as error:
            notes.append(f"The agent cannot be sent to other processes ({error}), so all work was in this one.")
            self._scheduler, self.local_workers = None, 1

    def map(self, work: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
        """The result of each task, in order. Tasks are taken only a little before they are needed."""
        tasks = iter(tasks)
        while self._scheduler is None and (self.local_workers == 1 or self._patience > 0):
            start = time.monotonic()
            if (task := next(tasks, None)) is None:
                return
            with torch_threads(1):
                done = work(task)
            self._patience -= time.monotonic() - start
            yield done
        packed, (executor, width) = pack(work), self._pool
        try:
            yield from in_order(executor, _do_packed, ((packed, task) for task in tasks), lambda: width() + 1)
        except BrokenExecutor:
            raise OSError("A worker process died: the agent may have crashed it, or memory ran out.") from None

"""Where work runs: in this process, in local ones, or on a Dask cluster, behind one `Executor`."""

import contextlib
import functools
import io
import itertools
import logging
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, wait
from types import ModuleType
from typing import Any, TypeVar

import cloudpickle

Task = TypeVar("Task")
Done = TypeVar("Done")
Width = Callable[[], int]
MAX_WORKERS = 1024
_RECOUNT = 0.5  # seconds
_log = logging.getLogger(__name__)
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def child_environment(threads: int) -> dict[str, str]:
    """For a Python process that is to do part of a run, and find users' own modules wherever this one did."""
    paths = os.pathsep.join(filter(None, sys.path))
    return (
        os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads)) | {"PYTHONIOENCODING": "utf-8", "PYTHONPATH": paths}
    )


def torchrun_size() -> int:
    """How many processes `torchrun` started with this one, or 1."""
    return int(os.environ["WORLD_SIZE"]) if "TORCHELASTIC_RUN_ID" in os.environ else 1


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Sums depend on how they are split, so results repeat only with a set number of threads."""
    torch = sys.modules.get("torch")
    if torch is None:
        yield
        return
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _cached_anew(function: Callable[..., Any], maxsize: int | None, typed: bool) -> Any:
    return functools.lru_cache(maxsize, typed)(function)


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # A cached function travels by its name, which other processes cannot import from a user's file.
        if isinstance(value, functools._lru_cache_wrapper) and value.__module__ in (
            "__main__",
            *cloudpickle.list_registry_pickle_by_value(),
        ):
            return _cached_anew, (value.__wrapped__, *value.cache_parameters().values())
        return super().reducer_override(value)


def pack(value: Any) -> bytes:
    """For `pickle.loads` in another process, with any code from a user's file or script."""
    _Packer(file := io.BytesIO()).dump(value)
    return file.getvalue()


@contextlib.contextmanager
def without_script() -> Iterator[None]:
    """A new process would run the user's script again. It has no need to, since agents travel by value."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    os.dup2(2, 1)  # what a bot prints must not mix with results

    def follow_parent() -> None:
        if (parent := multiprocessing.parent_process()) is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


class LocalProcesses(ProcessPoolExecutor):
    """Spawned, because torch hangs after a fork."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers, multiprocessing.get_context("spawn"), _start_worker)

    def submit(self, function: Callable[..., Done], /, *arguments: Any, **keywords: Any) -> Future[Done]:
        with without_script():
            return super().submit(function, *arguments, **keywords)

    def abandon(self) -> None:
        """A task may run for minutes, or wait for another for ever."""
        for process in list((self._processes or {}).values()):
            process.terminate()

    def __exit__(self, *raised: object) -> None:
        if raised[0] is not None:
            self.abandon()
        self.shutdown(wait=raised[0] is None, cancel_futures=True)


class _Threads:
    """Counts a cluster's as they come and go, since a queue such as SLURM's starts workers one by one."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self._count, self._counted = client, address, -1, -math.inf

    def __call__(self) -> int:
        if time.monotonic() > self._counted + _RECOUNT:
            before, self._count, self._counted = self._count, sum(self._client.nthreads().values()), time.monotonic()
            if before and not self._count:
                _log.warning("The scheduler at %s has no workers. Waiting for one to join.", self._address)
        return max(self._count, 1)


@contextlib.contextmanager
def cluster(address: str) -> Iterator[tuple[Executor, Width]]:
    """An executor on a Dask scheduler's workers, and how many tasks they can hold at present."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ValueError('A scheduler needs Dask: install the cluster extra, as in pip install ".[cluster]".') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        (width := _Threads(client, address))()
        try:
            yield client.get_executor(pure=False), width
        except KilledWorker:
            raise OSError(
                "Each Dask worker that took one task died: an agent may have crashed them, or memory ran out. "
                "A tournament survives an agent that is entered by its file."
            ) from None


def in_order(executor: Executor, work: Callable[[Task], Done], tasks: Iterable[Task], ahead: Width) -> Iterator[Done]:
    """Results in the order of the tasks, with at most `ahead()` of them under way, so memory stays flat."""
    pending, tasks = deque[Future[Done]](), iter(tasks)
    try:
        while True:
            for task in itertools.islice(tasks, max(ahead() - len(pending), 0)):
                pending.append(executor.submit(work, task))
            if not pending:
                return
            if wait([pending[0]], _RECOUNT).done:
                yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()

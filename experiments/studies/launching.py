"""Carries out runs, each in a process of its own, on this machine or on a cluster."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from omaha_env.plumbing import cores, write_whole
from omaha_experiments.config.schema import Config
from omaha_experiments.stopping import StopRequest
from omaha_experiments.studies.child import run_in_child
from omaha_experiments.studies.remote import Returned, pack, run_remotely, unpack
from omaha_experiments.workers import Width, cluster

STINT = 300.0  # seconds of training on a cluster between checkpoints that come home
_POLL = 0.2


class Run(NamedTuple):
    config: Config
    folder: Path


@contextlib.contextmanager
def _places(runs: list[Run], workers: int | None, scheduler: str | None) -> Iterator[tuple[Executor, Width]]:
    if scheduler is not None:
        with cluster(scheduler) as (executor, threads_now):
            yield executor, lambda: max(2 * threads_now(), workers or 0)
        return
    threads = max(run.config.train.threads * run.config.train.workers if run.config.train else 1 for run in runs)
    width = workers or max(cores() // threads, 1)
    with ThreadPoolExecutor(width) as executor:
        yield executor, lambda: width


def carry_out(
    runs: list[Run], workers: int | None, scheduler: str | None, on_end: Callable[[Run, str | None], None]
) -> None:
    """`on_end` hears of each run as it ends, with the reason if it failed. One failure does not stop the others."""
    if not runs:
        return
    waiting, going = runs[::-1], dict[Future[Returned], Run]()
    leaving = False

    def run_here(run: Run) -> Returned:
        return Returned(*run_in_child(run.config, run.folder, lambda: not leaving), {}, False)

    def start(run: Run) -> Future[Returned]:
        if scheduler is None:
            return executor.submit(run_here, run)
        return executor.submit(run_remotely, (run.config.to_data(), run.folder.name, pack(run.folder), STINT))

    with StopRequest() as stop, _places(runs, workers, scheduler) as (executor, width):
        try:
            while (waiting or going) and not stop.asked:
                while len(going) < width() and waiting:
                    going[start(waiting[-1])] = waiting[-1]
                    waiting.pop()
                for future in wait(going, _POLL, FIRST_COMPLETED).done:
                    run = going.pop(future)
                    returned = _receive(future, run)
                    if returned.paused:
                        waiting.append(run)
                    else:
                        on_end(run, returned.error)
        finally:
            leaving = True
            for future in going:
                future.cancel()


def _receive(future: Future[Returned], run: Run) -> Returned:
    try:
        returned = future.result()
    except Exception as error:  # such as a run that killed every worker that it was given to
        return Returned(f"{type(error).__name__}: {error}", "", {}, False)
    if returned.files:
        unpack(returned.files, run.folder)
    if returned.log and not returned.paused and (run.folder / "config.yaml").exists():
        write_whole(run.folder / "log.txt", returned.log)
    return returned

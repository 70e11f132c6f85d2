"""The process of each worker but the first, when a run starts them itself."""

import os
import sys
import threading
from pathlib import Path

from torch import distributed

from omaha_experiments.training.launching import compile_share, joined
from omaha_experiments.training.trainer import assist
from omaha_experiments.training.workers import WorkerLost


def _end_with_parent() -> None:
    os.read(0, 1)  # returns when the parent closes the pipe, or dies
    os._exit(0)


def main(folder: str, rank: str, count: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    compile_share(int(rank))
    Path(folder, f"ready-{rank}").touch()
    with joined(distributed.FileStore(str(Path(folder, "store")), int(count)), int(rank), int(count)) as workers:
        try:
            assist(workers)
        except (WorkerLost, KeyboardInterrupt):
            os._exit(1)  # the first worker says so


if __name__ == "__main__":
    main(*sys.argv[1:])

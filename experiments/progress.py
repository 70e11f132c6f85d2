"""Progress bars, on standard error."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from omaha_env.plumbing import printable

Update = Callable[[float, str], None]  # the share that is done, and a note


@contextlib.contextmanager
def progress_bar(title: str, show: bool, after: float = 0.0) -> Iterator[Update]:
    """The bar appears with the first update that comes `after` so many seconds."""
    if not show:
        yield lambda done, note: None
        return
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=12),
        TaskProgressColumn(),
        TimeRemainingColumn(compact=True, elapsed_when_finished=True),
        TextColumn("{task.fields[note]}", markup=False),
    )
    bar, due = (
        Progress(*columns, console=Console(stderr=True), redirect_stdout=False, refresh_per_second=2),
        time.monotonic() + after,
    )
    task = bar.add_task(printable(title), total=1, note="")

    def update(done: float, note: str) -> None:
        bar.update(task, completed=min(done, 1), note=printable(note))
        if not bar.live.is_started and time.monotonic() >= due:
            bar.start()

    try:
        update(0, "")
        yield update
        if after:  # a job that may be short may also end early
            bar.update(task, completed=1)
    finally:
        if bar.live.is_started:
            bar.stop()


@contextlib.contextmanager
def ticking(update: Update, seconds: float) -> Iterator[None]:
    """Move a bar by the clock, while this process waits for others."""
    start, over = time.monotonic(), threading.Event()

    def tick() -> None:
        while not over.wait(0.5):
            update((time.monotonic() - start) / seconds, "")

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        over.set()
        update(1, "")

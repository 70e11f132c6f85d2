"""Progress bars, on standard error."""

import contextlib
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from omaha_env.plumbing import printable

Update = Callable[[float, str], None]  # the share that is done, and a note


@contextlib.contextmanager
def progress_bar(title: str, show: bool) -> Iterator[Update]:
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
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False, refresh_per_second=2) as bar:
        task = bar.add_task(printable(title), total=1, note="")
        yield lambda done, note: bar.update(task, completed=min(done, 1), note=printable(note))

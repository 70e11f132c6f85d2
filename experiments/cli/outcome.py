"""What the commands that produce results share: their flags, and how they end."""

import contextlib
import re
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from omaha_experiments.cli.app import complain, print_json
from omaha_experiments.cli.results_text import show
from omaha_experiments.stopping import Stopped

Workers = Annotated[
    int | None, typer.Option(help="Processes. By default, one a core for long jobs.", show_default=False)
]
Scheduler = Annotated[str | None, typer.Option(help="The address of a Dask scheduler to send the work to.")]


def slug(label: str) -> str:
    """An agent's label, as the name of a folder."""
    return re.sub(r"\W+", "-", label.lower())[-40:].strip("-")


def conclude(results: dict[str, Any], as_json: bool, *last_words: str) -> None:
    """Print the results. The exit status is 1 if an agent or an arm failed."""
    if as_json:
        print_json(results)
    else:
        show(results, *last_words)
    if results.get("failures"):
        raise typer.Exit(1)


@contextlib.contextmanager
def until_stopped(as_json: bool) -> Iterator[None]:
    """After Ctrl-C, print any results so far. The exit status is the signal's."""
    try:
        yield
    except Stopped as stopped:
        if stopped.results is not None:
            print_json(stopped.results) if as_json else show(stopped.results)
        complain(str(stopped))
        raise typer.Exit(stopped.status) from None

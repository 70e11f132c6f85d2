"""One self-contained HTML page for a tournament, a run, an attack or a study."""

import functools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from omaha_env.plumbing import printable, write_whole
from omaha_experiments.attacks import wording
from omaha_experiments.report import charts, lines, numbers, tables
from omaha_experiments.studies import views


def _as_text(value: Any) -> Any:
    """Autoescaping leaves control characters, and those that reverse the text after them."""
    return value if not isinstance(value, str) or hasattr(value, "__html__") else printable(value)


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for function in (numbers.signed, numbers.margin, numbers.span, numbers.count, numbers.share):
        environment.filters[function.__name__] = function
    environment.globals.update(arms=views, charts=charts, lines=lines, tables=tables, wording=wording)
    return environment.get_template("page.html.jinja")


def write_report(
    path: str | os.PathLike[str],
    results: Mapping[str, Any],
    metrics: Iterable[Mapping[str, float]] = (),
    title: str = "",
) -> None:
    """Write the page for `results`, with a section for each part that they have.

    `metrics` are the rows of a run's `metrics.csv`.
    """
    write_whole(Path(path), _template().render(results=results, metrics=list(metrics), title=title))

"""One self-contained HTML page for a tournament, a run, an attack or a study."""

import functools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from omaha_env.plumbing import printable, write_whole
from omaha_experiments.attacks import wording
from omaha_experiments.report import charts, lines, numbers, profile_tables, tables, viewer
from omaha_experiments.studies import views


def _as_text(value: Any) -> Any:
    """Autoescaping leaves control characters, and those that reverse the text after them."""
    return value if not isinstance(value, str) or hasattr(value, "__html__") else printable(value)


@functools.cache
def _environment() -> jinja2.Environment:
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
    environment.globals.update(viewer=viewer, profiles=profile_tables)
    return environment


def write_report(
    path: str | os.PathLike[str],
    results: Mapping[str, Any],
    metrics: Iterable[Mapping[str, float]] = (),
    title: str = "",
    *,
    log: str | os.PathLike[str] | None = None,
) -> None:
    """Write the page for `results`, with a section for each part that they have.

    `metrics` are the rows of a run's `metrics.csv`. The first hands of a `log` are shown in a viewer, and a
    profile.html beside the page is linked to.
    """
    parts = {"hands": viewer.logged_hands(log), "has_profile": Path(path).with_name("profile.html").is_file()}
    page = _environment().get_template("page.html.jinja")
    write_whole(Path(path), page.render(results=results, metrics=list(metrics), title=title, **parts))


def write_profile(path: Path, profile: Mapping[str, Any], hands: list[dict[str, Any]]) -> None:
    write_whole(path, _environment().get_template("profile.html.jinja").render(profile=profile, hands=hands))

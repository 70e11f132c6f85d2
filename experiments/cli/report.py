"""`omaha report`."""

from pathlib import Path
from typing import Annotated

import typer

from omaha_experiments.cli.app import AsJson, app
from omaha_experiments.cli.outcome import conclude


@app.command()
def report(
    sources: Annotated[
        list[str],
        typer.Argument(help="Folders of runs or studies, runs.json files, or `benchmark`; each may be label=SOURCE."),
    ],
    out: Annotated[
        Path | None, typer.Option(help="Where to write; by default a lone folder itself, or else runs/comparison.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Draw a study again, or compare runs from anywhere: a page, figures, CSV files and a LaTeX table."""
    from omaha_experiments.studies.comparing import compare

    results = compare(sources, out)
    conclude(results, as_json, f"It is drawn in {results['folder']}; open report.html there.")

"""The heat map of a study whose arms are a grid of two settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omaha_experiments.report import numbers
from omaha_experiments.report.charts import INK
from omaha_experiments.report.lettering import Lettering
from omaha_experiments.report.paper import write_figure
from omaha_experiments.studies import views

_SIZE = 8  # points
_CELL = (0.8, 0.45)  # inches


def _draw(axes: Axes, grid: views.Grid, title: str) -> None:
    lettering = Lettering([title, *grid.keys, *grid.rows, *grid.columns])
    style: dict[str, Any] = lettering.properties | {"size": _SIZE}
    merits = np.full((len(grid.rows), len(grid.columns)), np.nan)
    for (row, column), cell in grid.cells.items():
        at = grid.rows.index(row), grid.columns.index(column)
        merits[at] = grid.merit(cell)
        text = numbers.signed(cell["mean"]) + (f"\n{numbers.margin(cell['ci95'])}" if cell["ci95"] else "")
        axes.text(at[1], at[0], text, ha="center", va="center", size=_SIZE, color="white" if merits[at] > 0.6 else INK)
    axes.pcolormesh(range(len(grid.columns)), range(len(grid.rows)), merits, cmap="Blues", vmin=-0.1, vmax=1.1)
    axes.invert_yaxis()
    axes.set_yticks(range(len(grid.rows)), map(lettering.label, grid.rows), **style)
    axes.set_xticks(range(len(grid.columns)), map(lettering.label, grid.columns), **style)
    axes.set_ylabel(lettering.label(grid.keys[0]), **style)
    axes.set_xlabel(lettering.label(grid.keys[1]), **style)
    axes.set_title(lettering.label(title), loc="left", **style)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def heat_map(results: Mapping[str, Any]) -> Figure:
    """A panel for each game. Darker is better, and each cell has its mean and the margin across seeds."""
    grids = [(game, grid) for game, own in views.by_game(results) if (grid := views.grid(own))]
    longest = min(max(len(column) for _, grid in grids for column in grid.columns), 30)
    width = 1.8 + max(_CELL[0], 0.075 * longest) * max(len(grid.columns) for _, grid in grids)
    figure = Figure((width, sum(1.1 + _CELL[1] * len(grid.rows) for _, grid in grids)), layout="constrained")
    for axes, (game, grid) in zip(figure.subplots(len(grids), squeeze=False)[:, 0], grids, strict=True):
        _draw(axes, grid, f"{game}: " * bool(game) + f"{grid.figure}, in {views.unit(results, grid.figure)}")
    return figure


def write_heat_map(path: Path, results: Mapping[str, Any]) -> None:
    write_figure(path, heat_map(results))

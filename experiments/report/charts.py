"""Line charts. Those of the page hold no names: the browser writes the key, since it has fonts for every script."""

import base64
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from omaha_experiments.report.lines import Line, thinned
from omaha_experiments.report.numbers import short
from omaha_experiments.report.saving import figure_bytes

INK, GRID, RULE = "#333333", "#e6e6e6", "#888888"
_WORTH_LOGARITHMS = 10  # the ratio of the largest value to the smallest
MOST_BANDS = 7  # more would hide each other


def dress(axes: Axes, size: float) -> None:
    axes.set_facecolor("white")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(RULE)
    axes.tick_params(labelsize=size, color=RULE, labelcolor=INK, length=3)
    for axis, bins in ((axes.xaxis, 5), (axes.yaxis, 7)):
        axis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: short(value)))
        axis.label.set(fontsize=size, color=INK)


def _draw(axes: Axes, line: Line, width: float, banded: bool) -> None:
    colour, known = line.pen.colour, np.pad(~np.isnan(line.y), 1)
    axes.plot(line.x, line.y, color=colour, linewidth=width, linestyle=(0, line.pen.dashes))
    alone = known[1:-1] & ~known[:-2] & ~known[2:]  # a line through one point is invisible
    if alone.any():
        axes.errorbar(line.x[alone], line.y[alone], np.abs(line.margin[alone]), fmt="o", color=colour, markersize=3)
    if banded and not np.isnan(line.margin).all():
        axes.fill_between(line.x, line.y - line.margin, line.y + line.margin, color=colour, alpha=0.16, linewidth=0)


def draw_lines(axes: Axes, lines: Sequence[Line], width: float, zero: bool = True, logarithmic: bool = False) -> None:
    """`zero` rules the line between winning and losing. `logarithmic` allows such a scale for values far apart."""
    for line in reversed(lines):  # the first on top
        _draw(axes, thinned(line), width, len(lines) <= MOST_BANDS)
    axes.grid(True, axis="y", color=GRID, linewidth=0.6)
    axes.set_xlim(left=0)
    values = np.concatenate([line.y[~np.isnan(line.y)] for line in lines] or [[]])
    if logarithmic and len(values) and 0 < _WORTH_LOGARITHMS * values.min() < values.max():
        axes.set(yscale="log", ylim=(0.7 * values.min(), 1.4 * values.max()))
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: short(value)))
        axes.minorticks_off()
    low, high = axes.get_ylim()
    if zero and low < 0 < high:
        axes.axhline(0, color=RULE, linewidth=0.7, zorder=1)


def image(lines: Sequence[Line], across: str, up: str = "", logarithmic: bool = False) -> str:
    """A data URI. A chart with no `up` label is a small one, named by its caption."""
    (width, height), left, bottom = ((5.4, 3.2), 0.76, 0.5) if up else ((3.6, 2.0), 0.62, 0.44)
    # Fixed margins, since a layout engine draws everything twice.
    figure = Figure((width, height))
    figure.set_layout_engine("none")
    axes = figure.add_axes((left / width, bottom / height, 0.97 - left / width, 0.97 - bottom / height))
    dress(axes, 10 if up else 8.5)
    draw_lines(axes, lines, 1.5 if up and len(lines) <= MOST_BANDS else 1, bool(up), logarithmic)
    axes.set(xlabel=across, ylabel=up)
    return "data:image/svg+xml;base64," + base64.b64encode(figure_bytes(figure, "svg")).decode()

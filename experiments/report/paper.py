"""A study's figure for a paper: learning curves beside final results."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patheffects import Normal
from matplotlib.text import Text

from omaha_env.plumbing import write_whole
from omaha_experiments.attacks.in_training import EXPLOITABILITY
from omaha_experiments.report import arms
from omaha_experiments.report.charts import GRID, INK, MOST_BANDS, RULE, draw_lines, dress
from omaha_experiments.report.lettering import Lettering
from omaha_experiments.report.lines import Line, arm_curves, pen
from omaha_experiments.report.saving import FORMATS, figure_bytes

_WIDTH, _SIZE = 7.0, 8  # inches across a two-column page, and points
_TEXT_LINE = 0.135  # inches
_MOST_ARMS = 40


def _title(axes: Axes, text: str, shown: int, of: int) -> None:
    axes.set_title(text + (f", first {shown} of {of}" if shown < of else ""), loc="left", size=_SIZE + 1, color=INK)


def _key(figure: Figure, curves: Sequence[Line], lettering: Lettering) -> float:
    """Returns its height."""
    labels = [lettering.label(line.name) for line in curves]
    columns = 4 if max(map(len, labels)) <= 14 else 2
    handles = [Line2D([], [], color=line.pen.colour, linestyle=(0, line.pen.dashes)) for line in curves]
    # The names go in afterwards, or one that starts with an underscore would be left out.
    key = figure.legend(
        handles, ["arm"] * len(labels), loc="outside lower center", ncols=columns, frameon=False, handlelength=3.5
    )
    for text, label in zip(key.get_texts(), labels, strict=True):
        text.set(text=label, fontsize=_SIZE, color=INK, **lettering.properties)
    return -(-len(labels) // columns) * (_TEXT_LINE * max(label.count("\n") + 1 for label in labels) + 0.07)


def _results(axes: Axes, shown: Sequence[Mapping[str, Any]], name: str, lettering: Lettering) -> float:
    """Returns the height that the rows need."""
    for row, arm in enumerate(shown):
        figure, colour = arm["figures"].get(name), pen(row).colour
        if figure is None:
            words = "not measured" if arm["seeds"] else "every seed failed"
            axes.text(0.03, row, words, transform=axes.get_yaxis_transform(), va="center", size=_SIZE, color=RULE)
            continue
        seeds = list(figure["by_seed"].values())
        axes.plot(seeds, [row + 0.22] * len(seeds), "|", color=colour, markersize=4, markeredgewidth=0.8)
        if figure["ci95"]:
            axes.plot(figure["ci95"], [row, row], "-", color=colour, linewidth=1.5, solid_capstyle="butt")
        axes.plot(figure["mean"], row, "o", color=colour, markersize=4.5)
    labels = [lettering.label(arm["arm"]) for arm in shown]
    axes.set_yticks(range(len(shown)), labels, **lettering.properties)
    axes.set_ylim(max(len(shown), 1) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(True, axis="x", color=GRID, linewidth=0.6)
    axes.locator_params(axis="x", nbins=5)
    return len(shown) * (_TEXT_LINE * max((label.count("\n") + 1 for label in labels), default=1) + 0.07)


def study_figure(results: Mapping[str, Any]) -> Figure:
    ranked, names = arms.ranked(results), arms.figure_names(results)
    name, shown, attacked = names[0] if names else arms.RESULT, ranked[:_MOST_ARMS], arm_curves(ranked, EXPLOITABILITY)
    every_curve = attacked or arm_curves(ranked)
    lettering = Lettering([name, *(arm["arm"] for arm in ranked)])
    figure, key_height = Figure(layout=ConstrainedLayoutEngine(wspace=0.06)), 0.0
    panels = figure.subplots(1, 2 if every_curve else 1, squeeze=False, width_ratios=[3, 2] if every_curve else None)[0]
    for axes in panels:
        dress(axes, _SIZE)
    if curves := every_curve[:MOST_BANDS]:
        draw_lines(panels[0], curves, 1.3)
        panels[0].set(
            xlabel="Training decisions", ylabel="bb/100 lost to the attack" if attacked else "bb/100 in evaluation"
        )
        _title(panels[0], "(a) Exploitability" if attacked else "(a) Learning", len(curves), len(every_curve))
        key_height = _key(figure, curves, lettering)
    rows_height = _results(panels[-1], shown, name, lettering)
    _title(panels[-1], "(b) Result" if curves else "Result", len(shown), len(ranked))
    unit = arms.unit(results, name)
    across = unit if name == arms.RESULT else f"{lettering.label(name)} ({unit})"
    panels[-1].set_xlabel(across, **lettering.properties)
    figure.set_size_inches(_WIDTH, max(rows_height, 2 if curves else 1) + 0.8 + key_height)
    return figure


def write_study_figure(path: str | os.PathLike[str], results: Mapping[str, Any]) -> None:
    """Write a .pdf, .png or .svg. Bands and bars are 95% intervals across seeds, and each tick is one seed."""
    path = Path(path)
    form = path.suffix.lower().removeprefix(".")
    if form not in FORMATS:
        raise ValueError(f"A figure's name must end in .pdf, .png or .svg, and {path.name!r} does not.")
    if "arms" not in results:
        raise ValueError("These are not the results of a study: they have no arms.")
    figure = study_figure(results)
    if form == "pdf":
        # Letters as outlines: publishers refuse matplotlib's Type 3 fonts, and only a global setting changes those.
        for text in figure.findobj(Text):
            text.set_path_effects([Normal()])
    write_whole(path, figure_bytes(figure, form))

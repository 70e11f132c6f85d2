"""A study's figure for a paper: for each game, learning curves beside final results."""

import os
import string
from collections.abc import Iterator, Mapping, Sequence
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
from omaha_experiments.report.charts import GRID, INK, MOST_BANDS, RULE, draw_lines, dress
from omaha_experiments.report.lettering import Lettering
from omaha_experiments.report.lines import Line, arm_curves, pen
from omaha_experiments.report.saving import FORMATS, figure_bytes
from omaha_experiments.studies import views

_WIDTH, _SIZE = 7.0, 8  # inches across a two-column page, and points
_TEXT_LINE = 0.135  # inches
_MOST_ARMS, _MOST_GAMES = 40, 8
_LEAST_HEIGHTS = (1, 2, 1.25)  # inches, by the number of curves' panels


def _title(axes: Axes, text: str, shown: int, of: int) -> None:
    axes.set_title(text + (f", first {shown} of {of}" if shown < of else ""), loc="left", size=_SIZE + 1, color=INK)


def _key(figure: Figure, curves: Sequence[Line], lettering: Lettering) -> float:
    """Returns its height."""
    labels = [lettering.label(line.name) for line in curves]
    columns = 5 if max(map(len, labels)) <= 14 else 2
    handles = [Line2D([], [], color=line.pen.colour, linestyle=(0, line.pen.dashes)) for line in curves]
    # The names go in afterwards, or one that starts with an underscore would be left out.
    key = figure.legend(
        handles, ["arm"] * len(labels), loc="outside lower center", ncols=columns, frameon=False, handlelength=3.5
    )
    for text, label in zip(key.get_texts(), labels, strict=True):
        text.set(text=label, fontsize=_SIZE, color=INK, **lettering.properties)
    return -(-len(labels) // columns) * (_TEXT_LINE * max(label.count("\n") + 1 for label in labels) + 0.07)


def _results(
    axes: Axes, shown: Sequence[Mapping[str, Any]], name: str, names: list[str], lettering: Lettering
) -> float:
    """Returns the height that the rows need."""
    for row, arm in enumerate(shown):
        figure, colour = arm["figures"].get(name), pen(names.index(arm["arm"])).colour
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


def _curves(panels: Sequence[Axes], results: Mapping[str, Any], names: list[str], letters: Iterator[str]) -> list[Line]:
    """A panel for each axis. Returns the lines that are drawn."""
    attacked, drawn = any(arm.get(EXPLOITABILITY) for arm in results["arms"]), list[Line]()
    for axes, axis in zip(panels, [*views.axes(results), *[""] * len(panels)], strict=False):
        every = arm_curves(results, EXPLOITABILITY if attacked else "curve", axis, names) if axis else []
        axes.set_visible(bool(every))
        if every:
            draw_lines(axes, drawn := every[:MOST_BANDS], 1.3, logarithmic=attacked)
            axes.set_xlabel(views.AXIS_NAMES[axis])
            axes.locator_params(axis="x", nbins=4)
            what = "By time" if axis == "seconds" else "Exploitability" if attacked else "Learning"
            _title(axes, f"({next(letters)}) {what}", len(drawn), len(every))
    if drawn:
        panels[0].set_ylabel("bb/100 lost to the attack" if attacked else "bb/100 in evaluation")
    return drawn


def study_figure(results: Mapping[str, Any]) -> Figure:
    games, names = views.by_game(results)[:_MOST_GAMES], views.names(results)
    lettering = Lettering([*names, *views.figure_names(results), *(game for game, _ in games)])
    has_curves = any(arm.get("curve") or arm.get(EXPLOITABILITY) for arm in results["arms"])
    columns = max(len(views.axes(own)) for _, own in games) * has_curves
    figure, letters = Figure(layout=ConstrainedLayoutEngine(wspace=0.06, hspace=0.06)), iter(string.ascii_lowercase)
    rows = figure.subplots(len(games), columns + 1, squeeze=False, width_ratios=[3] * columns + [2])
    drawn, heights = dict[str, Line](), []
    for (game, own), panels in zip(games, rows, strict=True):
        for axes in panels:
            dress(axes, _SIZE)
        drawn |= {line.name: line for line in _curves(panels[:-1], own, names, letters)}
        name, ranked = views.main_figure(own), views.ranked(own)
        heights.append(max(_results(panels[-1], ranked[:_MOST_ARMS], name, names, lettering), _LEAST_HEIGHTS[columns]))
        _title(panels[-1], f"({next(letters)}) Result" if columns else "Result", _MOST_ARMS, len(ranked))
        unit = views.unit(results, name)
        across = unit if name == views.RESULT else f"{lettering.label(name)}\n({unit})"
        panels[-1].set_xlabel(across, **lettering.properties)
        if game:
            place = {"xycoords": "axes fraction", "xytext": (0, 20), "textcoords": "offset points"}
            label = lettering.label(game).replace("\n", " ")
            first = next(axes for axes in panels if axes.get_visible())
            first.annotate(label, (0, 1), size=_SIZE + 2, color=INK, **place, **lettering.properties).set_in_layout(
                False
            )
            first.annotate(" ", (0, 1), size=_SIZE + 2, **place)  # makes room above, without pushing the panels apart
    if (total := len(views.by_game(results))) > len(games):
        figure.suptitle(f"The first {len(games)} of {total} games", size=_SIZE, color=INK)
    key_height = _key(figure, list(drawn.values()), lettering) if drawn else 0.0
    figure.set_size_inches(_WIDTH, len(games) * (max(heights) + 0.8 + 0.2 * (len(games) > 1)) + key_height)
    return figure


def write_figure(path: Path, figure: Figure) -> None:
    form = path.suffix.lower().removeprefix(".")
    if form not in FORMATS:
        raise ValueError(f"A figure's name must end in .pdf, .png or .svg, and {path.name!r} does not.")
    if form == "pdf":
        # Letters as outlines: publishers refuse matplotlib's Type 3 fonts, and only a global setting changes those.
        for text in figure.findobj(Text):
            text.set_path_effects([Normal()])
    write_whole(path, figure_bytes(figure, form))


def write_study_figure(path: str | os.PathLike[str], results: Mapping[str, Any]) -> None:
    """Write a .pdf, .png or .svg. Bands and bars are 95% intervals across seeds, and each tick is one seed."""
    if "arms" not in results:
        raise ValueError("These are not the results of a study: they have no arms.")
    write_figure(Path(path), study_figure(results))

"""One decision of a solved river, as a grid of high strength by low strength."""

import textwrap

from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from omaha_env import CALL, FOLD
from omaha_env.analysis import HIGH_CLASSES, LOW_CLASSES, RiverDecision
from omaha_experiments.report.charts import INK
from omaha_experiments.report.saving import figure_bytes

_CELL, _SIZE = (1.3, 0.55), 8  # inches, and points
_PASSIVE = {FOLD: "#b8c4d0", CALL: "#5aa981"}


def river_picture(decision: RiverDecision, title: str, form: str) -> bytes:
    """Each cell has a bar of its moves, and under it its share of the range and its value."""
    cells, raises = decision.by_class(), [move for move in decision.moves if move > 0]
    highs = [name for name in HIGH_CLASSES if any(cell["high"] == name for cell in cells)]
    lows = [name for name in LOW_CLASSES if any(cell["low"] == name for cell in cells)]
    colours = [
        _PASSIVE.get(move) or colormaps["OrRd"](0.3 + 0.65 * (raises.index(move) + 1) / len(raises))
        for move in decision.moves
    ]
    width = 1.3 + _CELL[0] * max(len(lows), 3)
    figure = Figure((width, 1.3 + _CELL[1] * max(len(highs), 1)), layout="constrained")
    axes = figure.subplots()
    for cell in cells:
        left, top = lows.index(cell["low"]) + 0.04, highs.index(cell["high"])
        caption = f"{cell['share']:.1%}, worth {cell['value']:z,.1f}"
        axes.text(left, top + 0.76, caption, size=_SIZE - 1, color=INK, va="center")
        for probability, colour in zip(cell["probabilities"], colours, strict=True):
            axes.add_patch(Rectangle((left, top + 0.1), 0.92 * probability, 0.48, color=colour, linewidth=0))
            left += 0.92 * probability
    axes.set(xlim=(0, max(len(lows), 1)), ylim=(max(len(highs), 1), 0))
    axes.set_xticks([place + 0.5 for place in range(len(lows))], lows)
    axes.set_yticks([place + 0.34 for place in range(len(highs))], highs)
    axes.tick_params(length=0, labelsize=_SIZE, labelcolor=INK, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    figure.suptitle(textwrap.fill(title, int(14 * width)), size=_SIZE + 1, color=INK)
    key = [Patch(color=colour, label=name) for colour, name in zip(colours, decision.names, strict=True)]
    figure.legend(
        handles=key, loc="outside lower center", ncols=min(len(key), int(width / 1.2)), frameon=False, fontsize=_SIZE
    )
    return figure_bytes(figure, form)

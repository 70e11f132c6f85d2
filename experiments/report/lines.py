"""Results and metrics as lines to draw."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from omaha_experiments.attacks.in_training import EXPLOITABILITY, MARGIN
from omaha_experiments.studies import views

Rows = Sequence[Mapping[str, float]]
MOST_POINTS = 400
_LARGEST = 1e100  # beyond it a value has diverged, and would overflow an axis
_BOOKKEEPING = ("decisions", "played", "seconds", "hands", EXPLOITABILITY, MARGIN)
# Okabe and Ito's colours, less the yellow that is lost on white. Their number is prime to that of the dashes.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222")
_DASHES = ((), (4, 1.5), (1, 1.3), (5, 1.3, 1, 1.3), (9, 2), (4, 1.2, 1, 1.2, 1, 1.2))
MOST_LINES = len(_COLOURS) * len(_DASHES)


class Pen(NamedTuple):
    colour: str
    dashes: tuple[float, ...]  # in line widths


def pen(index: int) -> Pen:
    """Neighbours differ in both colour and dashes, so that they can be told apart in grey too."""
    return Pen(_COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)])


class Line(NamedTuple):
    """NaN leaves a gap, in the line or in its band."""

    name: str
    pen: Pen
    x: np.ndarray
    y: np.ndarray
    margin: np.ndarray

    @property
    def gaps(self) -> int:
        return int(np.isnan(self.y).sum())

    @property
    def last(self) -> float | None:
        known = self.y[~np.isnan(self.y)]
        return float(known[-1]) if len(known) else None


def _line(name: str, index: int, points: Sequence[tuple[float, float, float]]) -> Line:
    """From points of x, y and margin."""
    table = np.array(points, float).reshape(-1, 3)
    table[~(np.abs(table) < _LARGEST)] = np.nan
    return Line(name, pen(index), *table.T)


def thinned(line: Line) -> Line:
    """At most `MOST_POINTS`, each a point that was measured. The ends, the peaks and the dips stay."""
    if len(line.y) <= MOST_POINTS:
        return line
    kept = {0, len(line.y) - 1}
    for part in np.array_split(np.arange(len(line.y)), MOST_POINTS // 2 - 1):
        known = part[~np.isnan(line.y[part])]
        kept.update(known[[line.y[known].argmin(), line.y[known].argmax()]] if len(known) else part[:1])
    rows = sorted(kept)
    return line._replace(x=line.x[rows], y=line.y[rows], margin=line.margin[rows])


def winnings(curves: Mapping[str, Mapping[str, Sequence[float]]]) -> list[Line]:
    return [
        _line(name, index, [(hands, won, np.nan) for hands, won in zip(curve["hands"], curve["bb"], strict=True)])
        for index, (name, curve) in enumerate(curves.items())
    ]


def _columns(metrics: Rows) -> list[str]:
    return list(dict.fromkeys(name for row in metrics for name in row))


def evaluations(metrics: Rows) -> list[Line]:
    lines = []
    for index, column in enumerate(name for name in _columns(metrics) if name.startswith("vs/")):
        label = column.removeprefix("vs/")
        rows = (row for row in metrics if column in row)
        points = [(row["decisions"], row[column], row.get(f"margin/{label}", np.nan)) for row in rows]
        lines.append(_line(label, index, points))
    return lines


def exploitability(metrics: Rows) -> list[Line]:
    rows = [row for row in metrics if EXPLOITABILITY in row]
    points = [(row["decisions"], row[EXPLOITABILITY], row.get(MARGIN, np.nan)) for row in rows]
    return [_line(EXPLOITABILITY, 0, points)] if points else []


def attacker(attack: Mapping[str, Any]) -> list[Line]:
    points = [(at["decisions"], at["bb_per_100"], at["ci95"][1] - at["bb_per_100"]) for at in attack["curve"]]
    return [_line(attack["method"], 0, points)]


def training(metrics: Rows) -> list[Line]:
    return [
        _line(name, 0, [(row["decisions"], row[name], np.nan) for row in metrics if name in row])
        for name in _columns(metrics)
        if name not in _BOOKKEEPING and not name.startswith(("vs/", "margin/"))
    ]


def arm_curves(results: Mapping[str, Any], key: str, axis: str, names: Sequence[str]) -> list[Line]:
    """Best first. An arm's place among `names` gives its pen."""

    def point(at: Mapping[str, Any]) -> tuple[float, float, float]:
        return at[axis], at["mean"], at["ci95"][1] - at["mean"] if at["ci95"] else np.nan

    arms = (arm for arm in views.ranked(results) if arm.get(key))
    return [_line(arm["arm"], names.index(arm["arm"]), [*map(point, arm[key])]) for arm in arms]

"""What the page's tables need worked out: bars, heat and columns."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

Row = Mapping[str, Any]
_PALEST, _DEEPEST = 0.14, 0.7  # black text stays readable on the deepest
_TOO_WIDE_FOR_TENTHS = 20


class Scale(NamedTuple):
    """The axis that a column of drawn intervals shares."""

    low: float
    high: float

    def at(self, value: float) -> str:
        """How far along a value lies, for CSS."""
        return f"{100 * (value - self.low) / (self.high - self.low):.2f}%"


def scale(groups: Iterable[Iterable[float]]) -> Scale:
    """One that holds all the values, and zero."""
    values = [0.0, *(value for group in groups for value in group)]
    room = 0.03 * (max(values) - min(values)) or 1
    return Scale(min(values) - room, max(values) + room)


class Cell(NamedTuple):
    value: float
    ci95: Sequence[float]
    verdict: str  # ahead, behind or undecided
    heat: float


class HeatMap(NamedTuple):
    columns: list[str]
    rows: dict[str, list[Cell | None]]
    digits: int


def _heat_map(columns: list[str], agents: list[str], rates: Mapping[tuple[str, str], Row]) -> HeatMap:
    values = {key: rate["roi"] if "roi" in rate else rate["bb_per_100"] for key, rate in rates.items()}
    largest = max(map(abs, values.values()), default=0) or 1

    def cell(key: tuple[str, str]) -> Cell | None:
        if key not in rates:
            return None
        low, high = rates[key]["ci95"]
        verdict = "ahead" if low > 0 else "behind" if high < 0 else "undecided"
        # The root keeps one hopeless agent from washing out the rest.
        heat = _PALEST + (_DEEPEST - _PALEST) * (abs(values[key]) / largest) ** 0.5
        return Cell(values[key], (low, high), verdict, round(heat, 2))

    rows = {agent: [cell((agent, column)) for column in columns] for agent in agents}
    widths = [rate["ci95"][1] - rate["ci95"][0] for rate in rates.values()]
    return HeatMap(columns, rows, 0 if median(widths or [0]) >= _TOO_WIDE_FOR_TENTHS else 1)


def cross_table(results: Row) -> HeatMap:
    rates = {(cell["agent"], cell["opponent"]): cell for cell in results["cross_table"]}
    agents = list(dict.fromkeys(agent for agent, _ in rates))
    opponents = list(dict.fromkeys(other for _, other in rates)) if results["kind"] == "field" else agents
    return _heat_map(opponents, agents, rates)


def positions(standings: Sequence[Row]) -> HeatMap:
    own = {row["agent"]: row["style"]["by_position"] for row in standings}
    # In freezeouts an agent may have missed a position, so the fullest list gives the order.
    names = dict.fromkeys(name for rates in sorted(own.values(), key=len, reverse=True) for name in rates)
    rates = {(agent, name): rate for agent, rates in own.items() for name, rate in rates.items()}
    return _heat_map(list(names), list(own), rates)

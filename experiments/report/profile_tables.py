"""A profile's data in the shapes that its page and the terminal show."""

from collections.abc import Mapping, Sequence
from typing import Any

from omaha_env.analysis import LOW_CLASSES, SUITEDNESS
from omaha_experiments.profiles.charts import SIZES
from omaha_experiments.profiles.statistics import STATISTICS

__all__ = ["FEW", "STATISTICS", "figure", "grid", "opponents", "sizes_used"]

FEW = 10  # decisions, below which a cell is faint


def figure(name: str, found: Mapping[str, Any]) -> tuple[str, str]:
    """A statistic and its margin, which near 0 or 100% is that of the wider side."""
    if found["value"] is None:
        return "", ""
    margin = max(abs(bound - found["value"]) for bound in found["ci95"])
    if name.endswith("bb_per_100"):
        return f"{found['value']:+z,.0f}", f"±{margin:,.0f}"
    return f"{found['value']:.1%}", f"±{100 * margin:.1f}"


def grid(cells: Sequence[Mapping[str, Any]]) -> tuple[list[str], dict[str, list[Mapping[str, Any] | None]]]:
    """The columns, and each row's cells."""
    found = {(cell["row"], cell["column"]): cell for cell in cells}
    columns = [name for name in (*SUITEDNESS, *LOW_CLASSES) if any(column == name for _, column in found)]
    return columns, {row: [found.get((row, column)) for column in columns] for row, _ in found}


def opponents(profile: Mapping[str, Any]) -> str:
    return f"{profile['hands']:,} hands against {profile['against'] or 'itself'}"


def sizes_used(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    return [size for size in SIZES if any(row["shares"][size] for row in rows)]

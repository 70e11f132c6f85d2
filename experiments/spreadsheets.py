"""CSV files in which text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from omaha_env.plumbing import printable


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text  # a spreadsheet would run it


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], header: bool = True) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if header:
        writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def standings_csv(standings: list[dict[str, Any]]) -> str:
    columns = ["agent", "bb_per_100", "ci95_low", "ci95_high", "hands"]
    columns += ["roi", "mean_place", "freezeouts"] if standings and "roi" in standings[0] else []
    return csv_text(columns, (row | {"ci95_low": row["ci95"][0], "ci95_high": row["ci95"][1]} for row in standings))


def read_metrics(folder: Path) -> list[dict[str, float]]:
    """The rows of a run's `metrics.csv`, without their empty cells."""
    if not (folder / "metrics.csv").exists():
        return []
    lines = (folder / "metrics.csv").read_text("utf-8-sig").splitlines(keepends=True)
    whole = (line for line in lines if line.endswith("\n"))  # a kill may have cut the last one short
    return [{name: float(cell) for name, cell in row.items() if cell} for row in csv.DictReader(whole)]

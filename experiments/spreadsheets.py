"""CSV files in which text stays text."""

import contextlib
import csv
import io
import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from omaha_env.plumbing import printable, write_whole

METRICS = "metrics.csv"
_log = logging.getLogger(__name__)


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


def _stand_in(path: Path) -> Path:
    return path.with_suffix(".new.csv")


def write_csv(path: Path, text: str) -> bool:
    """Windows lets nothing change a file that a spreadsheet has open. Then it writes beside it, and gives False."""
    try:
        write_whole(path, text)
    except PermissionError:
        is_news = not _stand_in(path).exists()
        with contextlib.suppress(*[PermissionError] * (not is_news)):  # that one may be open too
            write_whole(_stand_in(path), text)
        if is_news:
            _log.warning("%s is open in another program, so until it is closed see %s.", path, _stand_in(path).name)
        return False
    with contextlib.suppress(PermissionError):
        _stand_in(path).unlink(missing_ok=True)
    return True


def standings_csv(standings: list[dict[str, Any]]) -> str:
    columns = ["agent", "bb_per_100", "ci95_low", "ci95_high", "hands"]
    columns += ["roi", "mean_place", "freezeouts"] if standings and "roi" in standings[0] else []
    return csv_text(columns, (row | {"ci95_low": row["ci95"][0], "ci95_high": row["ci95"][1]} for row in standings))


def read_metrics(folder: Path) -> list[dict[str, float]]:
    """The rows of a run's `metrics.csv`, without their empty cells."""
    if not (paths := [path for path in (folder / METRICS, _stand_in(folder / METRICS)) if path.exists()]):
        return []
    lines = (
        max(paths, key=lambda path: (path.stat().st_mtime_ns, path.name))
        .read_text("utf-8-sig")
        .splitlines(keepends=True)
    )
    whole = (line for line in lines if line.endswith("\n"))  # a kill may have cut the last one short
    return [{name: float(cell) for name, cell in row.items() if cell} for row in csv.DictReader(whole)]

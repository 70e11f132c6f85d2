"""The files in which a study, or a comparison of runs, is shown."""

from pathlib import Path
from typing import Any

from omaha_env.plumbing import write_whole
from omaha_experiments.spreadsheets import csv_text, write_csv
from omaha_experiments.studies.records import AXES, RUNS, Record, write_records
from omaha_experiments.studies.views import as_text, by_game, grid

OUTPUTS = ("report.html", "figure.pdf", "heat-map.pdf", "table.tex", "summary.csv", "runs.csv", "curves.csv", RUNS)


def _table(rows: list[dict[str, Any]], *order: list[str]) -> str:
    """The columns of `order` that any row has come first."""
    present = dict.fromkeys(column for row in rows for column in row)
    return csv_text(
        list(dict.fromkeys([*(name for part in order for name in part if name in present), *present])), rows
    )


def _where(game: str | None, arm: str) -> dict[str, Any]:
    return ({"game": game} if game else {}) | {"arm": arm}


def _summary(results: dict[str, Any]) -> str:
    rows = []
    for arm in results["arms"]:
        where = _where(arm.get("game"), arm["arm"])
        failed = sum("agent" not in failure and failure | where == failure for failure in results["failures"])
        for name, figure in (arm["figures"] or {"result": {}}).items():
            low, high = figure.get("ci95") or (None, None)
            row = where | {"figure": name, "mean": figure.get("mean"), "ci95_low": low, "ci95_high": high}
            rows.append(row | {"seeds": arm["seeds"], "failed": failed})
    return _table(rows)


def _counts(row: dict[str, float]) -> dict[str, float]:
    return {name: int(value) if name in AXES[:2] else value for name, value in row.items()}


def _runs(records: list[Record], results: dict[str, Any]) -> str:
    figures = {(arm.get("game", ""), arm["arm"]): arm["figures"] for arm in results["arms"]}
    rows = []
    for record in records:
        seed, last = str(record.seed), _counts(record.metrics[-1]) if record.metrics else {}
        own = {name: figure["by_seed"].get(seed) for name, figure in figures[record.game, record.arm].items()}
        spent = {axis: last[axis] for axis in AXES if axis in last}
        settings = {key: as_text(v) if isinstance(v, list | dict) else v for key, v in record.settings.items()}
        rows.append(
            _where(record.game, record.arm) | {"seed": record.seed, "error": record.error} | own | spent | settings
        )
    return _table(rows, ["game", "arm", "seed"], [name for own in figures.values() for name in own], [*AXES, "error"])


def _curves(records: list[Record]) -> str:
    rows = [_where(own.game, own.arm) | {"seed": own.seed} | _counts(row) for own in records for row in own.metrics]
    return _table(rows, ["game", "arm", "seed", *AXES])


def write_outputs(folder: Path, records: list[Record], results: dict[str, Any], title: str) -> None:
    from omaha_experiments.report import write_report, write_study_figure  # matplotlib is slow to import
    from omaha_experiments.report.heat_map import write_heat_map
    from omaha_experiments.report.latex import latex_table

    write_records(folder / RUNS, records)
    write_csv(folder / "summary.csv", _summary(results))
    write_csv(folder / "runs.csv", _runs(records, results))
    write_csv(folder / "curves.csv", _curves(records))
    write_whole(folder / "table.tex", latex_table(results))
    write_study_figure(folder / "figure.pdf", results)
    if any(grid(own) for _, own in by_game(results)):
        write_heat_map(folder / "heat-map.pdf", results)
    else:
        (folder / "heat-map.pdf").unlink(missing_ok=True)
    write_report(folder / "report.html", results, title=title)


def without_times(results: dict[str, Any]) -> dict[str, Any]:
    """As results.json holds them, so that the same seed gives the same file. The times are in the other files."""

    def timeless(arm: dict[str, Any]) -> dict[str, Any]:
        curves = {key: arm[key] for key in ("curve", "exploitability")}
        return arm | {
            key: [{k: v for k, v in at.items() if k != "seconds"} for at in own] for key, own in curves.items()
        }

    return results | {"arms": [*map(timeless, results["arms"])]}

"""What a comparison needs to know of one run, and `runs.json`, which holds that for many."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from omaha_env.plumbing import write_whole
from omaha_experiments.attacks.in_training import EXPLOITABILITY
from omaha_experiments.config.schema import Config
from omaha_experiments.run_folder import FORMAT, RESULTS, read_json
from omaha_experiments.spreadsheets import read_metrics

RUNS = "runs.json"
AXES = ("decisions", "played", "seconds")
_SECTIONS = ("rules", "train", "train.evaluation", "tournament", "exploit")
_KEPT = ("agent", "opponent", "method", "bb_per_100", "roi", "error")


class Record(NamedTuple):
    game: str  # empty in a study without `games`
    arm: str
    seed: int
    varied: dict[str, Any]  # the arm's own settings
    settings: dict[str, Any]  # all of them, by their full keys
    results: dict[str, Any]  # the main figures of results.json
    metrics: list[dict[str, float]]  # the rows with an evaluation, and the last
    error: str | None


def _flat(data: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in data.items():
        flat |= _flat(value, f"{prefix}{name}.") if prefix + name in _SECTIONS else {prefix + name: value}
    return flat


def _main_figures(results: dict[str, Any]) -> dict[str, Any]:
    def short(row: dict[str, Any]) -> dict[str, Any]:
        return {key: row[key] for key in _KEPT if key in row}

    lists = {
        key: [*map(short, results[key])]
        for key in ("standings", "cross_table", "attacks", "failures")
        if key in results
    }
    bound = {"bound": short(results["bound"])} if "bound" in results else {}
    return {key: results[key] for key in ("kind", "train") if key in results} | lists | bound


def _is_measured(name: str) -> bool:
    return name == EXPLOITABILITY or name.startswith("vs/")


def record_of(folder: Path, config: Config, game: str, arm: str, varied: dict[str, Any], error: str | None) -> Record:
    rows = read_metrics(folder)
    metrics = [
        {name: value for name, value in row.items() if name in AXES or _is_measured(name)}
        for row in rows
        if row is rows[-1] or any(map(_is_measured, row))
    ]
    settings = {key: value for key, value in _flat(config.to_data()).items() if "." in key}
    return Record(game, arm, config.seed, varied, settings, _main_figures(read_json(folder / RESULTS)), metrics, error)


def write_records(path: Path, records: list[Record]) -> None:
    """A line for each run."""
    lines = ",\n".join(json.dumps(record._asdict()) for record in records)
    write_whole(path, f'{{"format": {FORMAT}, "runs": [\n{lines}\n]}}\n')


def read_records(path: Path) -> list[Record]:
    try:
        return TypeAdapter(Annotated[list[Record], Field(min_length=1)]).validate_python(read_json(path)["runs"])
    except (KeyError, ValidationError):
        raise ValueError(f"{path} is damaged, or is not a study's {RUNS}.") from None

"""Draws a study again, or compares runs and studies from anywhere. It trains nothing, and runs no code of theirs."""

import os
from collections import defaultdict
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import Any

from omaha_env import Rules
from omaha_env.plumbing import PARTIAL
from omaha_experiments.config.schema import Config
from omaha_experiments.entrants import describe, label_of
from omaha_experiments.run_folder import FORMAT, RESULTS, VERSIONS, read_json, started_with
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.stages import head_of, is_finished
from omaha_experiments.studies.arms import combinations
from omaha_experiments.studies.layout import known_places
from omaha_experiments.studies.outputs import OUTPUTS, write_outputs
from omaha_experiments.studies.records import RUNS, Record, read_records, record_of
from omaha_experiments.studies.summary import summarise
from omaha_experiments.studies.views import as_text

Source = str | os.PathLike[str]
BENCHMARK = "benchmark"
DEFAULT_OUT = Path("runs", "comparison")
_UNFINISHED = "It is not finished."
_YARDSTICKS = ("tournament.field", "tournament.agents", "train.evaluation.opponents", "train.evaluation.attack")


def _run(folder: Path, game: str, arm: str, varied: dict[str, Any]) -> list[Record]:
    if (config := started_with(folder)) is None:
        return []
    results = read_json(folder / RESULTS)
    error = None if is_finished(config, results) or results.get("failures") else _UNFINISHED
    return [record_of(folder, config, game, arm, varied, error)]


def _study(folder: Path, config: Config | None) -> list[Record]:
    """As it was when it last ended, or else as far as it has got."""
    if (folder / RUNS).exists() or config is None or config.study is None:
        return read_records(folder / RUNS)
    places = {(place.game, place.arm): folder / "arms" / place.folder for place in known_places(folder)}
    return [
        record
        for game in config.study.games or [""]
        for arm, varied in combinations(config.study, config.seed)
        for seed in range(config.seed, config.seed + config.study.seeds)
        if (game, arm) in places
        for record in _run(places[game, arm] / f"seed-{seed}", game, arm, varied)
    ]


def _read(source: Source) -> list[Record]:
    """A run by itself has no arm yet."""
    if isinstance(source, str) and source.strip().lower() == BENCHMARK:
        return read_records(Path(str(resources.files("omaha_experiments.studies") / f"{BENCHMARK}.json")))
    if (path := Path(source).expanduser()).is_file():
        return read_records(path)
    config = started_with(path)
    if config is None and not (path / RUNS).exists():
        raise ValueError(f"{path} is not the folder of a run or a study, nor a {RUNS}, nor `{BENCHMARK}`.")
    if not (records := _run(path, "", "", {}) if config and not config.study else _study(path, config)):
        raise ValueError(f"The study in {path} has no runs yet.")
    return records


def _rules(record: Record) -> Rules:
    return Rules().replace(**{key[6:]: value for key, value in record.settings.items() if key.startswith("rules.")})


def _unused(name: str, taken: Iterable[str]) -> str:
    used = set(taken)
    return next(
        new for copy in range(1, len(used) + 2) if (new := name if copy == 1 else f"{name} ({copy})") not in used
    )


def _games(records: list[Record]) -> dict[Rules, str]:
    """A name for each game: the one that a study gave it, or else its description. A lone game needs none."""
    games: dict[Rules, str] = {}
    for record in sorted(records, key=lambda record: not record.game):
        if (rules := _rules(record)) not in games:
            games[rules] = _unused(record.game or describe(rules), games.values())
    return games if len(games) > 1 else dict.fromkeys(games, "")


def _merged(labelled: list[tuple[str, str | None, list[Record]]], warnings: list[str]) -> list[Record]:
    """Runs with the same settings are seeds of one arm, which has the first name that they came with."""
    games = _games([record for *_, records in labelled for record in records])
    names: dict[str, dict[str, str]] = defaultdict(dict)  # by game and settings
    merged: dict[tuple[str, str, int], Record] = {}
    for source, label, records in labelled:
        for record in records:
            game, settings = games[_rules(record)], as_text([label, sorted(record.settings.items())])
            if settings not in names[game]:
                own = ": ".join(filter(None, [label, record.arm])) or source
                own = f"{source}: {own}" if own in names[game].values() and record.arm else own
                names[game][settings] = _unused(own, names[game].values())
            key = game, names[game][settings], record.seed
            if key in merged:
                warnings.append(f"{source} repeats seed {record.seed} of {key[1]}, which is counted once.")
            if key not in merged or merged[key].error:
                merged[key] = record._replace(game=game, arm=key[1])
    return [
        own for game in names for own in _with_differences([r for r in merged.values() if r.game == game], warnings)
    ]


def _with_differences(records: list[Record], warnings: list[str]) -> list[Record]:
    """Of one game. A run by itself is shown with the settings in which the runs differ."""
    keys = dict.fromkeys(key for record in records for key in record.settings)
    values = {key: {as_text(record.settings[key]) for record in records if key in record.settings} for key in keys}
    differing = [key for key in keys if len(values[key]) > 1]
    if unlike := [key for key in differing if key in _YARDSTICKS or key.startswith("exploit.")]:
        where = f" in {records[0].game}" if records[0].game else ""
        warnings.append(f"The runs{where} were not all measured alike: they differ in {', '.join(unlike)}.")
    return [
        record._replace(
            varied=record.varied or {key: record.settings[key] for key in differing if key in record.settings}
        )
        for record in records
    ]


def _check_out(folder: Path, source: Path | None) -> None:
    is_own = source is not None and folder.resolve() == source.resolve()
    ours = (folder / "report.html").exists() and all(
        path.name in OUTPUTS or path.suffix == PARTIAL for path in folder.iterdir()
    )
    if folder.exists() and not (is_own or ours) and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} holds something else than an earlier comparison. Choose another folder with --out.")


def compare(sources: Source | Iterable[Source], out: Source | None = None) -> dict[str, Any]:
    """Write a study's report, figures and tables for run folders, study folders, `runs.json` files and "benchmark".

    Each may be `label=SOURCE`. One folder alone is drawn again where it is; otherwise `out` is `runs/comparison`.
    Returns what a study does, with the `folder`.
    """
    entries = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not entries:
        raise ValueError("Name at least one folder.")
    labelled = []
    for label, source in map(label_of, entries):
        name = Path(source).resolve().name if not str(source).endswith(RUNS) else Path(source).resolve().parent.name
        labelled.append((name, None if label == os.fspath(source) else label, _read(source)))
    name, first_label, records = labelled[0]
    is_lone = len(entries) == 1 and first_label is None
    home = Path(entries[0]).expanduser() if is_lone and str(entries[0]).strip().lower() != BENCHMARK else None
    home = home if home and (home / VERSIONS).exists() else None
    folder, config = (home or DEFAULT_OUT) if out is None else Path(out).expanduser(), home and started_with(home)
    _check_out(folder, home)
    if home and config and not config.study and folder.resolve() == home.resolve():
        from omaha_experiments.report import write_report  # matplotlib is slow to import

        results = read_json(home / RESULTS) or head_of(config)
        write_report(home / "report.html", results, read_metrics(home), title=name)
        return results | {"folder": str(folder)}

    warnings: list[str] = []
    records = records if is_lone and records[0].arm else _merged(labelled, warnings)
    games = list(dict.fromkeys(record.game for record in records))
    head: dict[str, Any] = {"format": FORMAT, "game": ", ".join(games) or describe(_rules(records[0]))}
    results = head | summarise(records)
    results["warnings"] = [*results["warnings"], *warnings]
    folder.mkdir(parents=True, exist_ok=True)
    was_ended = (folder / RUNS).exists() or not (folder / VERSIONS).exists()
    write_outputs(folder, records, results, name if is_lone else "Comparison")
    if not was_ended:  # so that its next report reads the runs again
        (folder / RUNS).unlink()
    return results | {"folder": str(folder)}

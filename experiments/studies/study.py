"""Runs a study from start to finish, or what an extension adds to one."""

import contextlib
import itertools
import logging
import shutil
from pathlib import Path
from typing import Any

from omaha_experiments import resuming
from omaha_experiments.config.draft import Draft
from omaha_experiments.config.schema import Config
from omaha_experiments.progress import progress_bar
from omaha_experiments.run_folder import (
    BUDGETS,
    CONFIG,
    RESULTS,
    change_config,
    claim,
    differences,
    read_json,
    started_with,
    write_json,
)
from omaha_experiments.stages import changed_entrants, head_of, is_finished
from omaha_experiments.studies.arms import BASE_ARM, spread
from omaha_experiments.studies.launching import Run, carry_out
from omaha_experiments.studies.layout import find_places, known_places, note_places, runs_of
from omaha_experiments.studies.outputs import OUTPUTS, without_times, write_outputs
from omaha_experiments.studies.records import record_of
from omaha_experiments.studies.summary import summarise

_log = logging.getLogger(__name__)


def _is_done(run: Run) -> bool:
    results = read_json(run.folder / RESULTS)
    is_whole = is_finished(run.config, results) and (run.folder / "report.html").exists()
    return is_whole and not changed_entrants(run.config, results)


def _check_growth(started: Config, config: Config) -> None:
    changed = differences(started.to_data(), config.to_data())
    if fixed := [key for key in changed if not key.startswith(("study.", *BUDGETS))]:
        raise ValueError(
            f"--extend adds seeds, arms or budget to a study. With another {', '.join(fixed)}, its new runs could not "
            "be compared with the old: add an arm that sets that, or begin a new study."
        )


def _with_base_arm(draft: Draft, started: Config) -> Draft:
    """An override that adds the first named arm must not push out the runs that had no name."""
    study, is_added = draft.validate().study, any(key.startswith("study.arms.") for key in draft.sources())
    had_base = started.study is not None and (not started.study.arms or BASE_ARM in started.study.arms)
    if study is None or not (is_added and had_base) or {} in study.arms.values():
        return draft
    return draft.update({"study.arms": {BASE_ARM: {}} | study.arms}, draft.where("study", "arms"), Path())


def _keep_outputs(folder: Path) -> None:
    if (folder / RESULTS).exists():
        earlier = next(path for number in itertools.count(1) if not (path := folder / "earlier" / str(number)).exists())
        earlier.mkdir(parents=True)
        shutil.copy(folder / CONFIG, earlier)
        for name in (name for name in (*OUTPUTS, RESULTS) if (folder / name).exists()):
            shutil.copy(folder / name, earlier)
            with contextlib.suppress(PermissionError):  # open in a spreadsheet
                (folder / name).unlink()


def _has_other_budget(run: Run) -> bool:
    return (started := started_with(run.folder)) is not None and started.to_data() != run.config.to_data()


def _finish_runs(runs: list[Run], workers: int | None, scheduler: str | None, progress: bool) -> dict[Path, str | None]:
    """Returns why any failed."""
    to_do, errors = [run for run in runs if not _is_done(run)], dict[Path, str | None]()
    with progress_bar("Study", progress) as update:

        def on_end(run: Run, error: str | None) -> None:
            errors[run.folder] = error
            done = len(runs) - len(to_do) + len(errors)
            update(done / len(runs), f"{done} of {len(runs)} runs")

        carry_out(to_do, workers, scheduler, on_end)
    return errors


def run_study(
    draft: Draft,
    folder: Path,
    workers: int | None,
    scheduler: str | None,
    progress: bool,
    origin: dict[str, Any],
    extend: bool = False,
) -> dict[str, Any]:
    started = (started_with(folder) if extend else None) or draft.validate()
    draft = _with_base_arm(draft, started) if extend else draft
    config = draft.validate()
    assert config.study is not None
    _check_growth(started, config)
    arms = spread(draft, here=scheduler is None)
    with claim(folder, started, origin, draft.to_data()):
        places = find_places(folder, config, arms)
        runs = [runs_of(folder, place, arm, config.study.seeds) for place, arm in zip(places, arms, strict=True)]
        every_run = [run for same_seed in zip(*runs, strict=True) for run in same_seed]
        longer = [run for run in every_run if _has_other_budget(run)]
        for run in longer:  # before anything changes
            resuming.check_extension(run.folder, run.config)
        note_places(folder, places)
        if started.to_data() != config.to_data():
            _keep_outputs(folder)
            change_config(folder, config, draft.to_data())
            if left := [place.arm for place in known_places(folder) if place not in places]:
                _log.warning("These arms are no longer in the study, but keep their folders: %s.", ", ".join(left))
        for run in longer:
            resuming.extend(run.folder, run.config)

        errors = _finish_runs(every_run, workers, scheduler, progress)
        records = [
            record_of(run.folder, run.config, arm.game, arm.name, arm.settings, errors.get(run.folder))
            for arm, own in zip(arms, runs, strict=True)
            for run in own
        ]
        results = head_of(config) | summarise(records)
        results["finished"] = [] if results["failures"] else ["study"]
        if config.study.games:
            results["game"] = ", ".join(config.study.games)
        write_json(folder / RESULTS, without_times(results))
        write_outputs(folder, records, results, folder.resolve().name)
    return without_times(results)


def run_on_cluster(config: Config, folder: Path, scheduler: str, origin: dict[str, Any]) -> dict[str, Any]:
    """One run that trains goes to one worker."""

    def on_end(run: Run, error: str | None) -> None:
        if error is not None:
            raise ValueError(f"The run failed on the cluster: {error}")

    with claim(folder, config, origin):
        run = Run(config, folder)
        carry_out([] if _is_done(run) else [run], None, scheduler, on_end)
        return read_json(folder / RESULTS)

"""Runs a study from start to finish."""

import re
from pathlib import Path
from typing import Any

from omaha_env import Freezeout
from omaha_env.plumbing import write_whole
from omaha_experiments.config.draft import Draft
from omaha_experiments.config.schema import Config
from omaha_experiments.progress import progress_bar
from omaha_experiments.run_folder import RESULTS, claim, read_json, started_with, write_json
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.stages import head_of, is_finished
from omaha_experiments.studies.arms import Arm, spread
from omaha_experiments.studies.launching import Run, carry_out
from omaha_experiments.studies.summary import summarise_arm, summary_csv, verdicts


def _runs(arm: Arm, number: int, seeds: int, folder: Path) -> list[Run]:
    name = f"{number}-" + re.sub(r"[^a-z0-9]+", "-", arm.name.lower())[:40].strip("-")
    own_seeds = range(arm.config.seed, arm.config.seed + seeds)
    folders = [folder / "arms" / name / f"seed-{seed}" for seed in own_seeds]
    config = started_with(folders[0]) or arm.config  # whose defaults may have been retuned since
    return [Run(config.model_copy(update={"seed": seed}), path) for seed, path in zip(own_seeds, folders, strict=True)]


def _is_done(run: Run) -> bool:
    return is_finished(run.config, read_json(run.folder / RESULTS)) and (run.folder / "report.html").exists()


def _summarise(
    arm: Arm, runs: list[Run], errors: dict[Path, str | None], failures: list[dict[str, Any]]
) -> dict[str, Any]:
    finished, metrics = {}, []
    for run in runs:
        results = read_json(run.folder / RESULTS)
        fouls = [f"{failure['agent']} failed: {failure['error']}" for failure in results.get("failures", [])]
        if error := errors.get(run.folder) or "; ".join(fouls):
            failures.append({"arm": arm.name, "seed": run.config.seed, "error": error})
        else:
            finished[run.config.seed] = results
            metrics.append(read_metrics(run.folder))
    return summarise_arm(arm, finished, metrics)


def run_study(
    draft: Draft, folder: Path, workers: int | None, scheduler: str | None, progress: bool, origin: dict[str, Any]
) -> dict[str, Any]:
    from omaha_experiments.report import write_report, write_study_figure  # matplotlib is slow to import

    config, arms = draft.validate(), spread(draft, here=scheduler is None)
    assert config.study is not None
    runs = [_runs(arm, number, config.study.seeds, folder) for number, arm in enumerate(arms, 1)]
    with claim(folder, config, origin):
        every_run = [run for same_seed in zip(*runs, strict=True) for run in same_seed]
        to_do, errors = [run for run in every_run if not _is_done(run)], dict[Path, str | None]()
        with progress_bar("Study", progress) as update:

            def on_end(run: Run, error: str | None) -> None:
                errors[run.folder] = error
                done = len(every_run) - len(to_do) + len(errors)
                update(done / len(every_run), f"{done} of {len(every_run)} runs")

            carry_out(to_do, workers, scheduler, on_end)

        failures: list[dict[str, Any]] = []
        summaries = [_summarise(arm, own, errors, failures) for arm, own in zip(arms, runs, strict=True)]
        unit = "per cent of the buy-in" if isinstance(config.rules.build().session, Freezeout) else "bb/100"
        results = head_of(config) | {"finished": [] if failures else ["study"], "unit": unit, "arms": summaries}
        results |= {"verdicts": verdicts(summaries, unit), "failures": failures}
        write_json(folder / RESULTS, results)
        write_whole(folder / "summary.csv", summary_csv(summaries, failures))
        write_study_figure(folder / "figure.pdf", results)
        write_report(folder / "report.html", results, title=folder.resolve().name)
    return results


def run_on_cluster(config: Config, folder: Path, scheduler: str, origin: dict[str, Any]) -> dict[str, Any]:
    """One run that trains goes to one worker."""

    def on_end(run: Run, error: str | None) -> None:
        if error is not None:
            raise ValueError(f"The run failed on the cluster: {error}")

    with claim(folder, config, origin):
        run = Run(config, folder)
        carry_out([] if _is_done(run) else [run], None, scheduler, on_end)
        return read_json(folder / RESULTS)

"""One run: its stages in turn, skipping those that are finished."""

from pathlib import Path
from typing import Any

from omaha_agents import agent_folder, load, trusted_code
from omaha_env import Agent
from omaha_experiments.attacks.exploit import exploit
from omaha_experiments.config.schema import TRAINED, Config, ExploitSection, TournamentSection
from omaha_experiments.entrants import describe, load_entrants
from omaha_experiments.run_folder import FORMAT, RESULTS, claim, read_json, write_json
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.tournaments.director import tournament

STAGES = ("train", "tournament", "exploit")


def is_finished(config: Config, results: dict[str, Any]) -> bool:
    return all(stage in results.get("finished", []) for stage in STAGES if getattr(config, stage))


def _tournament(
    config: Config, settings: TournamentSection, trained: Agent | None, folder: Path, **where: Any
) -> dict[str, Any]:
    entries: list[Any] = [] if trained is None else [(TRAINED, trained)]
    if settings.snapshots and (folder / "snapshots").exists():
        with trusted_code(config.train is not None and config.train.runs_own_code()):
            entries += load_entrants({"snapshot": folder / "snapshots"}).items()
    log = folder / "hands.phhs" if settings.log_hands else None
    if log is not None:
        log.unlink(missing_ok=True)  # a tournament that was stopped starts again
    return tournament(
        [*entries, *settings.agents],
        config.rules.build(),
        seed=config.seed,
        field=settings.field or None,
        log=log,
        **settings.model_dump(include={"hands", "precision", "freezeouts", "luck", "memory_hands"}),
        **where,
    )


def _exploit(config: Config, settings: ExploitSection, trained: Agent | None, **where: Any) -> dict[str, Any]:
    target = (TRAINED, trained) if settings.agent is None else settings.agent
    found = exploit(target, config.rules.build(), seed=config.seed, **settings.model_dump(exclude={"agent"}), **where)
    return {key: found[key] for key in ("target", "attacks", "attack_notes")}


def run_stages(
    config: Config, folder: Path, workers: int | None, scheduler: str | None, progress: bool
) -> dict[str, Any]:
    from omaha_experiments.report import write_report  # matplotlib is slow to import

    where = {"workers": workers, "scheduler": scheduler, "progress": progress}
    with claim(folder, config):
        results = read_json(folder / RESULTS) or head_of(config)

        def finish(stage: str, found: dict[str, Any]) -> None:
            finished = {*results["finished"], *([] if found.get("failures") else [stage])}  # else it is tried again
            results.update(found, finished=[name for name in STAGES if name in finished])
            write_json(folder / RESULTS, results)

        trained = None
        if config.train and not is_finished(config, results):
            if "train" in results["finished"] and agent_folder(folder):
                trained = load(folder, trust_code=config.train.runs_own_code())
            else:
                from omaha_experiments.training.trainer import train  # and so is torch

                trained, summary = train(config.rules.build(), config.train, config.seed, folder, progress)
                finish("train", {"train": summary})
        if config.tournament and "tournament" not in results["finished"]:
            finish("tournament", _tournament(config, config.tournament, trained, folder, **where))
        if config.exploit and "exploit" not in results["finished"]:
            finish("exploit", _exploit(config, config.exploit, trained, **where))
        write_report(folder / "report.html", results, read_metrics(folder), title=folder.resolve().name)
    return results


def head_of(config: Config) -> dict[str, Any]:
    rules = config.rules.build()
    return {"format": FORMAT, "game": describe(rules), "rules": rules.to_dict(), "seed": config.seed, "finished": []}

"""One run: its stages in turn, skipping those that are finished."""

import hashlib
import itertools
import logging
import shutil
from pathlib import Path
from typing import Any

from omaha_agents import NotTrusted, agent_folder, load
from omaha_env import Agent
from omaha_experiments.attacks.exploit import exploit
from omaha_experiments.config.schema import TRAINED, Config, ExploitSection, TournamentSection
from omaha_experiments.entrants import MAX_ENTRANTS, describe, is_built_in, list_entries
from omaha_experiments.run_folder import ATTACKER, FORMAT, RESULTS, claim, read_json, write_json
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.tournaments.director import check_entries, hold
from omaha_experiments.tournaments.roster import Roster, Saved
from omaha_experiments.tournaments.settings import Settings
from omaha_experiments.tournaments.store import MATCHES

_log = logging.getLogger(__name__)
_HAND_LOG, _PROFILED_HANDS, _PROFILE_SECONDS = "hands.phhs", 8000, 15
STAGES = ("train", "tournament", "exploit")


def is_finished(config: Config, results: dict[str, Any]) -> bool:
    return all(stage in results.get("finished", []) for stage in STAGES if getattr(config, stage))


def _digest(folder: Path) -> str | None:
    weights = folder / "agent" / "weights.safetensors"
    return hashlib.sha256(weights.read_bytes()).hexdigest() if weights.exists() else None


def _stored_agent(folder: Path, results: dict[str, Any]) -> Agent | None:
    """The trained agent. A damaged one is set aside if a checkpoint can give it again."""
    if not (folder / "agent").exists():
        return None
    try:
        if results["train"].get("weights_sha256") not in (None, _digest(folder)):
            raise ValueError(f"The weights in {folder / 'agent'} are not those that training saved.")
        return load(folder)
    except NotTrusted:
        return None  # the checkpoint and the config's own code give the same agent
    except ValueError as error:
        if not any(folder.glob("checkpoints/*.safetensors")):
            raise
        aside = next(path for number in itertools.count(1) if not (path := folder / f"agent.damaged-{number}").exists())
        (folder / "agent").replace(aside)
        _log.warning("%s It is moved to %s, and made again from the last checkpoint.", error, aside)
        return None


def _check_trust(folder: Path) -> None:
    """Ask now, and not after the training, for trust in the snapshots that are there."""
    for path in itertools.islice(filter(agent_folder, (folder / "snapshots").iterdir()), 1):
        load(path)


def _snapshots(folder: Path, room: int, trust: bool) -> list[Any]:
    """No more than fit, evenly spread: a budget in minutes does not say how many there will be."""
    paths = sorted(filter(agent_folder, (folder / "snapshots").iterdir()), key=lambda path: path.name.zfill(20))
    if len(paths) > room:
        _log.warning("Only %s of the %s snapshots fit into the tournament.", room, len(paths))
        paths = [paths[(place + 1) * len(paths) // room - 1] for place in range(room)]
    return [(f"snapshot/{path.name}", Saved(load(path, trust_code=trust), path)) for path in paths]


def _tournament(
    config: Config, settings: TournamentSection, trained: Agent | None, folder: Path, own_snapshots: bool, **where: Any
) -> dict[str, Any]:
    """Snapshots are trusted if this process wrote all of them."""
    entries: list[Any] = [] if trained is None else [(TRAINED, Saved(trained, folder))]
    if settings.snapshots and (folder / "snapshots").exists():
        others = len(entries) + len(list_entries(settings.agents, []))
        entries += _snapshots(folder, MAX_ENTRANTS - others, own_snapshots)
    log = folder / _HAND_LOG if settings.log_hands else None
    if log is not None and not (folder / MATCHES).exists():
        log.unlink(missing_ok=True)  # its matches are all played again
    given = settings.model_dump(include={"hands", "precision", "freezeouts", "luck", "memory_hands"})
    checked = Settings(config.rules.build(), config.seed, log=log, **given, **where)
    with Roster([*entries, *settings.agents], settings.field or None, settings.time_limit) as roster:
        check_entries(roster, checked)
        return hold(roster, checked, folder / MATCHES) | {"entrants": roster.sources}


def changed_entrants(config: Config, results: dict[str, Any]) -> list[str]:
    """Those that were added, edited or removed since the run's tournament was finished."""
    settings = config.tournament
    if settings is None or "tournament" not in results.get("finished", []):
        return []
    ignored: list[str] = []
    listed = [entry for entries in (settings.agents, settings.field) for entry in list_entries(entries, ignored)]
    met = {cell[key] for cell in results["cross_table"] for key in ("agent", "opponent")}
    before, now = results.get("entrants", {}), {}
    if not all(is_built_in(entry.spec) for entry in listed):
        with Roster(settings.agents, settings.field, settings.time_limit) as roster:
            now = roster.sources
    added = {entry.label for entry in listed} - met | {
        "ignored files" for note in ignored if note not in results["warnings"]
    }
    return sorted(added | {label for label in {*before, *now} if before.get(label, "") != now.get(label, "")})


def _exploit(
    config: Config, settings: ExploitSection, trained: Agent | None, folder: Path, **where: Any
) -> dict[str, Any]:
    target = (TRAINED, trained) if settings.agent is None else settings.agent
    shutil.rmtree(folder / ATTACKER, ignore_errors=True)  # an attack that was stopped starts again
    arguments = settings.model_dump(exclude={"agent"}) | where
    found = exploit(target, config.rules.build(), seed=config.seed, out=folder / ATTACKER, **arguments)
    for attack in (attack for own in found.get("targets", [found]) for attack in own["attacks"] if "agent" in attack):
        attack["agent"] = Path(attack["agent"]).relative_to(folder).as_posix()  # so that the folder can move
    return {key: found[key] for key in ("target", "bound", "attacks", "targets", "attack_notes") if key in found}


def _profile(config: Config, trained: Agent, folder: Path) -> None:
    """It is no stage: it is made again whenever the agent is newer, and a run that cannot have one goes on."""
    from omaha_experiments.profiles.profile import PAGE, profile

    if (folder / PAGE).exists() and (folder / PAGE).stat().st_mtime > (folder / "agent").stat().st_mtime:
        return
    hands = min(max((config.tournament and config.tournament.hands) or _PROFILED_HANDS, 16), _PROFILED_HANDS)
    try:
        profile((TRAINED, trained), config.rules.build(), hands, config.seed, seconds=_PROFILE_SECONDS, out=folder)
    except ValueError as error:
        _log.warning("The run has no profile. %s", error)


def run_stages(
    config: Config,
    folder: Path,
    workers: int | None,
    scheduler: str | None,
    progress: bool,
    origin: dict[str, Any] | None = None,
    others: Any = None,
) -> dict[str, Any]:
    """`others` are training workers that `torchrun` started."""
    from omaha_experiments.report import write_report  # matplotlib is slow to import

    where = {"workers": workers, "scheduler": scheduler, "progress": progress}
    with claim(folder, config, origin):
        results, own_snapshots = read_json(folder / RESULTS) or head_of(config), not (folder / "snapshots").exists()
        if changed := changed_entrants(config, results):
            _log.warning(
                "The tournament is brought up to date, since these are new or changed: %s.", ", ".join(changed)
            )
            results["finished"].remove("tournament")
        if config.tournament and config.tournament.snapshots and not own_snapshots and not is_finished(config, results):
            _check_trust(folder)

        def finish(stage: str, found: dict[str, Any]) -> None:
            finished = {*results["finished"], *([] if found.get("failures") else [stage])}  # else it is tried again
            results.update(found, finished=[name for name in STAGES if name in finished])
            write_json(folder / RESULTS, results)

        trained = _stored_agent(folder, results) if config.train and "train" in results["finished"] else None
        can_rebuild = any(folder.glob("checkpoints/*.safetensors"))
        is_damaged = can_rebuild and not (folder / "agent").exists()
        if config.train and trained is None and (is_damaged or not is_finished(config, results)):
            from omaha_experiments.training.trainer import train  # and so is torch

            trained, summary = train(config.rules.build(), config.train, config.seed, folder, progress, others)
            finish("train", {"train": summary | {"weights_sha256": _digest(folder)}})
        elif others is not None:
            others.exchange(None)
        if config.tournament and "tournament" not in results["finished"]:
            finish("tournament", _tournament(config, config.tournament, trained, folder, own_snapshots, **where))
        if config.exploit and "exploit" not in results["finished"]:
            finish("exploit", _exploit(config, config.exploit, trained, folder, **where))
        if trained is not None and config.tournament and origin is not None:  # a study's runs have none, nor a profile
            _profile(config, trained, folder)
        log = folder / _HAND_LOG if config.tournament and config.tournament.log_hands else None
        write_report(folder / "report.html", results, read_metrics(folder), title=folder.resolve().name, log=log)
    return results


def head_of(config: Config) -> dict[str, Any]:
    rules = config.rules.build()
    return {"format": FORMAT, "game": describe(rules), "rules": rules.to_dict(), "seed": config.seed, "finished": []}

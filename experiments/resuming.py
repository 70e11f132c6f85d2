"""Goes on with the run in a folder: under the settings that it began with, or with a larger budget."""

import logging
import shutil
from pathlib import Path
from typing import Any

from omaha_experiments.config.algorithms import POLICY_GRADIENT
from omaha_experiments.config.draft import Draft
from omaha_experiments.config.schema import Config
from omaha_experiments.config.shipped import shipped
from omaha_experiments.config.train import SHAPE_KEYS
from omaha_experiments.run_folder import (
    ATTACKER,
    BUDGETS,
    CONFIG,
    RESULTS,
    VERSIONS,
    change_config,
    claim,
    differences,
    read_json,
    started_with,
)
from omaha_experiments.tournaments.store import MATCHES

_log = logging.getLogger(__name__)
_MAY_CHANGE = (*BUDGETS, "train.snapshot_every", "train.checkpoint_every", "train.evaluation", "tournament", "exploit")
_FROM_THE_START = tuple(f"train.{key}" for key in SHAPE_KEYS)


def origin_of(draft: Draft) -> dict[str, list[str]]:
    """The keys that the user set, and the shipped configs that set others."""
    sources, ours = draft.sources(), shipped()
    return {
        "given": sorted(key for key, source in sources.items() if source not in ours),
        "shipped": sorted({source for source in sources.values() if source in ours}),
    }


def _settings(config: Config) -> dict[str, Any]:
    """Those that a release may retune, by their full keys."""
    data = config.to_data()
    sections: dict[str, Any] = {name: dict(data[name]) for name in ("train", "tournament", "exploit") if name in data}
    if "train" in sections:
        sections["train.evaluation"] = sections["train"].pop("evaluation")
    return {f"{name}.{key}": value for name, section in sections.items() for key, value in section.items()}


def with_origin(draft: Draft) -> Draft:
    """In a study's own config.yaml, what came from a shipped config still counts as such, as its arms expect."""
    path = Path(draft.name)
    origin = read_json(path.with_name(VERSIONS)).get("origin") if path.name == CONFIG else None
    if not origin or not origin["shipped"] or not draft.validate().study:
        return draft
    own = [key for key, source in draft.sources().items() if source == draft.name and key.startswith("train.")]
    return draft.credited({*own} - {*origin["given"]}, origin["shipped"][0])


def as_begun(draft: Draft, folder: Path) -> Draft:
    """The draft, with the run's own values for whatever the user left to defaults that have been retuned since."""
    if (started := started_with(folder)) is None:
        return draft
    noted, now, config = read_json(folder / VERSIONS), origin_of(draft), draft.validate()
    then, wanted = _settings(started), _settings(config)
    if then.get("train.algorithm") != wanted.get("train.algorithm"):
        return draft
    before = noted.get("origin")
    given = {*now["given"], *(before["given"] if before else [])}
    given |= {*BUDGETS} if given & {*BUDGETS} else set()
    if before is not None:
        same_command = before["shipped"] == now["shipped"] or Path(draft.name).resolve() == (folder / CONFIG).resolve()
    else:  # the first release noted no origin; since then only this trainer has been retuned
        same_command = then.get("train.algorithm") == POLICY_GRADIENT
    known = {f"train.{key}" for key in noted["started_with"].get("train") or {}}

    def came_later(key: str) -> bool:
        """A run's `exploit.methods` were once always written out, and are now left to choose themselves."""
        return key == "exploit.methods" or (key.count(".") == 1 and key.startswith("train.") and key not in known)

    if then.get("train.start") and then["train.start"] == wanted.get("train.start"):  # `champion` may be newer now
        draft = draft.update(
            {key: then[key] for key in _FROM_THE_START if key not in given}, str(folder / VERSIONS), Path()
        )
    kept = {
        key: value
        for key, value in then.items()
        if value != wanted.get(key, None if key in BUDGETS else value)
        and (same_command or came_later(key))
        and not any(f"{name}.".startswith(f"{key}.") for name in given)
    }
    if kept and config.train and not config.train.start:  # which supplies some
        _log.info("%s keeps the settings that it began with: %s.", folder, ", ".join(kept))
    return draft.update(kept, str(folder / VERSIONS), Path())


def check_extension(folder: Path, config: Config) -> int:
    """Returns the decisions so far."""
    from omaha_experiments.training.checkpoints import latest_checkpoint  # torch is slow to import

    started = started_with(folder)
    assert started is not None
    changed = differences(started.to_data(), config.to_data())
    if fixed := [key for key in changed if not key.startswith(_MAY_CHANGE)]:
        raise ValueError(
            f"--extend changes only {', '.join(_MAY_CHANGE)}, and not {', '.join(fixed)}. "
            f"For other settings, begin a new run with train.start={folder}."
        )
    if (checkpoint := latest_checkpoint(folder / "checkpoints")) is None or config.train is None:
        if config.train and not (folder / RESULTS).exists():
            return 0
        raise ValueError(f"{folder} has no checkpoint to train on from.")
    minutes, seconds = config.train.minutes, checkpoint["seconds"]
    if config.train.decisions <= checkpoint["decisions"] if minutes is None else 60 * minutes <= seconds:
        raise ValueError(
            f"{folder} has had {checkpoint['decisions']:,} decisions in {seconds / 60:.3g} minutes, and the budget "
            "counts those too: give a larger train.decisions or train.minutes."
        )
    return checkpoint["decisions"]


def extend(folder: Path, config: Config) -> None:
    """Make `config` the run's, and its stages unfinished. What it had found is kept under `earlier/`."""
    started = started_with(folder)
    assert started is not None
    if not differences(started.to_data(), config.to_data()):
        _log.info("%s already has this budget.", folder)  # as when the same command is given after a stop
        return
    with claim(folder, started):
        earlier = folder / "earlier" / str(check_extension(folder, config))
        if (folder / "agent").exists() and (folder / RESULTS).exists():
            shutil.copytree(folder / "agent", earlier / "agent", dirs_exist_ok=True)
            for name in ("report.html", "hands.phhs", MATCHES, ATTACKER, RESULTS):
                if (folder / name).exists():
                    (folder / name).replace(earlier / name)
        (folder / RESULTS).unlink(missing_ok=True)
        change_config(folder, config)


def take_in_entrants(folder: Path, config: Config) -> None:
    """A run's tournament may gain entrants, or another time limit, and still be the same run."""
    started = started_with(folder)
    if started is None or started.tournament is None or config.tournament is None:
        return
    changed, then, now = set(differences(started.to_data(), config.to_data())), started.tournament, config.tournament
    has_grown = (
        {*then.agents} <= {*now.agents} and {*then.field} <= {*now.field} and bool(then.field) == bool(now.field)
    )
    if changed and has_grown and changed <= {f"tournament.{key}" for key in ("agents", "field", "time_limit")}:
        with claim(folder, started):
            change_config(folder, config)

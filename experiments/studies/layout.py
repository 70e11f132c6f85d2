"""Which folder holds each run of a study. An arm is found by its settings, so a study can grow."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from omaha_experiments.config.schema import Config
from omaha_experiments.run_folder import BUDGETS, RESULTS, VERSIONS, differences, read_json, started_with, write_json
from omaha_experiments.studies.arms import Arm, combinations
from omaha_experiments.studies.launching import Run


class Place(NamedTuple):
    """A folder under `arms/`, and the arm that it was last used for."""

    folder: str
    game: str
    arm: str
    settings: dict[str, Any]  # the arm's
    of_game: dict[str, Any]


def _folder_name(number: int, game: str, arm: str) -> str:
    return f"{number}-" + re.sub(r"[^a-z0-9]+", "-", f"{game} {arm}".strip().lower())[:40].strip("-")


def known_places(study: Path) -> list[Place]:
    """Every arm that the study has ever had. The first release kept no list, and went by position."""
    if (started := started_with(study)) is None or started.study is None:
        return []
    if (listed := read_json(study / VERSIONS).get("arms")) is not None:
        return [Place(**place) for place in listed]
    arms = [] if started.study.games else combinations(started.study, started.seed)
    return [Place(_folder_name(number, "", arm), "", arm, own, {}) for number, (arm, own) in enumerate(arms, 1)]


def note_places(study: Path, places: list[Place]) -> None:
    every = {place.folder: place._asdict() for place in (*known_places(study), *places)}
    write_json(study / VERSIONS, read_json(study / VERSIONS) | {"arms": list(every.values())})


def _begun(study: Path, place: Place) -> Config | None:
    return next(filter(None, map(started_with, sorted((study / "arms" / place.folder).glob("seed-*")))), None)


def find_places(study: Path, config: Config, arms: list[Arm]) -> list[Place]:
    """One for each arm: the folder that has its runs, or a new one."""
    assert config.study is not None
    known, games = known_places(study), config.study.games
    begun = {place.folder: own.to_data() for place in known if (own := _begun(study, place))}
    wanted = [Place(*json.loads(json.dumps(["", a.game, a.name, a.settings, games.get(a.game, {})]))) for a in arms]
    resolved = [arm.config.to_data() for arm in arms]

    def changes(index: int, place: Place) -> set[str]:
        return {*differences(begun.get(place.folder), resolved[index])} - {"seed"}

    def same_name(index: int, place: Place) -> bool:
        return (place.game, place.arm) == (arms[index].game, arms[index].name)

    def same_overrides(index: int, place: Place) -> bool:  # whatever has become of the defaults
        return place.of_game | place.settings == wanted[index].of_game | wanted[index].settings

    def but_for_budget(index: int, place: Place) -> bool:
        sets_budget = re.search("decisions|minutes", json.dumps([place.settings, arms[index].settings]), re.IGNORECASE)
        return changes(index, place) <= {*BUDGETS} and (same_name(index, place) or not sets_budget)

    tests: list[Callable[[int, Place], bool]] = [
        lambda index, place: same_name(index, place) and same_overrides(index, place),
        lambda index, place: same_overrides(index, place) or not changes(index, place),
        but_for_budget,
    ]
    found, free = dict[int, str](), known[:]
    for test in tests:
        for index in sorted({*range(len(arms))} - {*found}):
            if (place := next((place for place in free if test(index, place)), None)) is not None:
                found[index] = place.folder
                free.remove(place)
    for number, index in enumerate(sorted({*range(len(arms))} - {*found}), len(known) + 1):
        for place in free:
            if same_name(index, place) and any((study / "arms" / place.folder).glob(f"*/{RESULTS}")):
                raise ValueError(
                    f"The arm {place.arm!r} has finished runs with another {', '.join(sorted(changes(index, place)))}. "
                    "Give the new settings an arm of another name."
                )
        found[index] = _folder_name(number, arms[index].game, arms[index].name)
    return [place._replace(folder=found[index]) for index, place in enumerate(wanted)]


def runs_of(study: Path, place: Place, arm: Arm, seeds: int) -> list[Run]:
    """An arm keeps the settings that it began with, since defaults may have been retuned, but for its budget."""
    config = _begun(study, place) or arm.config
    if config.train and arm.config.train:
        budget = arm.config.train.model_dump(include={"decisions", "minutes"})
        config = config.model_copy(update={"train": config.train.model_copy(update=budget)})
    return [
        Run(config.model_copy(update={"seed": seed}), study / "arms" / place.folder / f"seed-{seed}")
        for seed in range(arm.config.seed, arm.config.seed + seeds)
    ]

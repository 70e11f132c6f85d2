"""Spreads a study into its arms."""

import itertools
import json
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from omaha_env.plumbing import seed_key
from omaha_experiments.config.checking import check
from omaha_experiments.config.draft import Draft, takes_fractions
from omaha_experiments.config.schema import MAX_RUNS, Between, Config, StudySection

BASE_ARM = "as configured"
_DEFAULT_FIELD = ["rules", "equity"]


class Arm(NamedTuple):
    name: str
    settings: dict[str, Any]
    config: Config  # for the study's first seed
    game: str = ""


def _draw(key: str, choices: Between | list[Any], rng: np.random.Generator) -> Any:
    if isinstance(choices, list):
        return choices[rng.integers(len(choices))]
    whole = isinstance(choices.low, int) and isinstance(choices.high, int) and not takes_fractions(key)
    low, high = choices.low, choices.high + whole
    value = math.exp(rng.uniform(math.log(low), math.log(high))) if choices.log else rng.uniform(low, high)
    return min(max(math.floor(value) if whole else float(f"{value:.3g}"), choices.low), choices.high)


def combinations(study: StudySection, seed: int) -> list[tuple[str, dict[str, Any]]]:
    """Each arm's name and settings."""
    rng = np.random.default_rng(seed_key(seed, "study"))
    draws = [{key: _draw(key, choices, rng) for key, choices in study.random.items()} for _ in range(study.samples)]
    grid = [dict(zip(study.grid, values, strict=True)) for values in itertools.product(*study.grid.values())]
    arms: dict[str, dict[str, Any]] = {}
    for (name, own), point, drawn in itertools.product((study.arms or {"": {}}).items(), grid, draws):
        varied = [
            f"{key.rpartition('.')[2]}={value if isinstance(value, str) else json.dumps(value)}"
            for key, value in (point | drawn).items()
        ]
        arms[", ".join(filter(None, [name, *varied])) or BASE_ARM] = own | point | drawn
    return list(arms.items())


def _varied_by(study: StudySection, key: str) -> str:
    sections: dict[str, Any] = {
        "grid": [study.grid],
        "random": [study.random],
        "arms": study.arms.values(),
        "games": study.games.values(),
    }
    return next(f"study.{name}" for name, parts in sections.items() if any(key in part for part in parts))


def _refuse_excess(draft: Draft, study: StudySection) -> None:
    arms = max(len(study.arms), 1) * math.prod(map(len, study.grid.values())) * (study.samples if study.random else 1)
    arms *= max(len(study.games), 1)
    if arms * study.seeds > MAX_RUNS:
        size = f"{arms * study.seeds:,}" if arms < 10**15 else "too many"
        raise ValueError(f"{draft.where('study')}: it asks for {size} runs, and the limit is {MAX_RUNS:,}.")
    keys = [*study.grid, *study.random, *{key for own in study.arms.values() for key in own}]
    keys += {key for own in study.games.values() for key in own}
    for key in keys:
        if key.partition(".")[0].strip().lower() in ("study", "seed", "extends", "format"):
            raise ValueError(f"{draft.where('study')}: {key} cannot be varied. For several seeds, set study.seeds.")
        if draft.overridden(key):
            raise ValueError(
                f"{key} is overridden, but the study varies it: override {_varied_by(study, key)}, or edit the study."
            )
        if keys.count(key) > 1:
            raise ValueError(
                f"{draft.where('study')}: {key} is varied by more than one of games, arms, grid and random."
            )


def _against_common_opponents(draft: Draft, source: str) -> Draft:
    """A trained agent meets each opponent alone, so no arm's result depends on another entrant."""
    config = draft.validate()
    if not config.train:
        return draft
    field = (config.tournament.field or config.tournament.agents) if config.tournament else _DEFAULT_FIELD
    return draft.update({"tournament": {"agents": [], "field": field, "snapshots": False}}, source, Path())


def spread(draft: Draft, here: bool) -> list[Arm]:
    """Every arm, checked."""
    config = draft.validate()
    assert config.study is not None
    study = config.study if config.study.random else config.study.model_copy(update={"samples": 1})
    _refuse_excess(draft, study)
    arms = []
    for (game, of_game), (name, settings) in itertools.product(
        (study.games or {"": {}}).items(), combinations(study, config.seed)
    ):
        source = f"{draft.where('study')}: the arm {name!r}" + (f" in {game!r}" if game else "")
        own = (
            draft.update({"study": False}, source, Path())
            .update(of_game, source, Path())
            .update(settings, source, Path())
        )
        own.name = source
        arms.append(Arm(name, settings, check(_against_common_opponents(own, source), here, in_study=True), game))
    return arms

"""Finds config files, and applies `extends` and overrides."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from omaha_env.plumbing import brief, read_small, suggest
from omaha_experiments.config.draft import OVERRIDES, Draft
from omaha_experiments.config.shipped import shipped
from omaha_experiments.config.yaml_data import MAX_BYTES, read_yaml

ConfigSource = str | os.PathLike[str] | Mapping[str, Any]
Overrides = Mapping[str, Any] | Iterable[str]
_MAX_EXTENDS = 20


def find_config(name: str | os.PathLike[str], folder: Path) -> Path:
    """A shipped name wins over a file of that name, and `./` forces the file. A run folder stands for its config."""
    if isinstance(name, str) and (known := shipped().get(name.strip().lower().replace("_", "-"))):
        return known
    path = folder / os.path.expanduser(name)  # noqa: PTH111 (never raises)
    for place in (path, path / "config.yaml", Path(f"{path}.yaml")):
        if os.path.exists(place) and not place.is_dir():  # noqa: PTH110 (never raises)
            return place
    raise ValueError(f"There is no config file {path}, nor a shipped config of that name. {suggest(name, shipped())}")


def _extend(data: Any, source: str, folder: Path, chain: tuple[Path, ...]) -> Draft:
    if not isinstance(data, Mapping):
        problem = "is empty" if data is None else f"must hold `key: value` settings, not {brief(data)}"
        raise ValueError(f"{source} {problem}.")
    parents = [value for key, value in data.items() if str(key).strip().lower() == "extends" and value]
    own = {key: value for key, value in data.items() if str(key).strip().lower() != "extends"}
    if not parents:
        return Draft(source).update(own, source, folder)
    if len(parents) > 1 or not isinstance(parents[0], str):
        raise ValueError(f"{source}: extends takes one path or shipped name, not {brief(parents[-1])}.")
    try:
        parent = find_config(parents[0], folder)
    except ValueError as error:
        raise ValueError(f"{source}: extends: {error}") from None
    draft = _read(parent, chain).update(own, source, folder)
    draft.name = source
    return draft


def _read(path: Path, chain: tuple[Path, ...]) -> Draft:
    chain = (*chain, path.resolve())
    if chain[-1] in chain[:-1]:
        raise ValueError(f"extends goes in a circle: {' -> '.join(link.name for link in chain)}.")
    if len(chain) > _MAX_EXTENDS:
        raise ValueError(f"{path}: extends goes more than {_MAX_EXTENDS} files deep.")
    source = path.stem if path in shipped().values() else str(path)
    return _extend(read_yaml(read_small(path, MAX_BYTES), source), source, path.parent, chain)


def typed_overrides(overrides: Iterable[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for typed in [overrides] if isinstance(overrides, str) else overrides:
        key, equals, value = typed.partition("=")
        if not equals:
            raise ValueError(f"An override is key=value, such as train.decisions=1e6, not {brief(typed)}.")
        if key in settings:
            raise ValueError(f"The override {key} is given twice.")
        settings[key] = read_yaml(value[:MAX_BYTES], f"The override {key}")
    return settings


def read_draft(config: ConfigSource, overrides: Overrides = ()) -> Draft:
    if isinstance(config, Mapping):
        draft = _extend(config, "The config", Path(), ())
    elif isinstance(config, str | os.PathLike):
        draft = _read(find_config(config, Path()), ())
    else:
        raise ValueError(f"A config is a path, a shipped name or a dictionary, not {brief(config)}.")
    settings = overrides if isinstance(overrides, Mapping) else typed_overrides(overrides)
    if any(key.strip().lower() == "extends" for key in settings):
        raise ValueError("extends cannot be overridden: name that config as the one to run.")
    return draft.update(settings, OVERRIDES, Path())

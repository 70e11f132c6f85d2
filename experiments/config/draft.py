"""Settings before they are checked, each with the place that it came from."""

import copy
import functools
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from omaha_agents import BUILT_IN, without_search
from omaha_env.plumbing import brief, names_code, suggest
from omaha_experiments.config.algorithms import ALGORITHMS, CFR, LATEST, PAST, USED_BY, one_spelling
from omaha_experiments.config.fields import Section
from omaha_experiments.config.schema import FORMAT, Config
from omaha_experiments.config.shipped import shipped
from omaha_experiments.config.yaml_data import Blank
from omaha_experiments.entrants import label_of

Key = tuple[str, ...]
OVERRIDES = "The overrides"
_AGENT_LISTS = (("tournament", "agents"), ("tournament", "field"), ("train", "evaluation", "opponents"))
_ONE_AGENT = (("train", "start"), ("exploit", "agent"), ("train", "algorithm"))
_OWN_CODE = (("train", "encoding"), ("train", "network"))
_DECISIONS, _MINUTES, _WORKERS = (("train", key) for key in ("decisions", "minutes", "workers"))
_EVERY = ("train", "evaluation", "every")
_REPLACES = {_DECISIONS: _MINUTES, _EVERY: ("train", "evaluation", "points")}
_COUNTS = (_DECISIONS, _EVERY, ("train", "snapshot_every"), ("train", "checkpoint_every"))
_OPPONENTS = ("train", "opponents")


def subsection(section: type[Section], name: str) -> type[Section] | None:
    hint = section.model_fields[name].annotation
    return next(
        (kind for kind in (hint, *get_args(hint)) if isinstance(kind, type) and issubclass(kind, Section)), None
    )


def _every_key(section: type[Section] = Config, prefix: str = "") -> list[str]:
    keys = []
    for name in section.model_fields:
        inner = subsection(section, name)
        keys += _every_key(inner, f"{prefix}{name}.") if inner else [prefix + name]
    return keys


def _field_name(word: str, section: type[Section], prefix: Key, source: str) -> str:
    name = re.sub(r"[\s-]+", "_", word.strip().lower())
    if name in section.model_fields:
        return name
    elsewhere = [key for key in _every_key() if key.endswith(f".{name}")]
    hint = f" There is {' and '.join(elsewhere)}." if elsewhere else ""
    raise ValueError(
        f"{source}: {brief('.'.join((*prefix, word)))} is not a setting.{hint} {suggest(name, section.model_fields)}"
    )


def takes_fractions(dotted: str) -> bool:
    """Whether the schema has a setting as a number that need not be whole."""
    section: Any = Config
    for name in flatten({dotted: {}}, "", Path())[-1][0]:
        hint, section = section.model_fields[name].annotation, subsection(section, name)
        if section is None:
            break
    return "float" in str(hint)


def _anchored(spec: Any, folder: Path) -> Any:
    """A path becomes absolute, so that the resolved config works from anywhere. The file's own folder comes first."""
    if not isinstance(spec, str) or spec.strip().lower() in (*BUILT_IN, *ALGORITHMS, LATEST, PAST, ""):
        return spec
    blueprint, search = without_search(spec)
    if search:
        return spec if (anchored := _anchored(blueprint, folder)) == blueprint else anchored + search
    path, name = match.groups() if (match := re.fullmatch(r"(.+\.py)(:\w+)", spec)) else (spec, "")
    places = (base / os.path.expanduser(path) for base in (folder, Path.cwd()))  # noqa: PTH111 (never raises)
    return next((f"{place.resolve()}{name}" for place in places if os.path.exists(place)), spec)  # noqa: PTH110


def _anchored_entry(entry: Any, folder: Path) -> Any:
    label, spec = label_of(entry)
    return entry if (path := _anchored(spec, folder)) == spec else f"{label}={path}"


def _with_paths(key: Key, value: Any, folder: Path) -> Any:
    if key in _ONE_AGENT or (key in _OWN_CODE and isinstance(value, str) and names_code(value)):
        return _anchored(value, folder)
    if key in (*_AGENT_LISTS, _OPPONENTS) and isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    if key == _OPPONENTS and isinstance(value, dict):
        return {_anchored(name, folder): weight for name, weight in value.items()}
    if key in (*_AGENT_LISTS, _OPPONENTS) and isinstance(value, list):
        return [(_anchored if key == _OPPONENTS else _anchored_entry)(entry, folder) for entry in value]
    return value


def flatten(
    data: Mapping[str, Any], source: str, folder: Path, section: type[Section] = Config, prefix: Key = ()
) -> list[tuple[Key, Any]]:
    """Settings by their full keys. `a.b: 1` is `a: {b: 1}`, and an empty mapping stands for a section itself."""
    settings: list[tuple[Key, Any]] = []
    for word, value in data.items():
        first, _, rest = str(word).partition(".")
        key = (*prefix, _field_name(first, section, prefix, source))
        inner = subsection(section, key[-1])
        if inner is None:
            value = None if isinstance(value, Blank) else value
        if inner is None and rest:
            settings.append(((*key, _anchored(rest, folder) if key == _OPPONENTS else rest), value))
        elif inner is None:
            settings.append((key, _with_paths(key, _study_paths(key, value, source, folder), folder)))
        elif rest or isinstance(value, Mapping) or value is True:
            inside = {rest: value} if rest else value if isinstance(value, Mapping) else {}
            settings += [(key, {}), *flatten(inside, source, folder, inner, key)]
        elif value is False or value is None:
            is_evaluation = key == ("train", "evaluation")
            settings += [((*key, "opponents"), []), ((*key, "attack"), None)] if is_evaluation else [(key, None)]
        else:
            raise ValueError(f"{source}: {'.'.join(key)} must hold settings, or be `off`, not {brief(value)}.")
    keys = [key for key, value in settings if value != {}]
    if len(set(keys)) < len(keys):
        raise ValueError(f"{source}: {'.'.join(next(key for key in keys if keys.count(key) > 1))} is given twice.")
    return settings


def _study_paths(key: Key, value: Any, source: str, folder: Path) -> Any:
    """A study's values are settings too."""

    def anchor(name: str, choice: Any) -> Any:
        settings = flatten({name: choice}, f"{source}: {'.'.join(key)}", folder)
        depth, (last, resolved) = name.count(".") + 1, settings[-1]
        if isinstance(choice, dict) and len(last) > depth:  # a section
            return {".".join(inner[depth:]): own for inner, own in settings if len(inner) > depth}
        return resolved if len(last) <= depth else choice

    if key[0] != "study" or not isinstance(value, dict):
        return value
    if key[1] in ("arms", "games"):
        return {
            arm: {name: anchor(name, choice) for name, choice in (own or {}).items()}
            if isinstance(own, dict | None)
            else own
            for arm, own in value.items()
        }
    return {
        name: [anchor(name, c) for c in values] if isinstance(values, list) else values
        for name, values in value.items()
    }


def _unfit_for(algorithm: str) -> list[Key]:
    unused = [("train", key) for key, users in USED_BY.items() if algorithm in ALGORITHMS and algorithm not in users]
    return [*unused, *_COUNTS * (algorithm == CFR)]


class Draft:
    def __init__(self, name: str) -> None:
        self.name = name
        self._data: dict[str, Any] = {}
        self._sources: dict[Key, str] = {}

    def update(self, data: Mapping[str, Any], source: str, folder: Path) -> "Draft":
        """A copy with these settings on top. Sections merge; any other value is replaced whole."""
        draft = copy.deepcopy(self)
        version = data.get("format", FORMAT)
        if isinstance(version, int) and version > FORMAT:
            raise ValueError(f"{source} is a config of format {version}, and this release reads {FORMAT}: upgrade.")
        settings, before = flatten(data, source, folder), self._data.get("train", {}).get("algorithm")
        if _DECISIONS in dict(settings) and dict(settings).get(_MINUTES) is not None:
            raise ValueError(f"{source}: give train.decisions or train.minutes, and not both.")
        for key in _REPLACES.keys() & dict(settings):
            draft._unset(_REPLACES[key])
        for key, value in settings:
            draft._set(key, copy.deepcopy(value))
            draft._sources[key] = source
        if (algorithm := draft._data.get("train", {}).get("algorithm")) != before:
            # A shipped config meant these for its own algorithm. What the user set stays.
            for key in [_WORKERS] * (before is not None) + _unfit_for(one_spelling(str(algorithm))):
                if draft._sources.get(key) in shipped().keys() - {source}:
                    draft._unset(key)
        return draft

    def _unset(self, key: Key) -> None:
        functools.reduce(lambda data, name: data.get(name, {}), key[:-1], self._data).pop(key[-1], None)
        self._sources.pop(key, None)

    def credited(self, keys: Iterable[str], source: str) -> "Draft":
        """A copy in which these settings keep their values, but came from `source`."""
        draft = copy.deepcopy(self)
        draft._sources |= {tuple(key.split(".")): source for key in keys}
        return draft

    def to_data(self) -> dict[str, Any]:
        """What a folder's config.yaml holds. A study leaves `train`'s defaults out, since they vary with its arms."""
        data = self.validate().to_data()
        if "study" in data and "train" in data:
            given, evaluation = self._data["train"], data["train"]["evaluation"]
            data["train"]["evaluation"] = {key: evaluation[key] for key in given.get("evaluation", {})}
            data["train"] = {key: value for key, value in data["train"].items() if key in given}
        return data

    def _set(self, key: Key, value: Any) -> None:
        data, section = self._data, Config
        for name in key[:-1]:
            inner = subsection(section, name)
            if inner is None:  # one entry of a value such as train.opponents: the other entries stay
                held = data.get(name, section.model_fields[name].default)
                if isinstance(held, list) and key[:2] == _OPPONENTS:
                    held = dict.fromkeys(map(str, held), 1)
                elif isinstance(held, str) and name == "session":
                    held = {"kind": held}
                data[name] = (held if isinstance(held, dict) else {}) | {key[-1]: value}
                return
            data, section = data.setdefault(name, {}), inner  # type: ignore[assignment]
        if subsection(section, key[-1]) is None:
            data[key[-1]] = value
        elif value is None:
            data.pop(key[-1], None)
        else:
            data.setdefault(key[-1], {})

    def sources(self) -> dict[str, str]:
        """Where each setting that is not left to its default came from."""
        sections = {"rules", "train", "train.evaluation", "tournament", "exploit", "study"}
        return {name: source for key, source in self._sources.items() if (name := ".".join(key)) not in sections}

    def overridden(self, dotted: str) -> bool:
        return self._sources.get(flatten({dotted: {}}, self.name, Path())[-1][0]) == OVERRIDES

    def where(self, *key: str) -> str:
        """The start of a message about a key."""
        prefixes = (key[:length] for length in range(len(key), 0, -1))
        source = next((self._sources[prefix] for prefix in prefixes if prefix in self._sources), self.name)
        return f"{source}: {'.'.join(key)}" if key else source

    def validate(self) -> Config:
        try:
            return Config(**self._data)
        except ValidationError as failure:
            messages: dict[Key, str] = {}
            for error in failure.errors():
                known = [key for key in self._sources if error["loc"][: len(key)] == key]
                text = error["msg"].removeprefix("Value error, ")
                if error["type"] != "value_error":
                    text = f"{text.replace('Input', 'It')}, not {brief(error['input'])}."
                messages.setdefault(max(known, key=len, default=()), text)
            raise ValueError("\n".join(f"{self.where(*key)}: {text}" for key, text in messages.items())) from None

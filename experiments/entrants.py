"""Turns what users enter, names or objects, into labelled agents."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from omaha_agents import BUILT_IN, Champion, agent_folder, blueprint_of, load, without_search
from omaha_env import Agent, Rules
from omaha_env.game import check_agent, check_copyable
from omaha_env.plumbing import brief

Entrants = Mapping[str, Any] | Iterable[Any]
MAX_ENTRANTS = 200
_MOST_NAMED = 20
_log = logging.getLogger(__name__)


class Entry(NamedTuple):
    label: str
    spec: Any  # what `load` takes, or an agent
    folder: Path | None  # in which it was found, if it was not named


def label_of(entry: Any) -> tuple[str, Any]:
    """An entry is `[label=]AGENT`, a path, an agent, or a pair of a label and one of these."""
    if isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[0], str):
        return entry
    if isinstance(entry, os.PathLike):
        return os.fspath(entry), entry
    if not isinstance(entry, str):
        return type(entry).__name__, entry
    label, _, spec = entry.rpartition("=")
    if os.path.exists(entry) or not label:  # noqa: PTH110 (never raises)
        return entry, entry
    first, _, rest = entry.partition("=")
    return (first, rest) if os.path.exists(rest) else (label, spec)  # noqa: PTH110


def _in_order(path: Path) -> str:
    """A run that was extended has snapshots with more digits."""
    return path.name.zfill(20) if path.name.isdigit() else path.name


def is_built_in(spec: Any) -> bool:
    return isinstance(spec, str) and without_search(spec)[0].strip().lower() in BUILT_IN


def _visible(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir(), key=_in_order) if not path.name.startswith(("_", "."))]


def _member(path: Path) -> Path | None:
    """The agent that a folder's file or subfolder holds."""
    if agent_folder(path) or (path.suffix.lower() == ".py" and not path.is_dir()):
        return path
    inside = _visible(path) if path.is_dir() and os.access(path, os.R_OK) else []
    files = [file for file in inside if file.suffix.lower() == ".py"]
    return files[0] if len(files) == 1 else next((file for file in files if file.name.lower() == "bot.py"), None)


def _members(label: str, spec: Any, notes: list[str]) -> Iterator[Entry]:
    """What a folder of bots, or of a run's snapshots, stands for."""
    spec, search = without_search(spec)
    label = without_search(label)[0] if search else label
    named = isinstance(spec, os.PathLike) or (isinstance(spec, str) and spec and not is_built_in(spec))
    if not named or not os.path.isdir(spec) or agent_folder(Path(spec)):  # noqa: PTH112
        return
    members = {path: _member(path) for path in _visible(Path(spec))}
    if ignored := [path.name + "/" * path.is_dir() for path, member in members.items() if member is None]:
        more = f" and {len(ignored) - _MOST_NAMED} more" * (len(ignored) > _MOST_NAMED)
        notes.append(
            f"These are ignored in {os.fspath(spec)}: {', '.join(ignored[:_MOST_NAMED])}{more}. An entry is a .py "
            "file, a folder with bot.py or just one .py file, or an agent's folder."
        )
    for path, member in members.items():
        if member is not None:
            name = path.name if path.is_dir() else path.stem
            name = name if label == os.fspath(spec) else f"{label.rstrip('/')}/{name}"
            yield Entry(name + search, f"{member}{search}" if search else member, Path(spec))


def list_entries(entries: Entrants, notes: list[str]) -> list[Entry]:
    """Each with a label of its own, and none loaded yet. `notes` are told what folders hold besides."""
    if isinstance(entries, str | os.PathLike):
        entries = [entries]
    if not isinstance(entries, Iterable):
        raise ValueError(f"Agents are entered as a list, or as a dictionary by label, not as {brief(entries)}.")
    labelled = (
        [(str(key), spec) for key, spec in entries.items()] if isinstance(entries, Mapping) else map(label_of, entries)
    )
    listed: dict[str, Entry] = {}
    for label, spec in labelled:
        for entry in list(_members(label, spec, notes)) or [Entry(label, spec, None)]:
            if len(listed) == MAX_ENTRANTS:
                raise ValueError(f"At most {MAX_ENTRANTS} agents can be entered.")
            names = (entry.label + f" ({copy})" * (copy > 1) for copy in range(1, MAX_ENTRANTS + 1))
            name = next(name for name in names if name not in listed)
            listed[name] = entry._replace(label=name)
    return list(listed.values())


def agent_of(spec: Any) -> Agent:
    return load(spec) if isinstance(spec, str | os.PathLike) else check_agent(spec)


def load_entrants(entries: Entrants) -> dict[str, Agent]:
    """Agents by label, all in this process."""
    notes: list[str] = []
    agents = {entry.label: agent_of(entry.spec) for entry in list_entries(entries, notes)}
    for note in notes:
        _log.warning(note)
    return agents


def one_agent(entry: Any) -> tuple[str, Agent]:
    """Its label, and the agent."""
    if len(agents := load_entrants([entry])) != 1:
        raise ValueError(f"Name one agent: this folder holds {len(agents)}.")
    [(label, agent)] = agents.items()
    return label, check_copyable(agent)


def champion_caveats(agents: Iterable[Any], rules: Rules) -> list[str]:
    """What any champion among them would warn of in this game, which it then does not."""
    champions = [own for own in map(blueprint_of, agents) if isinstance(own, Champion)]
    return [note for own in champions for note in own.take_caveats(rules)]


def rules_for(agents: Mapping[str, Any], rule_fields: Mapping[str, Any]) -> Rules:
    """The given fields, over the rules that the trained agents share, or else over the default ones."""
    shared = {rules for agent in agents.values() if isinstance(rules := getattr(agent, "rules", None), Rules)}
    return (shared.pop() if len(shared) == 1 else Rules()).replace(**rule_fields)


def check_can_play(agents: Mapping[str, Any], rules: Rules) -> None:
    """An agent refuses a game by raising from its optional `check_rules(rules)`."""
    for label, agent in agents.items():
        try:
            getattr(agent, "check_rules", lambda rules: None)(rules)
        except Exception as error:
            raise ValueError(f"{label} cannot play {describe(rules)}: {error}") from error


def describe(rules: Rules) -> str:
    """The game in a few words."""
    game = "Omaha Hi/Lo" if rules.split == "hi-lo" else "Omaha high"
    session = {"NoneType": "", "CashSession": " cash sessions", "Freezeout": " freezeouts"}[
        type(rules.session).__name__
    ]
    if rules.first_street == "preflop":
        stakes = f"blinds {rules.blinds[0]}/{rules.blinds[1]}"
    else:
        stakes = f"from the {rules.first_street}, ante {rules.ante}, big blind {rules.blinds[1]}"
    board = f", board {rules.board}" if rules.board else ""
    deck = f", {len(rules.deck_cards)} cards to deal" if rules.deck else ""
    return f"{rules.seats}-seat {rules.betting} {game}{session}, {stakes}{board}{deck}"

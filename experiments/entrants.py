"""Turns what users enter, names or objects, into labelled agents."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from omaha_agents import BUILT_IN, agent_folder, load
from omaha_env import Agent, Rules
from omaha_env.game import check_agent
from omaha_env.plumbing import brief

Entrants = Mapping[str, Any] | Iterable[Any]
MAX_ENTRANTS = 200


class Broken(NamedTuple):
    """An entry that has already failed to load."""

    reason: str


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


def _members(spec: Any) -> list[Path]:
    """What a folder of bots, or of a run's snapshots, stands for."""
    named = isinstance(spec, os.PathLike) or (isinstance(spec, str) and spec and spec.strip().lower() not in BUILT_IN)
    if not named or not os.path.isdir(spec) or agent_folder(Path(spec)):  # noqa: PTH112
        return []
    visible = [path for path in sorted(Path(spec).iterdir(), key=_in_order) if not path.name.startswith(("_", "."))]
    return [path for path in visible if path.suffix.lower() == ".py" or agent_folder(path)]


def load_entrants(entries: Entrants, broken: dict[str, str] | None = None) -> dict[str, Agent]:
    """Agents by label. A member of a folder that cannot be loaded goes into `broken`, if given, with the reason."""
    if isinstance(entries, str | os.PathLike):
        entries = [entries]
    if not isinstance(entries, Iterable):
        raise ValueError(f"Agents are entered as a list, or as a dictionary by label, not as {brief(entries)}.")
    labelled = (
        [(str(key), spec) for key, spec in entries.items()] if isinstance(entries, Mapping) else map(label_of, entries)
    )
    agents: dict[str, Agent] = {}

    def enter(label: str, agent: Agent) -> None:
        if len(agents) == MAX_ENTRANTS:
            raise ValueError(f"At most {MAX_ENTRANTS} agents can be entered.")
        names = (label if copy == 1 else f"{label} ({copy})" for copy in range(1, MAX_ENTRANTS + 1))
        agents[next(name for name in names if name not in agents)] = agent

    for label, spec in labelled:
        if isinstance(spec, Broken) and broken is not None:
            broken[label] = spec.reason
            continue
        members = _members(spec)
        if not members:
            enter(label, load(spec) if isinstance(spec, str | os.PathLike) else check_agent(spec))
        for member in members:
            name = member.name if member.is_dir() else member.stem
            name = name if label == os.fspath(spec) else f"{label.rstrip('/')}/{name}"
            try:
                agent = load(member)
            except ValueError as error:
                if broken is None:
                    raise
                broken[name] = str(error)
            else:
                enter(name, agent)
    return agents


def trained_rules(agents: Mapping[str, Agent]) -> dict[str, Rules]:
    return {
        label: rules for label, agent in agents.items() if isinstance(rules := getattr(agent, "rules", None), Rules)
    }


def rules_for(agents: Mapping[str, Agent], rule_fields: Mapping[str, Any]) -> Rules:
    """The given fields, over the rules that the trained agents share, or else over the default ones."""
    shared = set(trained_rules(agents).values())
    return (shared.pop() if len(shared) == 1 else Rules()).replace(**rule_fields)


def check_can_play(agents: Mapping[str, Agent], rules: Rules) -> None:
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

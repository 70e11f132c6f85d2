"""Who is entered in a tournament, and who has been left out."""

import contextlib
import functools
import hashlib
import inspect
import os
import sys
import uuid
from collections import Counter, OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from omaha_agents import agent_folder, blueprint_of, without_search
from omaha_env import Agent, Rules
from omaha_env.game import has_memory
from omaha_env.plumbing import brief, code_file, names_code
from omaha_experiments.entrants import (
    Entrants,
    Entry,
    agent_of,
    champion_caveats,
    check_can_play,
    describe,
    is_built_in,
    list_entries,
    rules_for,
)
from omaha_experiments.tournaments.bot_host import Bot
from omaha_experiments.tournaments.bot_process import BotLostError, BotProcess
from omaha_experiments.tournaments.fingerprints import digest_of
from omaha_experiments.tournaments.player import AgentError, Player

DEFAULT_TIME_LIMIT, MAX_TIME_LIMIT = 60.0, 10**6
MOST_RUNNING = 20  # bots' processes, for each worker, unless one match needs more
_WHAT_MAKES_A_GAME = ("betting", "split", "seats", "first_street", "board", "deck")


class Saved(NamedTuple):
    """An entry that is already loaded, and the folder that holds it."""

    agent: Agent
    folder: Path


@dataclass(eq=False)
class Entrant:
    agent: Agent | Bot
    name: str  # which seeds its random draws. It follows neither its label nor its place in the list
    fingerprint: str | None  # its saved matches stand while this does; an object has none
    has_memory: bool
    rules: Rules | None  # that it was trained for
    other_games: tuple[Rules, ...]
    token: str = field(default_factory=lambda: uuid.uuid4().hex)  # by which a worker knows it again


class Players:
    """The entrants in one process. The bots that have waited longest are stopped, to bound the memory."""

    def __init__(self) -> None:
        self._players: dict[str, Player | BotProcess] = {}
        self._running: OrderedDict[str, BotProcess] = OrderedDict()

    def adopt(self, entrant: Entrant, process: BotProcess) -> None:
        self._players[entrant.token] = process
        self.of([entrant])

    def of(self, entrants: list[Entrant]) -> list[Player | BotProcess]:
        for entrant in entrants:
            agent, token = entrant.agent, entrant.token
            if token not in self._players:
                self._players[token] = (
                    BotProcess(agent, entrant.has_memory) if isinstance(agent, Bot) else Player(agent)
                )
            if isinstance(player := self._players[token], BotProcess):
                self._running[token] = player
                self._running.move_to_end(token)
        while len(self._running) > max(MOST_RUNNING, len(entrants)):
            self._running.popitem(last=False)[1].stop()
        return [self._players[entrant.token] for entrant in entrants]

    def stop(self, entrant: Entrant | None = None) -> None:
        """One bot, or all."""
        for token in [token for token in self._running if entrant is None or token == entrant.token]:
            self._running.pop(token).stop()


@functools.cache
def _built_in_fingerprint(kind: type) -> str:
    return digest_of([Path(inspect.getfile(kind))], kind.__name__.encode())  # a file may hold several


def _name_of(agent: Any) -> str:
    """Networks are told apart by their weights, so that entering one does not rename another."""
    if (blueprint := blueprint_of(agent)) is not agent:
        return f"{_name_of(blueprint)}+search"
    digest, network = hashlib.sha256(), getattr(agent, "network", None)
    if (torch := sys.modules.get("torch")) is None or not isinstance(network, torch.nn.Module):
        return type(agent).__name__
    for weights in network.parameters():
        digest.update(weights.detach().float().cpu().numpy().tobytes())
    return digest.hexdigest()


def _in_process(spec: Any, folder: Path | None) -> Entrant:
    agent = spec.agent if isinstance(spec, Saved) else agent_of(spec)
    fingerprint = None if folder is None else digest_of(folder.rglob("*"))
    fingerprint = _built_in_fingerprint(type(blueprint_of(agent))) if is_built_in(spec) else fingerprint
    fingerprint = fingerprint and fingerprint + without_search(spec)[1]
    rules = rules if isinstance(rules := getattr(agent, "rules", None), Rules) else None
    others = tuple(getattr(agent, "other_games", ())) if rules else ()
    return Entrant(agent, _name_of(agent), fingerprint, has_memory(agent), rules, others)


def names_of(entrants: Iterable[Entrant]) -> list[str]:
    """Those that are alike get numbers."""
    names, seen = [], Counter[str]()
    for entrant in entrants:
        seen[entrant.name] += 1
        names.append(f"{entrant.name} {seen[entrant.name]}")
    return names


class Roster(contextlib.AbstractContextManager["Roster"]):
    """Loads all the entries. A mistake in one that was named is a `ValueError`; one from a folder is left out."""

    def __init__(self, agents: Entrants, field: Entrants | None = None, time_limit: float = DEFAULT_TIME_LIMIT) -> None:
        if isinstance(time_limit, bool) or not (
            isinstance(time_limit, int | float) and 0 < time_limit <= MAX_TIME_LIMIT
        ):
            raise ValueError(
                f"time_limit must be a number of seconds above 0 and up to {MAX_TIME_LIMIT:,}, not {brief(time_limit)}."
            )
        self.players, self.has_field, self._time_limit = Players(), field is not None, float(time_limit)
        self.warnings: list[str] = []
        self.failures: list[dict[str, Any]] = []
        self.sources: dict[str, str | None] = {}  # the fingerprints of those that were given as files or folders
        self._in_folders: set[Entrant] = set()
        listed = [list_entries(entries, self.warnings) for entries in (agents, [] if field is None else field)]
        try:
            self.ranked, self.field = (self._enter(entries) for entries in listed)
        except BaseException:
            self.players.stop()
            raise

    def __exit__(self, *raised: object) -> None:
        self.players.stop()

    def _enter(self, entries: list[Entry]) -> dict[str, Entrant]:
        entered = {}
        for label, spec, folder in entries:
            try:
                entered[label] = entrant = self._load(spec, folder)
            except (ValueError, AgentError) as error:
                if not (folder or isinstance(error, AgentError)):
                    raise
                self.failures.append({"agent": label, "error": str(error), "hand": None})
                self.sources[label] = None
                continue
            if isinstance(spec, str | os.PathLike) and not is_built_in(spec):
                self.sources[label] = entrant.fingerprint
            if folder:
                self._in_folders.add(entrant)
        return entered

    def _load(self, spec: Any, found_in: Path | None) -> Entrant:
        if isinstance(spec, Saved) or is_built_in(spec) or not isinstance(spec, str | os.PathLike):
            return _in_process(spec, agent_folder(spec.folder) if isinstance(spec, Saved) else None)
        text, search = without_search(os.fspath(spec).strip())
        folder = agent_folder(Path(text).expanduser())
        if folder or not names_code(text) or text.startswith("__main__:"):
            return _in_process(spec, folder)
        path = code_file(text)
        process = BotProcess(
            Bot.of(text + search, self._time_limit, shares_folder=path is not None and path.parent == found_in)
        )
        facts, name = process.start(), text
        if path is not None:  # a class's files may all be called agent.py, so the name has the source in it
            own = (path.relative_to(found_in).as_posix() if found_in else path.name) + text.rpartition(path.name)[2]
            name = f"{own} {hashlib.sha256(process.bot.source or b'').hexdigest()}"
        name, fingerprint = name + search, facts.fingerprint + search
        entrant = Entrant(process.bot, name, fingerprint, facts.has_memory, facts.rules, facts.other_games)
        self.players.adopt(entrant, process)
        return entrant

    @property
    def labelled(self) -> list[tuple[str, Entrant]]:
        return [*self.ranked.items(), *self.field.items()]

    @property
    def can_play(self) -> bool:
        return bool(self.ranked and self.field) if self.has_field else len(self.ranked) >= 2

    def rules(self, **fields: Any) -> Rules:
        return rules_for(self.ranked, fields)

    def leave_out(self, label: str, entrant: Entrant, error: str, hand: dict[str, Any] | None = None) -> None:
        del (self.ranked if self.ranked.get(label) is entrant else self.field)[label]
        self.failures.append({"agent": label, "error": error, "hand": hand})
        self.players.stop(entrant)

    def admit(self, rules: Rules) -> None:
        """Ask each whether it can play this game."""
        for label, entrant in self.labelled:
            self.warnings += [note for note in champion_caveats([entrant.agent], rules) if note not in self.warnings]
            [player] = self.players.of([entrant])
            try:
                check_can_play({label: player}, rules)
            except ValueError as error:
                if not (entrant in self._in_folders or isinstance(error.__cause__, BotLostError)):
                    raise
                self.leave_out(label, entrant, str(error))
                continue
            try:
                player.check_copyable()
            except (ValueError, AgentError) as error:
                self.leave_out(label, entrant, str(error))

    def away_from_home(self, rules: Rules) -> list[str]:
        def is_like_this(game: Rules) -> bool:
            return all(getattr(game, name) == getattr(rules, name) for name in _WHAT_MAKES_A_GAME)

        return [
            f"{label} was trained for {describe(entrant.rules)}, and may play this game badly."
            for label, entrant in (self.ranked | self.field).items()
            if entrant.rules and not any(map(is_like_this, (entrant.rules, *entrant.other_games)))
        ]

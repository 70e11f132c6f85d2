"""Runs a tournament from start to finish."""

import os
import signal
from pathlib import Path
from typing import Any

from omaha_env import Rules
from omaha_env.game import check_rules
from omaha_env.histories import HandLog
from omaha_env.plumbing import brief
from omaha_experiments.entrants import Entrants, describe
from omaha_experiments.progress import progress_bar
from omaha_experiments.stopping import Stopped
from omaha_experiments.tournaments.bot_host import Bot
from omaha_experiments.tournaments.dispatch import Dispatcher
from omaha_experiments.tournaments.plan import Plan
from omaha_experiments.tournaments.referee import FoulError
from omaha_experiments.tournaments.roster import DEFAULT_TIME_LIMIT, Roster, names_of
from omaha_experiments.tournaments.schedule import Schedule
from omaha_experiments.tournaments.settings import Settings
from omaha_experiments.tournaments.standings import summarise
from omaha_experiments.tournaments.store import open_store
from omaha_experiments.tournaments.tally import Tally

FORMAT = 1  # of results, and of a run folder's other JSON
_STOPPED = "Play was stopped early. These are the standings so far, in which some agents may not have met."
_LISTS = ("standings", "cross_table", "verdicts", "warnings", "biggest_hands")


def _plan(roster: Roster, settings: Settings) -> Plan:
    labels, entrants = zip(*roster.labelled, strict=True)
    names = (*names_of(roster.ranked.values()), *names_of(roster.field.values()))
    memories = tuple(entrant.has_memory for entrant in entrants)
    return Plan(settings.rules, labels, names, memories, len(roster.ranked), settings.memory_hands)


def _timing(roster: Roster, tally: Tally) -> list[dict[str, Any]]:
    return [
        {"agent": label, "ms_a_decision": float(f"{1000 * seconds / decisions:.3g}")}
        for (label, entrant), (seconds, decisions) in zip(roster.labelled, tally.effort, strict=True)
        if isinstance(entrant.agent, Bot) and decisions
    ]


def _results(roster: Roster, settings: Settings, tally: Tally | None, warnings: list[str]) -> dict[str, Any]:
    head = {
        "format": FORMAT,
        "kind": tally and tally.plan.kind,
        "game": describe(settings.rules),
        "rules": settings.rules.to_dict(),
        "seed": settings.seed,
        "luck": settings.luck,
        "failures": roster.failures,
    }
    summary: dict[str, Any] = {"rounds": 0, "winnings": {}, "timing": []} | {key: [] for key in _LISTS}
    if tally is not None:
        summary = summarise(tally) | {"timing": _timing(roster, tally)}
    summary["warnings"] += roster.away_from_home(settings.rules) + roster.warnings + warnings
    return head | summary


def check_entries(roster: Roster, settings: Settings) -> None:
    if not (roster.can_play or roster.failures):
        raise ValueError(
            " ".join(["A tournament needs at least two agents, or one and a field to play against.", *roster.warnings])
        )
    roster.admit(settings.rules)


def hold(roster: Roster, settings: Settings, matches: Path | None = None) -> dict[str, Any]:
    """`matches` is the file that it saves to and goes on from. Ctrl-C raises `Stopped`, with the results so far."""
    with (
        open_store(matches) as store,
        Dispatcher(roster.players, settings.workers, settings.scheduler, store.commit) as dispatcher,
    ):
        log = None if settings.log is None else dispatcher.enter_context(HandLog(settings.log))
        update = dispatcher.enter_context(progress_bar("Playing", settings.progress))
        while roster.can_play:
            labelled = roster.labelled
            schedule = Schedule(_plan(roster, settings), [entrant for _, entrant in labelled], settings, store)
            try:
                schedule.play(dispatcher, log, update)
            except FoulError as failure:
                roster.leave_out(*labelled[failure.agent], failure.error, failure.hand)
            except KeyboardInterrupt as stop:
                dispatcher.close()
                results = _results(roster, settings, schedule.so_far(), [_STOPPED]) | {"stopped": True}
                raise Stopped(getattr(stop, "number", signal.SIGINT), results, matches is not None) from None
            else:
                return _results(roster, settings, schedule.tally, dispatcher.warnings)
    return _results(roster, settings, None, [])


def tournament(
    agents: Entrants,
    rules: Rules | None = None,
    hands: int | None = None,
    seed: int = 0,
    *,
    field: Entrants | None = None,
    precision: float | None = None,
    freezeouts: int | None = None,
    luck: str = "corrected",
    memory_hands: int = 100,
    time_limit: float = DEFAULT_TIME_LIMIT,
    workers: int | None = 1,
    scheduler: str | None = None,
    log: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Rank agents, given as a list or by label, as objects or as whatever `omaha_agents.load` takes.

    Returns what `omaha tournament --json` prints. docs/tournaments.md describes both.
    """
    with Roster(agents, field, time_limit) as roster:
        game = roster.rules() if rules is None else check_rules(rules)
        where = workers, scheduler, log, progress
        return hold_in(out, roster, Settings(game, seed, hands, freezeouts, precision, luck, memory_hands, *where))


def hold_in(out: str | os.PathLike[str] | None, roster: Roster, settings: Settings) -> dict[str, Any]:
    check_entries(roster, settings)
    if out is None:
        return hold(roster, settings)
    if not isinstance(out, str | os.PathLike):
        raise ValueError(f"out must be the path of a folder, not {brief(out)}.")
    from omaha_experiments.tournaments.folder import hold_in_folder  # its report is slow to import

    return hold_in_folder(Path(out).expanduser(), roster, settings)

"""Profiles an agent, and writes its page."""

import bisect
import contextlib
import math
import os
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from omaha_env import Agent, Rules, View, distinct_moves
from omaha_env.game import check_rules, gives_probabilities, has_memory
from omaha_env.histories import HandLog
from omaha_env.plumbing import seed_key, whole
from omaha_experiments.coaching.policy import blaming
from omaha_experiments.entrants import champion_caveats, check_can_play, describe, one_agent, rules_for
from omaha_experiments.profiles import audit, charts
from omaha_experiments.profiles.playing import Batch, Decisions, Prober, Results, play, seated
from omaha_experiments.profiles.statistics import statistics
from omaha_experiments.progress import progress_bar
from omaha_experiments.report.page import write_profile
from omaha_experiments.report.viewer import viewer_hand
from omaha_experiments.run_folder import write_json
from omaha_experiments.workers import torch_threads

FORMAT, PAGE, DATA = 1, "profile.html", "profile.json"
DEFAULT_HANDS, MAX_HANDS = 40_000, 500_000
_SECONDS = 30.0  # of play, if no number of hands is given
_FIRST_BATCH, _LARGEST_BATCH = 16, 4096
_FEWER_PROBES = 3
_SHOWN, _BIGGEST, _RENAMED = 150, 20, 4000


class Played(NamedTuple):
    batches: list[Batch]
    decisions: Decisions
    results: Results
    names: list[str]  # by seat

    @property
    def hands(self) -> int:
        return len(self.results.won)


class _Table(NamedTuple):
    """What all the hands of a profile share."""

    rules: Rules
    seed: int
    progress: bool

    def play(
        self, own: tuple[str, Agent], other: tuple[str, Agent] | None, hands: int, seconds: float, first: int = 0
    ) -> Played:
        """Batches grow, so that a slow agent stops near its time. Their seeds follow from their first hands."""
        batches, start, done = list[Batch](), time.monotonic(), 0
        remembers = any(has_memory(entry[1]) for entry in (own, other) if entry)
        largest = _FIRST_BATCH if remembers else _LARGEST_BATCH  # so that each copy plays many hands
        lineup = seated(own[1], other[1] if other else None, largest, self.rules.seats)
        blamed = own[0] if other is None or isinstance(other[1], Prober) else f"{own[0]} or {other[0]}"
        with blaming(blamed), torch_threads(1), progress_bar(f"Playing {own[0]}", self.progress, after=2) as update:
            while count := min(max(done, _FIRST_BATCH), largest, hands - done):
                seed = seed_key(self.seed, f"profile {first + done}")
                batches.append(play(lineup, self.rules, count, first + done, seed))
                done, spent = done + count, time.monotonic() - start
                update(max(done / hands, spent / seconds), f"{done:,} hands")
                if spent * (1 + min(done, largest) / done) > seconds:
                    break
        names = [own[0], *[(other or own)[0]] * (self.rules.seats - 1)]
        if not (decisions := [part for batch in batches for part in batch.decisions]):
            raise ValueError(f"The forced bets leave {own[0]} no decision to make: try larger stacks.")
        return Played(batches, Decisions.joined(decisions), Results.joined([own.results for own in batches]), names)


def _find(played: list[Played], number: int) -> tuple[Played, Batch, int]:
    part = next(own for own in reversed(played) if own.batches[0].first_hand <= number)
    batch = part.batches[bisect.bisect(part.batches, number, key=lambda batch: batch.first_hand) - 1]
    return part, batch, number - batch.first_hand


def _for_viewer(
    played: list[Played], number: int, has_probabilities: bool, marks: list[tuple[str, int]]
) -> dict[str, Any]:
    (part, batch, row), chances = _find(played, number), {}
    for rows, steps, moves, probs in batch.answers if has_probabilities else ():
        for index in np.flatnonzero(rows == row):
            [chances[int(steps[index])]] = distinct_moves(moves[index, None], probs[index, None])
    return viewer_hand(str(number + 1), batch.tables.hand(row), part.names, chances, marks)


def _audit(agent: Agent, own: Played, probes: Played, rules: Rules, seed: int) -> list[audit.Check]:
    made, rng = Decisions.joined([own.decisions, probes.decisions]), np.random.default_rng(seed_key(seed, "audit"))
    view = View.concatenate(view for batch in own.batches for view in batch.views)
    hands = np.concatenate([batch.first_hand + view.table for batch in own.batches for view in batch.views])
    rows = np.sort(rng.permutation(len(view))[:_RENAMED])
    return [
        *audit.river_checks(made, rules, rng),
        audit.overfolding(made),
        *audit.size_checks(own.decisions, own.results.is_own),
        audit.suit_check(agent, view[rows], hands[rows], rng),
    ]


def _hands_to_show(played: list[Played], checks: list[audit.Check], agent: Agent) -> list[dict[str, Any]]:
    largest = np.argsort(-np.abs(played[0].results.won).max(1), kind="stable")[:_BIGGEST].tolist()
    marks: dict[int, list[tuple[str, int]]] = {
        number: [] for number in (*range(min(_SHOWN, played[0].hands)), *largest)
    }
    for check in checks:
        for number, step in check.examples * check.found:
            marks.setdefault(number, []).append((check.title, step))
    return [_for_viewer(played, number, gives_probabilities(agent), marks[number]) for number in sorted(marks)]


def _write_log(log: HandLog, played: Played) -> None:
    for batch in played.batches:
        for row in range(len(batch.tables)):
            log.write(batch.tables.hand(row), played.names, hand=batch.first_hand + row + 1)


def _notes(entries: list[tuple[str, Agent]], rules: Rules) -> list[str]:
    notes = list(dict.fromkeys(champion_caveats((agent for _, agent in entries), rules)))
    notes += [f"{entries[0][0]} gives no probabilities, so its moves are counted."] * (
        not gives_probabilities(entries[0][1])
    )
    notes += [
        f"{label} has memory: each seat at {_FIRST_BATCH} tables has its own copy."
        for label, own in entries
        if has_memory(own)
    ]
    return notes + ["These are single hands: the session of the rules plays no part."] * (rules.session is not None)


def _summary(played: Played, rules: Rules) -> dict[str, Any]:
    found = statistics(played.decisions, played.results, rules.first_street == "preflop")
    return {"agent": played.names[0], "hands": played.hands, "statistics": found}


def profile(
    agent: Any,
    rules: Rules | None = None,
    hands: int | None = None,
    seed: int = 0,
    *,
    beside: Any = None,
    against: Any = None,
    seconds: float | None = None,
    out: str | os.PathLike[str] | None = None,
    log: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """What `omaha profile --json` prints. `out` is a folder for profile.html. docs/understanding.md describes both.

    The agent plays itself, or one seat at a table of `against`. `beside` is another whose statistics are shown too.
    Play stops after about `seconds`: by default 30, or with `hands` never.
    """
    own, (second, other) = (
        one_agent(agent),
        (None if entry is None else one_agent(entry) for entry in (beside, against)),
    )
    entries = [entry for entry in (own, second, other) if entry]
    rules = rules_for(dict([own]), {}) if rules is None else check_rules(rules)
    wanted = DEFAULT_HANDS if hands is None else whole(hands, "hands", _FIRST_BATCH, MAX_HANDS)
    notes, table = (
        _notes(entries, rules),
        _Table(rules.replace(session=None), whole(seed, "seed", 0, 2**128 - 1), progress),
    )
    check_can_play(dict(entries), table.rules)
    if (folder := None if out is None else Path(out).expanduser()) is not None:
        folder.mkdir(parents=True, exist_ok=True)
    seconds = (seconds or (_SECONDS if hands is None else math.inf)) / (1 + bool(second))
    with contextlib.nullcontext() if log is None else HandLog(Path(log).expanduser()) as hand_log:
        played = table.play(own, other, wanted, seconds)
        if hand_log is not None:
            _write_log(hand_log, played)
    if played.hands < wanted:
        notes.append(f"Play is slow, so it was stopped after {played.hands:,} hands. --hands sets their number.")
    probes = table.play(
        own, ("prober", Prober()), -(-played.hands // _FEWER_PROBES), seconds / _FEWER_PROBES, played.hands
    )
    with blaming(own[0]), torch_threads(1):
        checks = _audit(own[1], played, probes, table.rules, seed)
    found = {"format": FORMAT, "game": describe(table.rules), "rules": table.rules.to_dict(), "seed": seed}
    found |= _summary(played, rules) | {"against": other and other[0], "notes": notes}
    found["beside"] = second and _summary(table.play(second, other, played.hands, seconds), rules)
    found |= {
        "starting_hands": charts.starting_hands(played.decisions, rules),
        "bet_sizes": charts.bet_sizes(played.decisions),
        "river": charts.river_play(played.decisions, rules),
        "audit": [check.to_dict() for check in checks],
    }
    if folder is not None:
        write_json(folder / DATA, found)
        write_profile(folder / PAGE, found, _hands_to_show([played, probes], checks, own[1]))
    return found

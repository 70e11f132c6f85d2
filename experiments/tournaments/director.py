"""Runs a tournament from start to finish."""

import contextlib
import itertools
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

from omaha_agents import Champion
from omaha_env import Agent, Freezeout, Rules
from omaha_env.game import MAX_HANDS, check_copyable, check_rules, has_memory
from omaha_env.histories import HandLog
from omaha_env.plumbing import brief, one_of, whole
from omaha_experiments.entrants import Entrants, check_can_play, describe, load_entrants, rules_for, trained_rules
from omaha_experiments.progress import Update, progress_bar
from omaha_experiments.tournaments.batch import Job, Score
from omaha_experiments.tournaments.dispatch import Dispatcher
from omaha_experiments.tournaments.plan import LUCK, Plan
from omaha_experiments.tournaments.referee import FoulError
from omaha_experiments.tournaments.standings import summarise, too_short
from omaha_experiments.tournaments.tally import Tally
from omaha_experiments.workers import MAX_WORKERS

FORMAT = 1  # of results, and of a run folder's other JSON
DEFAULT_HANDS, DEFAULT_FREEZEOUTS = 20_000, 1000
_WHAT_MAKES_A_GAME = ("betting", "split", "seats", "first_street", "board", "deck")
_LISTS = ("standings", "cross_table", "verdicts", "warnings", "biggest_hands")


@dataclass(frozen=True)
class Length:
    """When to stop: at whichever of these comes first."""

    hands: int | None
    freezeouts: int | None
    precision: float | None

    def most_rounds(self, plan: Plan) -> float:
        if self.freezeouts is not None:
            return plan.rounds_for(self.freezeouts)
        return math.inf if self.hands is None or plan.freezeout else plan.rounds_for(self.hands)

    def share_done(self, tally: Tally) -> float:
        shares = [tally.rounds / self.most_rounds(tally.plan)]
        if self.hands is not None:
            shares.append(tally.win_rates.bottom.min() / self.hands)
        if self.precision is not None:
            margins = [tally.scores.margin.max(), *(rates.margin for rates in tally.head_to_head.values())]
            narrow = (self.precision / max(*margins, 1e-9)) ** 2
            shares.append(min(narrow, 0.99 if too_short(tally) else 1))
        return float(max(shares))


def check_length(rules: Rules, hands: int | None, freezeouts: int | None, precision: float | None) -> Length:
    in_freezeouts = isinstance(rules.session, Freezeout)
    if freezeouts is not None and not in_freezeouts:
        raise ValueError("A number of freezeouts needs rules with a freezeout session, such as --session freezeout.")
    if precision is not None and not (isinstance(precision, Real) and 0 < precision < math.inf):
        raise ValueError(f"precision must be a number above 0, not {brief(precision)}.")
    if hands is None and freezeouts is None and precision is None:
        return Length(None, DEFAULT_FREEZEOUTS, None) if in_freezeouts else Length(DEFAULT_HANDS, None, None)
    return Length(
        None if hands is None else whole(hands, "hands", 1, 1000 * MAX_HANDS),
        None if freezeouts is None else whole(freezeouts, "freezeouts", 1, MAX_HANDS),
        precision,
    )


def _logged(scores: Iterable[Score], log: HandLog | None) -> Iterator[Score]:
    for score in scores:
        if log is not None:
            for hand, players in score.hands:
                log.write(hand, players)
        yield score


def _play(
    plan: Plan, agents: list[Agent], length: Length, dispatcher: Dispatcher, log: HandLog | None, update: Update
) -> Tally:
    tally, matches, most = Tally(plan), plan.matches(), length.most_rounds(plan)

    def sizes() -> Iterator[int]:
        for start in itertools.takewhile(lambda start: start < most, itertools.count(0, plan.batch_rounds)):
            yield int(min(plan.batch_rounds, most - start))

    jobs = (Job(plan, match, batch, size, log is not None) for batch, size in enumerate(sizes()) for match in matches)
    scores = dispatcher.scores(agents, jobs, len(matches) * most / plan.batch_rounds)
    with contextlib.closing(scores):  # type: ignore[type-var]
        for size in sizes():
            tally.add(size, _logged(itertools.islice(scores, len(matches)), log))
            done = length.share_done(tally)
            update(done, f"{tally.win_rates.bottom.min():,.0f} hands each")
            if done >= 1:
                break
    return tally


def _away_from_home(agents: dict[str, Agent], rules: Rules) -> list[str]:
    def is_like_this(game: Rules) -> bool:
        return all(getattr(game, name) == getattr(rules, name) for name in _WHAT_MAKES_A_GAME)

    return [
        f"{label} was trained for {describe(own)}, and may play this game badly."
        for label, own in trained_rules(agents).items()
        if not any(map(is_like_this, (own, *getattr(agents[label], "other_games", ()))))
    ]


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
    workers: int | None = 1,
    scheduler: str | None = None,
    log: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Rank agents, given as a list or by label, as objects or as whatever `omaha_agents.load` takes.

    Returns what `omaha tournament --json` prints. docs/tournaments.md describes both.
    """
    broken: dict[str, str] = {}
    ranked = load_entrants(agents, broken)
    opponents = {} if field is None else load_entrants(field, broken)
    rules = rules_for(ranked, {}) if rules is None else check_rules(rules)
    if (len(ranked) < 2 if field is None else not (ranked and opponents)) and not broken:
        raise ValueError("A tournament needs at least two agents, or one and a field to play against.")
    champions = [agent for agent in (*ranked.values(), *opponents.values()) if isinstance(agent, Champion)]
    caveats = list(dict.fromkeys(caveat for agent in champions for caveat in agent.take_caveats(rules)))
    for entrants in (ranked, opponents):
        check_can_play(entrants, rules)
        for label in list(entrants):
            try:
                check_copyable(entrants[label])
            except ValueError as error:
                broken[label] = str(error)
                del entrants[label]
    length, seed = check_length(rules, hands, freezeouts, precision), whole(seed, "seed", 0, 2**128 - 1)
    luck, memory_hands = one_of(luck, LUCK, "luck"), whole(memory_hands, "memory_hands", 1, 10**6)
    workers = None if workers is None else whole(workers, "workers", 1, MAX_WORKERS)

    failures: list[dict[str, Any]] = [{"agent": label, "error": error, "hand": None} for label, error in broken.items()]
    summary: dict[str, Any] = {"rounds": 0, "winnings": {}} | {key: [] for key in _LISTS}
    kind = None
    with Dispatcher(workers, scheduler) as dispatcher:
        hand_log = None if log is None else dispatcher.enter_context(HandLog(log))
        update = dispatcher.enter_context(progress_bar("Playing", progress))
        # After a failure play starts again, so the standings are those of a tournament that the agent never entered.
        while len(ranked) >= 2 if field is None else ranked and opponents:
            players = [*ranked.values(), *opponents.values()]
            sessions = memory_hands if rules.session is None and any(map(has_memory, players)) else None
            plan = Plan(rules, (*ranked, *opponents), len(ranked), seed, luck, sessions)
            try:
                summary, kind = summarise(_play(plan, players, length, dispatcher, hand_log, update)), plan.kind
                break
            except FoulError as failure:
                label = plan.labels[failure.agent]
                del (ranked if failure.agent < plan.ranked else opponents)[label]
                failures.append({"agent": label, "error": failure.error, "hand": failure.hand})
    summary["warnings"] += _away_from_home(ranked | opponents, rules) + caveats + dispatcher.warnings
    head = {
        "format": FORMAT,
        "kind": kind,
        "game": describe(rules),
        "rules": rules.to_dict(),
        "seed": seed,
        "luck": luck,
    }
    return head | {"failures": failures} | summary

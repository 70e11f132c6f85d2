"""Plays the hands that a profile is made from, and keeps every decision."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np

from omaha_env import CALL, Actions, Agent, Lineup, Rules, Tables, View, sample_moves
from omaha_experiments.coaching.policy import answer

_MOST_MOVES = 200  # of a hand, after which raises are played as calls
OWN, OTHER = range(2)


class Columns:
    """A dataclass of arrays that share their first axis."""

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, own.name)[rows] for own in fields(self)))  # type: ignore[arg-type]

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        columns = ([getattr(part, own.name) for part in parts] for own in fields(cls))  # type: ignore[arg-type]
        return cls(*map(np.concatenate, columns))


@dataclass
class Decisions(Columns):
    """A row for each of the agent's decisions. Amounts are in chips."""

    hand: np.ndarray
    step: np.ndarray  # how many moves came before it
    seat: np.ndarray
    position: np.ndarray
    street: np.ndarray
    hole: np.ndarray
    board: np.ndarray
    live: np.ndarray
    pot: np.ndarray  # without the part of a bet that the seat cannot call
    to_call: np.ndarray
    can_raise: np.ndarray
    fixed_size: np.ndarray  # as in limit
    bets: np.ndarray  # bets and raises in this round so far; blinds are none
    callers: np.ndarray  # seats that have paid to call in this round
    closes: np.ndarray  # a call ends the round
    is_first: np.ndarray  # the seat's first decision of the hand
    raised_last: np.ndarray  # it made the last raise before the flop
    move: np.ndarray
    lift: np.ndarray  # of a raise above a call, as far as another seat can match it
    smallest: np.ndarray  # it is the smallest raise, and larger ones were legal
    all_in: np.ndarray  # it puts the seat, or all the others, all-in
    chances: np.ndarray  # (rows, 3): of a fold, a call and a raise

    def __len__(self) -> int:
        return len(self.hand)


@dataclass
class Results(Columns):
    """A row for each hand, and a column for each seat."""

    is_own: np.ndarray
    position: np.ndarray
    won: np.ndarray  # big blinds
    saw_flop: np.ndarray
    showdown: np.ndarray


class Batch(NamedTuple):
    tables: Tables
    first_hand: int
    results: Results
    decisions: list[Decisions]
    answers: list[tuple[np.ndarray, ...]]  # of each call: its tables, their steps, and the moves and probabilities
    views: list[View]  # a few of the decisions


class Prober:
    """Bets and calls at random and never folds, so that an agent meets the spots that its own play avoids."""

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        moves = Actions(view.rules).moves(view)
        raises = moves[np.arange(len(view)), np.minimum(rng.integers(3, 5, len(view)), moves.shape[1] - 1)]
        chance = np.where(view.to_call > 0, 0.1, np.array([0.2, 0.2, 0.2, 0.6])[view.street])
        return np.where(rng.random(len(view)) < chance, raises, CALL)


def seated(agent: Agent, against: Agent | None, tables: int, seats: int) -> Lineup:
    """The agent takes every seat, or one at a table of the other."""
    lineup = Lineup([agent, against or agent], tables, seats)
    lineup.seated[:] = np.where((np.arange(seats) == 0) | (against is None), OWN, OTHER)
    return lineup


def play(lineup: Lineup, rules: Rules, count: int, first_hand: int, seed: int) -> Batch:
    """One hand at each of the first `count` tables. The button is random."""
    tables, rng = Tables(rules, count, seed, None, copy=False, deal_on=False), np.random.default_rng(seed)
    step, is_own = tables.reset(), lineup.seated[:count] == OWN
    position, saw_flop = tables.stats().position, np.zeros(is_own.shape, bool)
    parts, answers, views = [], list[tuple[np.ndarray, ...]](), []
    while len(rows := np.flatnonzero(step.seat >= 0)):
        made = np.zeros(count, np.int64)
        for index, player, asked in lineup.to_act(rows, step.seat[rows]):
            moves, probs = answer(player, view := tables.view(asked), rng)
            made[asked] = drawn = np.minimum(
                sample_moves(moves, probs, rng), CALL if view.history.shape[1] > _MOST_MOVES else 2**62
            )
            saw_flop[asked] |= ~view.folded & (view.street > 0)[:, None]
            if index == OWN:
                parts.append(_decisions(view, first_hand + asked, position[asked, view.seat], drawn, moves, probs))
                answers.append((asked, parts[-1].step, moves, probs))
                views.append(view[rng.random(len(view)) < 0.05])
        step = tables.play(made[rows], rows)
    for row, seat in lineup.to_tell(np.arange(count)):
        lineup.tell(row, seat, tables.hand(row))
    stats = tables.stats()
    results = Results(is_own, position, stats.rewards, saw_flop | (stats.showdown > 0), stats.showdown > 0)
    return Batch(tables, first_hand, results, parts, answers, views)


def _decisions(
    view: View, hands: np.ndarray, position: np.ndarray, drawn: np.ndarray, moves: np.ndarray, probs: np.ndarray
) -> Decisions:
    every, (streets, seats, made, paid) = np.arange(len(view)), view.history.transpose(2, 0, 1)
    now, own, opened = streets == view.street[:, None], seats == view.seat[:, None], (streets == 0) & (made > 0)
    others = ~view.folded & (np.arange(view.rules.seats) != view.seat[:, None])
    level, totals = view.bets[every, view.seat] + view.to_call, view.stacks + view.bets
    most = np.minimum(totals[every, view.seat], (totals * others).max(1))
    return Decisions(
        hand=hands,
        step=(seats >= 0).sum(1),
        seat=view.seat.copy(),
        position=position,
        street=view.street.copy(),
        hole=view.hole.astype(np.int8),
        board=view.board.astype(np.int8),
        live=others.sum(1) + 1,
        pot=view.pot - np.maximum(view.bets - level[:, None], 0).sum(1),
        to_call=view.to_call.copy(),
        can_raise=view.can_raise.copy(),
        fixed_size=view.betting == "limit",
        bets=(now & (made > 0)).sum(1),
        callers=(now & (made == CALL) & (paid > 0)).sum(1),
        closes=~(others & (view.stacks > 0) & (view.bets < level[:, None])).any(1),
        is_first=~own.any(1),
        raised_last=(own & opened & (opened.cumsum(1) == opened.sum(1, keepdims=True))).any(1),
        move=drawn,
        lift=np.where(drawn > 0, np.minimum(drawn, most) - level, 0),
        smallest=(drawn > 0) & (drawn == view.min_raise) & (drawn < most),
        all_in=(drawn > 0) & (drawn >= most),
        chances=np.column_stack([(probs * kind).sum(1) for kind in (moves < CALL, moves == CALL, moves > 0)]),
    )

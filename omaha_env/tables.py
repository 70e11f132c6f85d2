"""Thousands of tables, stepped in one compiled call."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from omaha_env.actions import DEFAULT_BET_SIZES, Actions, BetSizes
from omaha_env.checks import flag, integers, row_numbers, whole
from omaha_env.dealer import Dealer
from omaha_env.encodings import NO_OBSERVATIONS, BuiltIn, Custom, Encoding, encoder_for
from omaha_env.engine import stepping
from omaha_env.engine.stepping import ACTIONS, DEAL, LOOK, MAX_SKIPPED, MOVES, STUCK, Report
from omaha_env.hand import Hand, hand_at
from omaha_env.rules import Rules
from omaha_env.threads import MAX_THREADS, side_by_side
from omaha_env.view import View

MAX_TABLES = 2**22
_ROWS_A_THREAD = 128  # waking a thread costs more than stepping fewer
_ROWS_A_PART = 2048  # about what the processor's cache holds


@dataclass(frozen=True, slots=True)
class Step:
    """What a step leaves, with a row for every table. Rewards are by seat, in units of `rules.blinds[1]`."""

    obs: np.ndarray  # for the seat to act
    mask: np.ndarray
    seat: np.ndarray
    done: np.ndarray  # this step ended a hand, and the next has been dealt
    rewards: np.ndarray
    skipped_hands: np.ndarray  # dealt during this step and over before anyone could act
    skipped_rewards: np.ndarray
    session_over: np.ndarray  # this step ended a cash session or freezeout, and the next has begun
    session_rewards: np.ndarray  # that session's totals, skipped hands included
    places: np.ndarray  # that freezeout's finishing places, from 1


def never_a_decision(who: str = "any seat") -> ValueError:
    return ValueError(
        f"{MAX_SKIPPED:,} hands in a row ended before {who} had a decision. "
        "Give the seats stacks that the blinds and antes do not put all-in."
    )


class Tables:
    """`count` tables of one game. Each has its own random stream, so play and `threads` never change the deals.

    `encoding=None` leaves observations out. With `copy=False` every step returns the same `Step`, rewritten in place.

    >>> tables = Tables(Rules(), 1000, seed=0)
    >>> step = tables.reset()
    >>> step = tables.step(np.zeros(1000, int))  # every button folds its small blind
    >>> bool(step.done.all()), float(step.rewards.min())
    (True, -0.5)
    """

    _backwards = False

    def __init__(
        self,
        rules: Rules,
        count: int,
        seed: int | None = None,
        encoding: Encoding | None = "cards",
        bet_sizes: BetSizes = DEFAULT_BET_SIZES,
        threads: int = 1,
        *,
        copy: bool = True,
    ) -> None:
        count = whole(count, "The number of tables", 1, MAX_TABLES)
        self._actions = Actions(rules, bet_sizes)
        self._encoder = None if encoding is None else encoder_for(encoding, rules)
        self._threads, self._copy = whole(threads, "threads", 1, MAX_THREADS), flag(copy, "copy")
        self._dealer = Dealer(rules, count, seed)
        self._choices = np.zeros(count, np.int64)
        self._allowed = np.zeros((count, len(self._actions)), np.bool_)
        self._kept = self._new_step()
        self._kept_is_current = self._dealt = False

    @property
    def rules(self) -> Rules:
        return self._dealer.rules

    @property
    def actions(self) -> Actions:
        return self._actions

    def __len__(self) -> int:
        return len(self._choices)

    def reset(self, seed: int | None = None) -> Step:
        """Abandon the hands in progress and deal new ones. A seed starts the streams again."""
        if seed is not None:
            self._dealer.reseed(seed)
        self._dealer.abandon_sessions(self._dealer.rows)
        self._dealt = True
        return self._advance(DEAL, self._dealer.rows, self._choices)

    def step(self, actions: Any, rows: Any = None) -> Step:
        """Take one action at each table, or at each of `rows` while the others wait."""
        rows, actions = self._take(actions, rows, "actions")
        bad = stepping.first_masked(self._allowed, rows, actions)
        if bad >= 0:
            raise self._actions._refusal(self._dealer.view(rows[bad : bad + 1]), actions[bad])
        return self._advance(ACTIONS, rows, actions)

    def play(self, moves: Any, rows: Any = None) -> Step:
        """The same as `step`, in chips."""
        rows, moves = self._take(moves, rows, "moves")
        self._dealer.check_moves(moves, rows)
        return self._advance(MOVES, rows, moves)

    def view(self, rows: Any = None) -> View:
        """What the seats to act are shown."""
        return self._dealer.view(self._rows(rows))

    def hand(self, row: int) -> Hand:
        """A copy of one table's hand in progress, hidden cards and all."""
        return hand_at(self._dealer, int(self._rows([row])[0]))

    def _rows(self, rows: Any) -> np.ndarray:
        if not self._dealt:
            raise RuntimeError("No hands are dealt: call reset() first.")
        return self._dealer.rows if rows is None else row_numbers(rows, len(self))

    def _take(self, choices: Any, rows: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
        numbers = self._rows(rows)
        if rows is not None and len(np.unique(numbers)) < len(numbers):
            raise ValueError(f"Table {np.bincount(numbers).argmax()} is in rows twice; a step plays each table once.")
        own = self._choices[: len(numbers)]
        np.copyto(own, integers(choices, name, numbers.shape), casting="unsafe")
        return numbers, own

    def _new_step(self) -> Step:
        count, by_seat, encoder = len(self), (len(self), self.rules.seats), self._encoder
        return Step(
            obs=np.empty((count, 0), np.float32)
            if encoder is None
            else np.empty((count, *encoder.shape), encoder.dtype),
            mask=np.empty_like(self._allowed),
            seat=np.empty(count, np.int64),
            done=np.zeros(count, np.bool_),
            rewards=np.zeros(by_seat),
            skipped_hands=np.zeros(count, np.int64),
            skipped_rewards=np.zeros(by_seat),
            session_over=np.zeros(count, np.bool_),
            session_rewards=np.zeros(by_seat),
            places=np.zeros(by_seat),
        )

    def _advance(self, task: int, rows: np.ndarray, choices: np.ndarray) -> Step:
        if self._copy and len(rows) == len(self):  # every row is rewritten, so no copy is needed
            self._kept_is_current = False
            return self._run(task, rows, choices, self._new_step())
        kept = self._kept
        if len(rows) < len(self) and not self._kept_is_current:
            self._run(LOOK, self._dealer.rows, self._choices, kept)
        self._run(task, rows, choices, kept)
        self._kept_is_current = True
        return Step(*(getattr(kept, name).copy() for name in Step.__slots__)) if self._copy else self._reused

    @functools.cached_property
    def _reused(self) -> Step:
        """Views of the arrays that the engine writes, so that reshaping one cannot send it out of bounds."""
        return Step(*(getattr(self._kept, name)[:] for name in Step.__slots__))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_reused"}  # a copy needs its own views

    def _clear_results(self, step: Step, part: slice) -> None:
        for results in (step.done, step.rewards, step.skipped_hands, step.skipped_rewards):
            results[part].fill(0)
        if self.rules.session is not None:
            for results in (step.session_over, step.session_rewards, step.places):
                results[part].fill(0)

    def _parts(self, size: int, threads: int) -> list[slice]:
        """Every other step takes them backwards, to begin with those that the last step left in the cache."""
        count = max(size // _ROWS_A_PART, threads, 1)
        parts = [slice(size * part // count, size * (part + 1) // count) for part in range(count)]
        self._backwards = not self._backwards
        return parts[::-1] if self._backwards else parts

    def _run(self, task: int, rows: np.ndarray, choices: np.ndarray, step: Step) -> Step:
        dealer, encoder = self._dealer, self._encoder
        engine = (dealer.states, dealer.histories, dealer.games, dealer.ranks, self._actions._menus, task)
        report = Report(*(getattr(step, name) for name in Report._fields))
        encoding = encoder.arguments(step.obs) if isinstance(encoder, BuiltIn) else NO_OBSERVATIONS

        in_order = rows is dealer.rows  # so each thread can look after its own rows of the step
        if not in_order:
            self._clear_results(step, slice(None))

        def work(part: slice) -> int:
            if in_order and step is self._kept:
                self._clear_results(step, part)
            longest = stepping.step_rows(*engine, rows[part], choices[part], self._allowed, report, *encoding)
            if in_order:
                step.mask[part] = self._allowed[part]
            return longest

        threads = min(self._threads, len(rows) // _ROWS_A_THREAD)
        longest = side_by_side(work, self._parts(len(rows), threads), threads)
        if STUCK in longest:
            self._dealt = False
            raise never_a_decision()
        dealer.make_room(max(longest))
        if not in_order:
            np.copyto(step.mask, self._allowed)
        if isinstance(encoder, Custom) and len(rows):
            step.obs[rows] = encoder(dealer.view(rows))
        return step

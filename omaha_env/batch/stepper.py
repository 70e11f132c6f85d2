"""Runs the stepping kernel over a dealer's tables, and looks after the arrays that it writes."""

import functools
import operator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from omaha_env.batch.skipping import play_to_decision
from omaha_env.batch.threads import MAX_THREADS, side_by_side
from omaha_env.encodings.encoders import Encoder, Encoding, FunctionEncoder
from omaha_env.encodings.registry import encoder_for
from omaha_env.engine.state import NOBODY
from omaha_env.engine.tables import stepping
from omaha_env.engine.tables.stepping import LOOK, SKIP, Report
from omaha_env.game.actions import Actions, BetSizes
from omaha_env.game.dealer import Dealer
from omaha_env.game.rules import Rules
from omaha_env.plumbing import flag, whole

NO_OBS = np.empty((0, 0), np.float32)  # for a kernel that is to write none
_reported = operator.attrgetter(*Report._fields)
_ROWS_A_THREAD = 128  # waking a thread costs more than stepping fewer
_ROWS_A_PART = 2048  # about what the processor's cache holds


@dataclass(frozen=True, slots=True)
class Step:
    """What a step leaves, with a row for every table. Rewards are by seat, in units of `rules.blinds[1]`."""

    obs: np.ndarray  # for the seat to act; zeros at a finished table
    mask: np.ndarray
    seat: np.ndarray
    done: np.ndarray  # this step ended a hand; tables that deal on have dealt the next
    rewards: np.ndarray
    skipped_hands: np.ndarray  # dealt during this step and over before anyone could act
    skipped_rewards: np.ndarray
    session_over: np.ndarray  # this step ended a cash session or freezeout
    session_rewards: np.ndarray  # that session's totals, skipped hands included
    places: np.ndarray  # that freezeout's finishing places, from 1


class Settings(NamedTuple):
    actions: Actions
    encoder: Encoder | None
    threads: int
    copy: bool
    deal_on: bool

    @staticmethod
    def of(
        rules: Rules, encoding: Encoding | None, bet_sizes: BetSizes, threads: int, copy: bool, deal_on: bool
    ) -> "Settings":
        return Settings(
            Actions(rules, bet_sizes),
            None if encoding is None else encoder_for(encoding, rules),
            whole(threads, "threads", 1, MAX_THREADS),
            flag(copy, "copy"),
            flag(deal_on, "deal_on"),
        )


class Stepper:
    def __init__(self, dealer: Dealer, settings: Settings) -> None:
        self.dealer, self.settings = dealer, settings
        self._allowed = np.zeros((len(dealer.rows), len(settings.actions)), np.bool_)
        self._kept = self._new_step()
        self._kept_is_current = self._allowed_is_current = self._backwards = False

    def first_masked(self, rows: np.ndarray, actions: np.ndarray) -> int:
        if not self._allowed_is_current:
            self._look()
        return stepping.first_masked(self._allowed, rows, actions)

    def advance(self, task: int, rows: np.ndarray, choices: np.ndarray) -> Step:
        """Do a task of the kernel's at distinct `rows`, with legal `choices`."""
        copy, everywhere = self.settings.copy, len(rows) == len(self._allowed)
        if not (everywhere or self._kept_is_current):
            self._look()
        self._kept_is_current = False
        if copy and everywhere:  # every row is rewritten, so no copy is needed
            return self._run(task, rows, choices, self._new_step())
        kept = self._run(task, rows, choices, self._kept)
        self._kept_is_current = True
        return Step(*(getattr(kept, name).copy() for name in Step.__slots__)) if copy else self._reused

    def _look(self) -> None:
        self._run(LOOK, self.dealer.rows, self.dealer.rows, self._kept)
        self._kept_is_current = True

    @functools.cached_property
    def _reused(self) -> Step:
        """Views of the arrays that the engine writes, so that reshaping one cannot send it out of bounds."""
        return Step(*(getattr(self._kept, name)[:] for name in Step.__slots__))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_reused"}  # a copy needs its own views

    def _new_step(self) -> Step:
        count, encoder = len(self._allowed), self.settings.encoder
        by_seat = (count, self.dealer.rules.seats)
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

    def _clear_results(self, step: Step, part: slice) -> None:
        for results in (step.done, step.rewards, step.skipped_hands, step.skipped_rewards):
            results[part].fill(0)
        if self.dealer.rules.session is not None:
            for results in (step.session_over, step.session_rewards, step.places):
                results[part].fill(0)

    def _parts(self, size: int, threads: int) -> list[slice]:
        """Every other step takes them backwards, to begin with those that the last step left in the cache."""
        count = max(size // _ROWS_A_PART, threads, 1)
        if count == 1:
            return [slice(size)]
        parts = [slice(size * part // count, size * (part + 1) // count) for part in range(count)]
        self._backwards = not self._backwards
        return parts[::-1] if self._backwards else parts

    def _run(self, task: int, rows: np.ndarray, choices: np.ndarray, step: Step) -> Step:
        dealer, (actions, encoder, threads, _, deal_on) = self.dealer, self.settings
        engine = (dealer.states, dealer.writable_histories(), dealer.games, dealer.ranks, actions._menus)
        lookups = None if encoder is None else encoder.lookups
        report = Report(*_reported(step))
        outputs = (self._allowed, report, lookups, NO_OBS if lookups is None else step.obs)

        in_order = rows is dealer.rows  # so each thread can look after its own rows of the step
        if not in_order:
            self._clear_results(step, slice(None))

        def work(part: slice) -> int:
            if in_order and step is self._kept:
                self._clear_results(step, part)
            finished = stepping.step_rows(*engine, task, deal_on, rows[part], choices[part], *outputs)
            if in_order:
                step.mask[part] = self._allowed[part]
            return finished

        def skip(finished: np.ndarray) -> np.ndarray:
            stepping.step_rows(*engine, SKIP, deal_on, finished, finished, *outputs)
            return finished

        threads = min(threads, len(rows) // _ROWS_A_THREAD)
        skips = any(side_by_side(work, self._parts(len(rows), threads), threads)) and deal_on and task != LOOK
        if skips:
            play_to_decision(dealer, rows, skip)
        if skips or not in_order:
            np.copyto(step.mask, self._allowed)
        self._allowed_is_current = True
        if isinstance(encoder, FunctionEncoder):
            step.obs[rows] = 0
            if len(waiting := rows[dealer.seat[rows] != NOBODY]):
                step.obs[waiting] = encoder(dealer.view(waiting))
        return step

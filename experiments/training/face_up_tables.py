"""Omaha tables for the policy-gradient learner. They stand on `Dealer`, as `Tables` does, to see hands to their end."""

from typing import Any

import numpy as np

from omaha_env import Actions, Rules
from omaha_env.checks import seed_key
from omaha_env.dealer import Dealer
from omaha_env.encodings import built_in
from omaha_env.engine import face_up, luck
from omaha_env.engine.odds import odds_tables
from omaha_env.engine.starting_hands import starting_hands
from omaha_env.engine.state import NOBODY
from omaha_env.engine.stepping import MAX_SKIPPED
from omaha_env.tables import never_a_decision
from omaha_experiments.training.rollouts import Turn

_RUNOUTS = 32  # fewer than a tournament's: here time is worth more than the last of the luck


class FaceUpTables:
    """A `Game` whose critic sees the other seats' cards. `without_luck` takes the board's luck out of the scores."""

    def __init__(
        self, rules: Rules, count: int, seed: int, encoding: str, actions: Actions, without_luck: bool = True
    ) -> None:
        self.dealer = Dealer(rules, count, seed)
        self._encoder, self._actions, self._without_luck = built_in(encoding), actions, without_luck
        self._key = np.uint64(seed_key(seed, "luck"))
        self._shares, self._marks = np.zeros((count, rules.seats)), np.zeros((count, 2), np.int64)
        self._terms = np.zeros((count, rules.seats, luck.TERMS))

    def deal(self) -> Turn:
        rows = self.dealer.rows
        for _ in range(MAX_SKIPPED):
            self.dealer.deal(rows)
            if (self.dealer.seat != NOBODY).any():
                luck.follow_deal(*self._following(rows))
                self._terms.fill(0)  # the hole cards come before every decision, so their luck changes none
                return self._turn(rows)
        raise never_a_decision()

    def play(self, actions: np.ndarray) -> Turn:
        self.dealer.play(self._moves[np.arange(len(actions)), actions], self._rows)
        return self._turn(self._rows)

    def scores(self) -> np.ndarray:
        rows, seats = np.indices(self._shares.shape, np.int64).reshape(2, -1)
        return self._scores(rows, seats).reshape(self._shares.shape)

    def _following(self, rows: np.ndarray) -> tuple[Any, ...]:
        return self.dealer.states, self.dealer.ranks, rows, self._key, _RUNOUTS, self._shares, self._marks, self._terms

    def _scores(self, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
        if not self._without_luck:
            self._terms[rows] = 0
        scores = np.empty(len(rows), np.float32)
        face_up.write_scores(self.dealer.states, rows, seats, self._terms, scores)
        return scores

    def _turn(self, played: np.ndarray) -> Turn:
        dealer = self.dealer
        luck.follow_board(*self._following(played))
        self._rows = rows = played[dealer.seat[played] != NOBODY]
        view, seats = dealer.view(rows), dealer.seat[rows]
        mask, self._moves = self._actions._list(view, len(self._actions))
        hidden = np.zeros((len(rows), face_up.HIDDEN_SIZE), np.float32)
        known = (dealer.ranks, starting_hands(), odds_tables())
        face_up.write_hidden(dealer.states, dealer.histories, *known, rows, self._shares, hidden)
        pot, stakes = np.empty(len(rows), np.float32), np.empty(mask.shape, np.float32)
        face_up.write_stakes(dealer.states, self._actions._menus, rows, pot, stakes)
        obs = self._encoder(view).astype(np.float32, copy=False)
        return Turn(rows, seats, obs, hidden, mask, pot, stakes, self._scores(rows, seats))

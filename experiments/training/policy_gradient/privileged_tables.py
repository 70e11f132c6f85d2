"""Omaha tables for the policy-gradient learner."""

import numpy as np

from omaha_env import FOLD, Actions, Luck, Rules, Step, Tables, encode
from omaha_env.encodings import Encoding
from omaha_experiments.training.policy_gradient.rollouts import Turn

_RUNOUTS = 32  # fewer than a tournament's: here time is worth more than the last of the luck


class PrivilegedTables:
    """A `Game` whose critic sees the other seats' cards. `without_luck` takes the cards' luck out of the scores."""

    def __init__(
        self, rules: Rules, count: int, seed: int, encoding: Encoding, actions: Actions, without_luck: bool = True
    ) -> None:
        Tables(rules, 1, seed, None).reset()  # refuses a game in which nobody ever has a decision
        self.tables = Tables(rules, count, seed, None, copy=False, deal_on=False)
        self._luck, self._without_luck = Luck(self.tables, seed, _RUNOUTS), without_luck
        self._encoding, self._actions, self.dealt = encoding, actions, False

    def deal(self) -> Turn:
        step, self.dealt = self.tables.deal() if self.dealt else self.tables.reset(), True
        return self._turn(step) if (step.seat >= 0).any() else self.deal()

    def play(self, actions: np.ndarray) -> Turn:
        return self._turn(self.tables.play(self._moves[np.arange(len(actions)), actions], self._rows))

    def scores(self, rows: np.ndarray | None = None) -> np.ndarray:
        return (self.tables.payoffs(rows) - self._without_luck * self._luck.total(rows)).astype(np.float32)

    def _turn(self, step: Step) -> Turn:
        self._rows = rows = np.flatnonzero(step.seat >= 0)
        view, own = self.tables.view(rows), (np.arange(len(rows)), step.seat[rows])
        mask, self._moves = self._actions.mask_and_moves(view)
        pot, unit = view.pot + view.to_call, self.tables.rules.blinds[1]
        raised = np.maximum(self._moves - (view.bets[own] + view.to_call)[:, None], 0)
        stakes = (self._moves != FOLD) * (pot[:, None] + 2 * raised)
        obs = encode(view, self._encoding).astype(np.float32, copy=False)
        pot, stakes = ((chips / unit).astype(np.float32) for chips in (pot, stakes))
        obs = obs.reshape(len(rows), np.prod(obs.shape[1:]))
        return Turn(rows, own[1], obs, self._luck.privileged_features(rows), mask, pot, stakes, self.scores(rows)[own])

"""Local best response for two seats (Lisý and Bowling, 2017).

It works out the opponent's range from the opponent's own probabilities, and then takes the move that wins most if the
hand is checked down afterwards. It sees only its own `View`, as any agent does.
"""

from typing import Any

import numpy as np

from omaha_env import CALL, FOLD, Actions, Agent, Rules, Tables, View
from omaha_env.analysis import probabilities_with, showdown_shares
from omaha_env.game import DEFAULT_BET_SIZES, BetSizes
from omaha_experiments.attacks.attack import Attack, SampledAttack, play_match
from omaha_experiments.attacks.estimate import Gain
from omaha_experiments.attacks.sampling import random_holes, seen_cards

_CANDIDATES = 128  # hands that stand for the opponent's range
_RUNOUTS = 8  # for each of them, where more than one card is to come
_FLOOR = 1e-4  # keeps a range alive when no candidate would have played so
_ROWS_AT_ONCE = 256
_TURN = 2


def _own_bet(view: View) -> np.ndarray:
    return view.bets[np.arange(len(view)), view.seat]


class LocalAttack(SampledAttack):
    METHOD, SIZES, BATCH, SLOW = "local-best-response", DEFAULT_BET_SIZES, 128, True

    @staticmethod
    def needs(target: Agent, rules: Rules) -> str | None:
        return "two seats" if rules.seats != 2 else Attack.needs(target, rules)

    def play(self, hands: int, seed: int) -> Gain:
        return play_match(LocalBestResponse(self.target, self.actions.bet_sizes), self.target, self.rules, hands, seed)


class LocalBestResponse:
    def __init__(self, opponent: Any, bet_sizes: BetSizes = DEFAULT_BET_SIZES) -> None:
        self.opponent, self.bet_sizes = opponent, bet_sizes

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        parts = (view[start : start + _ROWS_AT_ONCE] for start in range(0, len(view), _ROWS_AT_ONCE))
        return np.concatenate([self._respond(part, rng) for part in parts])

    def _respond(self, view: View, rng: np.random.Generator) -> np.ndarray:
        candidates = random_holes(view.rules, seen_cards(view), _CANDIDATES, rng)
        tables = Tables.from_view(view, seed=0, encoding=None, from_start=True)  # its hidden cards play no part
        weights = self._range(tables, view, candidates)
        shares = _shares(view, candidates, rng)

        called = view.pot + view.to_call - np.maximum(view.bets.max(1) - _own_bet(view) - view.to_call, 0)
        best = (weights * shares).sum(1) * called - view.to_call
        moves = np.where((best < 0) & view.can_fold, FOLD, CALL)
        best = np.maximum(best, 0)
        # Raising early ends hands before their larger leaks show, so it waits for the turn, as its authors found best.
        actions = Actions(view.rules, self.bet_sizes)
        for allowed, totals in zip(actions.mask(view).T[2:], actions.moves(view).T[2:], strict=True):
            rows = np.flatnonzero(allowed & (view.street >= _TURN))
            if len(rows):
                stays = weights[rows] * (1 - self._folds(tables, rows, totals[rows], candidates[rows]))
                value = _raise_value(view[rows], totals[rows], stays, shares[rows])
                better = rows[value > best[rows]]
                moves[better], best[better] = totals[better], value[value > best[rows]]
        return moves

    def _chance(self, theirs: View, candidates: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """(rows, candidates): how likely the opponent is to make each row's move with each hand."""
        rows = np.repeat(np.arange(len(theirs)), _CANDIDATES)
        options, probs = probabilities_with(self.opponent, theirs, rows, candidates.reshape(-1, 4))
        return (probs * (options == np.repeat(moves, _CANDIDATES)[:, None])).sum(1).reshape(-1, _CANDIDATES)

    def _range(self, tables: Tables, view: View, candidates: np.ndarray) -> np.ndarray:
        """Replay the hands up to now, and weigh each candidate by the opponent's moves."""
        weights = np.ones((len(view), _CANDIDATES))
        for _, seats, moves, _ in view.history.transpose(1, 2, 0):
            rows = np.flatnonzero(seats >= 0)
            theirs = rows[seats[rows] != view.seat[rows]]
            if len(theirs):
                weights[theirs] *= self._chance(tables.view(theirs), candidates[theirs], moves[theirs]) + _FLOOR
                weights /= weights.sum(1, keepdims=True)
            tables.play(moves[rows], rows)
        return weights / weights.sum(1, keepdims=True)

    def _folds(self, tables: Tables, rows: np.ndarray, totals: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        trial = tables.take(rows)
        trial.play(totals)
        return self._chance(trial.view(), candidates, np.full(len(rows), FOLD))


def _shares(view: View, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    holes = np.stack([np.repeat(view.hole, _CANDIDATES, axis=0), candidates.reshape(-1, 4)], axis=1)
    boards = np.repeat(view.board, _CANDIDATES, axis=0)
    rules = view.rules
    boards[:, : len(rules.board_cards)] = rules.board_cards
    shares = showdown_shares(holes, boards, rules.split, _RUNOUTS, int(rng.integers(2**63)), deck=rules.deck_cards)
    return shares[:, 0].reshape(-1, _CANDIDATES)


def _raise_value(view: View, totals: np.ndarray, stays: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The pot if the opponent folds, or else a showdown after its call."""
    matched = np.minimum(totals, (view.bets + view.stacks).min(1))
    pot, cost = view.pot + 2 * matched - view.bets.sum(1), matched - _own_bet(view)
    return (1 - stays.sum(1)) * view.pot + (stays * (shares * pot[:, None] - cost[:, None])).sum(1)

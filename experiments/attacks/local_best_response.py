"""Local best response for two seats (Lisý and Bowling, 2017).

It works out the opponent's range from the opponent's own probabilities, and then takes the move that wins most if the
hand is checked down afterwards. It sees only its own `View`, as any agent does.
"""

from typing import Any

import numpy as np

from omaha_env import CALL, FOLD, Actions, Tables, View
from omaha_env.analysis import showdown_shares
from omaha_experiments.tournaments.referee import checked_options

_CANDIDATES = 128  # hands that stand for the opponent's range
_RUNOUTS = 8  # for each of them, where more than one card is to come
_FLOOR = 1e-4  # keeps a range alive when no candidate would have played so
_ROWS_AT_ONCE = 256
_TURN = 2


def _own_bet(view: View) -> np.ndarray:
    return view.bets[np.arange(len(view)), view.seat]


def _unseen(view: View) -> np.ndarray:
    """(rows, 52): the cards that the seat cannot see come first."""
    seen = (np.hstack([view.hole, view.board])[:, :, None] == np.arange(52)).any(1)
    return seen.argsort(1, kind="stable")


class LocalBestResponse:
    def __init__(self, opponent: Any) -> None:
        self.opponent = opponent

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        parts = (view[start : start + _ROWS_AT_ONCE] for start in range(0, len(view), _ROWS_AT_ONCE))
        return np.concatenate([self._respond(part, rng) for part in parts])

    def _respond(self, view: View, rng: np.random.Generator) -> np.ndarray:
        hidden = 48 - (view.board >= 0).sum(1)
        draws = rng.random((len(view), _CANDIDATES, 48)) + (np.arange(48) >= hidden[:, None, None])
        candidates = np.take_along_axis(_unseen(view)[:, None], draws.argpartition(4, axis=2)[..., :4], axis=2)
        tables = Tables.from_view(view, seed=0, encoding=None, from_start=True)  # its hidden cards play no part
        weights = self._range(tables, view, candidates)
        shares = _shares(view, candidates, rng)

        called = view.pot + view.to_call - np.maximum(view.bets.max(1) - _own_bet(view) - view.to_call, 0)
        best = (weights * shares).sum(1) * called - view.to_call
        moves = np.where((best < 0) & view.can_fold, FOLD, CALL)
        best = np.maximum(best, 0)
        # Raising early ends hands before their larger leaks show, so it waits for the turn, as its authors found best.
        actions = Actions(view.rules, (0.5, 1.0))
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
        each = theirs[np.repeat(np.arange(len(theirs)), _CANDIDATES)]
        each.hole[:] = candidates.reshape(-1, 4)
        options, probs = checked_options(self.opponent.probabilities(each), len(each))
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
    shares = showdown_shares(holes, boards, view.rules.split, _RUNOUTS, int(rng.integers(2**63)))
    return shares[:, 0].reshape(-1, _CANDIDATES)


def _raise_value(view: View, totals: np.ndarray, stays: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The pot if the opponent folds, or else a showdown after its call."""
    matched = np.minimum(totals, (view.bets + view.stacks).min(1))
    pot, cost = view.pot + 2 * matched - view.bets.sum(1), matched - _own_bet(view)
    return (1 - stays.sum(1)) * view.pot + (stays * (shares * pot[:, None] - cost[:, None])).sum(1)

"""What each move at one decision is worth, from playing the hand out under an agent."""

from typing import NamedTuple

import numpy as np

from omaha_env import FOLD, Agent, Tables, View
from omaha_env.analysis import showdown_shares
from omaha_experiments.attacks.playing import roll_out
from omaha_experiments.coaching.beliefs import Beliefs
from omaha_experiments.tournaments.estimates import Rates

_RUNOUTS = 8  # for an equity, where more than one card is to come


class Mean(NamedTuple):
    value: float
    margin: float  # of a 95% interval

    @property
    def bounds(self) -> list[float]:
        return [round(self.value - self.margin, 4) + 0.0, round(self.value + self.margin, 4) + 0.0]


def mean_of(totals: np.ndarray, weights: np.ndarray) -> Mean:
    """From each batch's weighted total, and its weight."""
    rates = Rates()
    rates.add(totals, weights)
    return Mean(round(float(rates.mean), 4) + 0.0, float(rates.margin))


class Values:
    """Totals by batch for each move, in big blinds more than a fold. Moves played together share their deals."""

    def __init__(self, agent: Agent, view: View, beliefs: Beliefs, rng: np.random.Generator) -> None:
        self._agent, self._view, self._beliefs, self._rng = agent, view, beliefs, rng
        self._totals, self._weights = dict[int, np.ndarray](), dict[int, np.ndarray]()

    def play(self, moves: list[int], each: int) -> None:
        """Add `each` more deals of every batch."""
        view, (holes, weights) = self._view, self._beliefs.deal(each)
        rows, played = np.flatnonzero(weights), [move for move in moves if move != FOLD]
        results = np.zeros((len(played), weights.size))
        if len(rows) and played:
            deals = Tables.from_view(view, len(rows), int(self._rng.integers(2**63)), holes[rows], None, copy=False)
            copies = np.tile(np.arange(len(rows)), len(played))
            payoffs = roll_out(deals, copies, np.repeat(played, len(rows)), self._agent, self._rng)
            in_force = view.rules.blinds[1] / view.blinds[0, 1]
            results[:, rows] = in_force * (payoffs - deals.payoffs([0])[0, view.seat[0]]).reshape(len(played), -1)
        totals = dict(zip(played, (results.reshape(-1, *weights.shape) * weights).sum(2), strict=True))
        for move in moves:
            self._totals[move] = self._totals.get(move, 0) + totals.get(move, np.zeros(len(weights)))
            self._weights[move] = self._weights.get(move, 0) + weights.sum(1)

    def take(self, other: "Values") -> None:
        """Its deals in place of these, for the moves that it has played."""
        self._totals |= other._totals
        self._weights |= other._weights

    def of(self, move: int) -> Mean:
        return mean_of(self._totals[move], self._weights[move])

    def lead(self, move: int, other: int) -> Mean:
        """Of two moves that were always played together."""
        return mean_of(self._totals[move] - self._totals[other], self._weights[move])


def equity_of(view: View, beliefs: Beliefs, each: int, rng: np.random.Generator) -> Mean:
    """The seat's share of one pot, if all the live seats go to showdown."""
    (holes, weights), rules = beliefs.deal(each), view.rules
    holes[:, view.seat[0]], board = view.hole[0], view.board[0].copy()
    board[: len(rules.board_cards)] = rules.board_cards
    live = holes[:, [view.seat[0], *beliefs.rivals]].reshape(len(holes), -1)
    order = rng.random((len(holes), 53))  # seats that have not acted get the first cards of the rest of the deck
    order[:, [*({*range(53)} - {*rules.deck_cards}), *board]] = 2
    np.put_along_axis(order, live, 2, axis=1)
    live = np.where(live < 0, np.take_along_axis(order.argsort(1), (live < 0).cumsum(1) - 1, 1), live)
    boards, seed = np.tile(board, (len(holes), 1)), int(rng.integers(2**63))
    shares = showdown_shares(
        live.reshape(len(holes), -1, 4), boards, rules.split, _RUNOUTS, seed, deck=rules.deck_cards
    )
    return mean_of((shares[:, 0].reshape(weights.shape) * weights).sum(1), weights.sum(1))

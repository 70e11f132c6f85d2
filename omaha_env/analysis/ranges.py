"""The hands that a seat may hold, and how likely each is."""

from typing import Any

import numpy as np

from omaha_env.analysis.holes import all_holes, card_sets
from omaha_env.analysis.range_showdown import RangeShowdown
from omaha_env.analysis.reach import reach_probabilities
from omaha_env.game.agent import Agent
from omaha_env.game.cards import Cards, card_set, parse_cards
from omaha_env.game.view import View, checked
from omaha_env.plumbing import brief, own_integers, whole

_POT = 4  # leaves no odd chips


class Range:
    """Weighted four-card hands. `holes` are rows of card numbers, or texts; without `weights` each weighs 1.

    A hand that is listed twice has the sum of its weights.

    >>> aces, kings = Range(["As Ah 9c 9d", "As Ah 2c 3d"], [3, 1]), Range(["Ks Kh Qc Qd"])
    >>> aces.showdown(kings, "4c 5d 8h Kd Js").tolist()
    [0.0, 0.5]
    """

    holes: np.ndarray
    """(hands, 4), each ascending."""
    weights: np.ndarray
    """(hands,). Only their shares count."""

    def __init__(self, holes: Any, weights: Any = None) -> None:
        holes = _read_holes(holes)
        weights = np.ones(len(holes)) if weights is None else _read_weights(weights, len(holes))
        _, first, which = np.unique(card_sets(holes), return_index=True, return_inverse=True)
        order = first.argsort()
        self.holes, self.weights = holes[first[order]], np.bincount(which, weights, len(first))[order].astype(float)

    @staticmethod
    def of(agent: Agent, view: View, seat: int, *, public: bool = False) -> "Range":
        """What `seat` holds in one decision, if the agent played its moves so far. The weights add up to 1.

        Another seat cannot hold the viewer's cards. With `public` it can, as for an onlooker. For the viewer's own
        seat, this is what an onlooker would make of its moves. The agent is shown each hand in ascending order.
        """
        if len(checked(view)[0]) != 1:
            raise ValueError(f"A Range comes from one decision, such as view[0], and this View has {len(view)}.")
        seat = whole(seat, "seat", 0, view.rules.seats - 1)
        if not view.dealt_in[0, seat]:
            raise ValueError(f"Seat {seat} is not dealt in.")
        seen = {*view.board[0].tolist(), *([] if public or seat == view.seat[0] else view.hole[0].tolist())}
        holes = all_holes([card for card in view.rules.deck_cards if card not in seen])
        [reach] = reach_probabilities(agent, view, [seat], holes[None])
        if not reach.any():
            raise ValueError(f"The agent would not make the moves of seat {seat} with any cards.")
        return Range(holes[reach > 0], reach[reach > 0] / reach.sum())

    def __len__(self) -> int:
        return len(self.holes)

    def showdown(self, rival: "Range", board: Cards, split: str = "hi-lo") -> np.ndarray:
        """Each hand's mean share of the pot against the `rival` hands that it can meet on a board of five.

        It is NaN for a hand that can meet none, or that has a card of the board.
        """
        if not isinstance(rival, Range):
            raise ValueError(f"The rival must be a Range, not {brief(rival)}.")
        board = parse_cards(board)
        if np.array_equal(self.holes, rival.holes):
            holes, weights = self.holes, rival.weights
        else:
            both = Range(np.vstack([self.holes, rival.holes]), np.append(np.zeros(len(self)), rival.weights))
            holes, weights = both.holes, both.weights
        clear = card_sets(holes) & card_set(board) == 0
        rows = slice(None) if clear.all() else clear
        showdown, weights = RangeShowdown(holes[rows], board, split), weights[rows]
        met, shares = showdown.unblocked(weights), np.full(len(holes), np.nan)
        met[met <= 1e-12 * weights.sum()] = np.nan  # what rounding leaves of nothing
        shares[rows] = (showdown.winnings(weights, _POT) / (_POT * met)).clip(0, 1)
        return shares[: len(self)]

    def __repr__(self) -> str:
        return f"<Range of {len(self):,} hands>"


def _read_holes(holes: Any) -> np.ndarray:
    if isinstance(holes, list | tuple) and any(isinstance(hole, str) for hole in holes):
        holes = [parse_cards(hole) for hole in holes]
    cards = own_integers(holes, "holes") if not isinstance(holes, str) else np.zeros(())
    cards = cards.reshape(0, 4) if cards.shape == (0,) else cards
    if cards.ndim != 2 or cards.shape[1] != 4:
        raise ValueError(f"holes must list hands of four cards, as in ['As Ah 2c 3d'], not {brief(holes)}.")
    cards.sort(1)
    for row in np.flatnonzero((cards[:, 0] < 0) | (cards[:, 3] > 51) | (np.diff(cards) == 0).any(1))[:1]:
        raise ValueError(f"Row {row} of holes must be four different cards from 0 to 51, not {cards[row].tolist()}.")
    return cards


def _read_weights(weights: Any, count: int) -> np.ndarray:
    array = np.asarray(weights)
    if array.shape != (count,) or array.dtype.kind not in "biuf" or not (np.isfinite(array) & (array >= 0)).all():
        raise ValueError(f"weights must give each of the {count:,} hands a number from 0 up, not {brief(weights)}.")
    return array.astype(float)

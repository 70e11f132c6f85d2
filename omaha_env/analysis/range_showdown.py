"""Every hand of a list against a range over that list, on one board."""

from typing import Any

import numpy as np

from omaha_env.engine.equity import ranges
from omaha_env.engine.ranking.tables import rank_tables
from omaha_env.game.cards import Cards, parse_cards
from omaha_env.game.rules import SPLITS
from omaha_env.plumbing import brief, integers, one_of


class RangeShowdown:
    """Ranks different `holes` on a `board` once, and then shows them down against any weights over them.

    Hands that share a card never meet. Time grows with the number of hands, and not with its square. With fewer
    than five cards on the board, there is only `unblocked`.

    >>> showdown = RangeShowdown([[48, 1, 30, 31], [44, 45, 38, 34]], "3c 4d 8h Ks Qh")
    >>> showdown.winnings([1, 1], pot=100).tolist()
    [50.0, 50.0]
    """

    def __init__(self, holes: Any, board: Cards, split: str = "hi-lo") -> None:
        holes, cards = (
            np.require(integers(holes, "holes"), np.int64, ["C", "W"]),
            np.array(parse_cards(board), np.int64),
        )
        if holes.ndim != 2 or holes.shape[1] != 4:
            raise ValueError(f"holes must have the shape (hands, 4), not {holes.shape}.")
        if len(cards) > 5:
            raise ValueError(f"The board has at most five cards, not {len(cards)}.")
        self._cards, keys = np.empty(holes.shape, np.uint8), np.empty((2, len(holes)), np.uint16)
        hi_lo, seen = one_of(split, SPLITS, "split") == "hi-lo", np.zeros(ranges.HANDS, np.bool_)
        if (bad := ranges.rank_on_board(rank_tables(), holes, cards, hi_lo, seen, self._cards, keys)) >= 0:
            raise ValueError(
                f"Row {bad} of holes must be four different cards from 0 to 51, none on the board, and no earlier hand."
            )
        self._sorted = [_sort(half) for half in keys] if len(cards) == 5 else []

    def __len__(self) -> int:
        return len(self._cards)

    def _weights(self, weights: Any) -> np.ndarray:
        array = np.require(weights, np.float64, ["C", "W"])
        if array.shape != (len(self),):
            raise ValueError(f"weights must give each of the {len(self):,} hands a number, not {brief(weights)}.")
        return array

    def unblocked(self, weights: Any) -> np.ndarray:
        """For each hand, the total weight of the hands that share no card with it."""
        totals = np.empty(len(self))
        ranges.unblocked(self._cards, self._weights(weights), np.empty(ranges.SUMS), totals)
        return totals

    def winnings(self, weights: Any, pot: int = 4, odd_chip: bool = False) -> np.ndarray:
        """For each hand, the chips that it takes from `pot` against each of those hands, times their weights, added up.

        A tie's odd chip goes to the rival, unless `odd_chip`. Divide by `unblocked` for the mean.
        """
        if not self._sorted:
            raise ValueError("A showdown needs a board of five cards.")
        weights, won, sums = self._weights(weights), np.zeros(len(self)), np.empty(ranges.SUMS)
        whole, high, low = (
            np.array([chips, (chips + odd_chip) // 2], float) for chips in (pot, pot - pot // 2, pot // 2)
        )
        # Between two hands without a low, the rest of the pot follows the high too.
        for (order, ends, has_low), pays in zip(self._sorted, (high, whole - high), strict=True):
            ranges.sweep(self._cards, order, ends, np.where(has_low[:, None], low, pays), weights, sums, won)
        return won


def _sort(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The hands from the weakest up, where each group that ties ends, and whether it ties by its low."""
    ends, order = np.zeros(ranges.KEYS, np.int64), np.empty(len(keys), np.uint32)
    ranges.sort_by_key(keys, ends, order)
    held = np.flatnonzero(np.diff(ends, prepend=0))
    return order, ends[held], held >= ranges.ANY_LOW

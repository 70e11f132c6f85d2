"""Points for four hole cards, as a player would count them."""

import functools
from itertools import combinations, islice

import numpy as np

_FIRST, _SECOND = np.array(list(combinations(range(4), 2))).T

# By the two lowest different cards, ace first, up to the eight.
_LOW_PAIRS = np.zeros((9, 9))
_LOW_PAIRS[0, 1:8] = 20, 17, 14, 11, 8, 6, 5
_LOW_PAIRS[1, 2:8] = 13, 11, 9, 7, 5, 3
_LOW_PAIRS[2, 3:8] = 9, 8, 6, 4, 3
_LOW_PAIRS[3, 4:8] = 7, 5, 4, 2
_LOW_PAIRS[4:7, 5:8] = 3
# By rank, from the two to the ace.
_SPARE_LOW = np.array([0, 0, 5, 4, 3, 2, 1, 1, 0])  # a third low card, against being counterfeited; ace first
_PAIR = np.array([2, 2, 3, 3, 4, 5, 6, 7, 9, 10, 12, 15, 20])
_SUITED = np.array([2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 5, 7])  # by the higher card
_HIGH_CARD = np.array([0, 0, 0, 0, 0, 0.5, 0.5, 1, 2, 2, 2.5, 3, 4])


def _low_points(held: np.ndarray) -> np.ndarray:
    lows = np.roll(held, 1, axis=1)[:, :8] > 0
    first, second, third = np.sort(np.where(lows, np.arange(8), 8), axis=1)[:, :3].T
    return _LOW_PAIRS[first, second] + _SPARE_LOW[third]


def _high_points(hole: np.ndarray, held: np.ndarray) -> np.ndarray:
    ranks, suits = hole // 4, hole % 4
    points = ((held == 2) + 0.4 * (held > 2)) @ _PAIR + (held > 0) @ _HIGH_CARD - 4 * (held > 2).any(1)
    for suit in range(4):
        suited = (suits == suit).sum(1)
        points += (suited >= 2) * (_SUITED[(ranks * (suits == suit)).max(1)] - (suited - 2))
    gaps = np.abs(ranks[:, _FIRST] - ranks[:, _SECOND])
    return points + 0.5 * ((gaps >= 1) & (gaps <= 3)).sum(1)


def starting_points(hole: np.ndarray, hi_lo: bool) -> np.ndarray:
    held = (hole[:, :, None] // 4 == np.arange(13)).sum(1)
    return _high_points(hole, held) + (_low_points(held) if hi_lo else 0)


@functools.cache
def _typical_points(hi_lo: bool) -> np.ndarray:
    hands = np.array(list(islice(combinations(range(52), 4), 0, None, 17)))
    return np.sort(starting_points(hands, hi_lo))


def starting_rank(hole: np.ndarray, hi_lo: bool) -> np.ndarray:
    """The share of all starting hands with more points: 0 for the best, 1 for the worst."""
    typical = _typical_points(hi_lo)
    return 1 - typical.searchsorted(starting_points(hole, hi_lo), side="right") / len(typical)

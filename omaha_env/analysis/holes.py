"""Arrays of four-card hands."""

import functools
import itertools
import math
from typing import Any

import numpy as np

from omaha_env.engine.state import NO_CARD
from omaha_env.game.cards import Cards, parse_cards
from omaha_env.plumbing import brief, integers


@functools.cache
def _places() -> np.ndarray:
    """Every four of 52 places, in an order that puts every four of fewer places first."""
    descending = itertools.chain.from_iterable(itertools.combinations(range(51, -1, -1), 4))
    return np.fromiter(descending, np.int8).reshape(-1, 4)[::-1, ::-1].copy()


def all_holes(cards: Cards | None = None, rows: Any = None) -> np.ndarray:
    """(hands, 4): every hand of these cards, or of all 52, each ascending. With `rows`, only those rows of that.

    The order is colexicographic, so the hands of the lowest `n` cards come first.

    >>> all_holes().shape, all_holes("2c 2d 2h 2s 3c", rows=[0, 4]).tolist()
    ((270725, 4), [[0, 1, 2, 3], [1, 2, 3, 4]])
    """
    deck = np.array(range(52) if cards is None else sorted(parse_cards(cards)), np.int64)
    places = _places()[: math.comb(len(deck), 4)]
    return deck[places if rows is None else places[integers(rows, "rows")]]


def card_sets(cards: Any) -> np.ndarray:
    """The cards along the last axis as the bits of one integer, so that `a & b` finds shared ones. -1 is no card."""
    cards = integers(cards, "cards").astype(np.int64, copy=False)
    sets = np.zeros(cards.shape[:-1], np.int64)
    for column in np.moveaxis(cards, -1, 0):
        sets |= (column >= 0) << (column & 63)
    return sets


def known_cards(hand: Any) -> list[int]:
    """Of one hand. The unknown ones must be marked, so that a forgotten card is not taken for one."""
    if hand is None or (isinstance(hand, str) and hand.strip().lower() == "random"):
        return []
    parts = hand.tolist() if isinstance(hand, np.ndarray) else hand
    parts = parts if isinstance(parts, list | tuple) else [parts]
    parts = ["?" if isinstance(part, int | np.integer) and part == NO_CARD else part for part in parts]
    marks = sum(part.count("?") for part in parts if isinstance(part, str))
    known = parse_cards([part.replace("?", " ") if isinstance(part, str) else part for part in parts])
    if marks not in (4 - len(known), 2 * (4 - len(known))):  # people write an unknown card as ? or as ??
        raise ValueError(
            f"{brief(hand)} is not a hand of four cards. Give each hand in one piece, such as AsKhQsJh or "
            "'As Kh Qs Jh', with ? for each unknown card, or as 'random'."
        )
    return known

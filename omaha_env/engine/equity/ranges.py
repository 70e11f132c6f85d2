"""A showdown of every hand of a list against a range over that list, in time that grows only with its length.

Hands are taken from the weakest up, and their weights are added up by each card, pair and triple that they hold. The
weight of the hands so far that share no card with a given one then follows by inclusion and exclusion.
"""

from math import comb

import numpy as np

from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.ranking.hands import add_cards, best_high, best_low, read_board, read_hole
from omaha_env.engine.state import Array

# Sets of one size are numbered in colexicographic order. The sums for all the sizes share one array.
_TWO, _THREE, _FOUR = (np.array([comb(card, size) for card in range(52)], np.uint64) for size in (2, 3, 4))
_PAIRS, _TRIPLES = np.uint64(52), np.uint64(52 + comb(52, 2))
SUMS, HANDS = 52 + comb(52, 2) + comb(52, 3), comb(52, 4)
ANY_LOW = 8000  # above every high, since for the low half any low beats any hand that has none
KEYS = ANY_LOW + 64
HIGH, LOW = range(2)


@compiled
def _subsets(cards: Array, hand: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Where the sums are for a hand's single cards and triples, and for its pairs. Its cards ascend."""
    a, b = np.uint64(cards[hand, 0]), np.uint64(cards[hand, 1])
    c, d = np.uint64(cards[hand, 2]), np.uint64(cards[hand, 3])
    with_b, with_c, with_d = _PAIRS + _TWO[b], _PAIRS + _TWO[c], _PAIRS + _TWO[d]
    ab, ac, bc, to_c, to_d = a + _TWO[b], a + _TWO[c], b + _TWO[c], _TRIPLES + _THREE[c], _TRIPLES + _THREE[d]
    odd = (a, b, c, d, ab + to_c, ab + to_d, ac + to_d, bc + to_d)
    return odd, (a + with_b, a + with_c, b + with_c, a + with_d, b + with_d, c + with_d)  # type: ignore[return-value]


@compiled
def _add(sums: Array, cards: Array, hand: int, weight: float) -> None:
    odd, pairs = _subsets(cards, hand)
    for place in odd:
        sums[place] += weight
    for place in pairs:
        sums[place] += weight


@compiled
def _blocked(sums: Array, cards: Array, hand: int) -> float:
    """The weight so far of hands that share a card with this one. Its own, if it is among them, counts twice."""
    odd, pairs = _subsets(cards, hand)
    included = excluded = 0.0
    for place in odd:
        included += sums[place]
    for place in pairs:
        excluded += sums[place]
    return included - excluded


@kernel
def rank_on_board(ranks: Array, holes: Array, board: Array, hi_lo: bool, seen: Array, cards: Array, keys: Array) -> int:
    """Write each hand's `cards`, ascending, and on a full board its `keys`. Returns a bad or repeated hand, or -1."""
    key, members = add_cards(0, 0, board, 0, len(board))
    full, on_board = read_board(ranks[0], key, members), 0
    for card in board:
        on_board |= 1 << card
    for hand in range(len(holes)):
        a, b, c, d = holes[hand, 0], holes[hand, 1], holes[hand, 2], holes[hand, 3]
        a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
        a, c, b, d = min(a, c), max(a, c), min(b, d), max(b, d)
        b, c = min(b, c), max(b, c)
        if not 0 <= a < b < c < d < 52 or (1 << a | 1 << b | 1 << c | 1 << d) & on_board:
            return hand
        number = np.uint64(a) + _TWO[b] + _THREE[c] + _FOUR[d]
        if seen[number]:
            return hand
        seen[number] = True
        cards[hand, 0], cards[hand, 1], cards[hand, 2], cards[hand, 3] = a, b, c, d
        if len(board) == 5:
            hole = read_hole(holes[hand], 0)
            high, low = best_high(ranks[0], full, hole), best_low(ranks[0], full, hole) * hi_lo
            keys[HIGH, hand], keys[LOW, hand] = high, ANY_LOW + low if low else high
    return -1


@kernel
def sort_by_key(keys: Array, ends: Array, order: Array) -> None:
    """A counting sort. `ends`, zero beforehand, is left with where in `order` each key's hands end."""
    for key in keys:
        ends[key] += 1
    start = 0
    for key in range(len(ends)):
        ends[key], start = start, start + ends[key]
    for hand in range(len(keys)):
        order[ends[keys[hand]]] = hand
        ends[keys[hand]] += 1


@kernel
def sweep(cards: Array, order: Array, ends: Array, pays: Array, weights: Array, sums: Array, out: Array) -> None:
    """Add to `out` what each hand is paid by the weight that it beats and ties.

    `ends` are those of the groups of hands that tie, and `pays` has each group's pay for a win and a tie.
    """
    sums[:] = 0
    total, start = 0.0, 0
    for group in range(len(ends)):
        win, tie, stop = pays[group, 0], pays[group, 1], ends[group]
        for hand in order[start:stop]:
            out[hand] += (win - tie) * (total - _blocked(sums, cards, hand))
        for hand in order[start:stop]:
            if weights[hand]:
                total += weights[hand]
                _add(sums, cards, hand, weights[hand])
        for hand in order[start:stop]:
            out[hand] += tie * (total - _blocked(sums, cards, hand) + weights[hand])
        start = stop


@kernel
def unblocked(cards: Array, weights: Array, sums: Array, out: Array) -> None:
    """For each hand, the weight of those that share no card with it."""
    sums[:] = 0
    total = 0.0
    for hand in range(len(cards)):
        if weights[hand]:
            total += weights[hand]
            _add(sums, cards, hand, weights[hand])
    for hand in range(len(cards)):
        out[hand] = total - _blocked(sums, cards, hand) + weights[hand]

"""What each hand meets of 16 ranges at once: after a fold their weight, and at a showdown its share less a half.

Card removal is by inclusion and exclusion, as in `equity/ranges.py`. Only the sums by pair and by triple are added up
hand by hand. Those by card, and the total, follow from the pairs, which is quicker and loses fewer digits.
"""

from typing import NamedTuple

import numpy as np

from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.solving.vectors import Vector, load, splat, store
from omaha_env.engine.state import Array

PAIRS, SUBSETS = 6, 10  # of a hand: its pairs, and then its triples


class Hands(NamedTuple):
    """Cards that count as alike share a number, and one row stands for all the hands that are alike."""

    subsets: Array  # (hands, SUBSETS): rows of the sums, among which all the pairs come first
    copies: Array  # by hand
    shares: Array  # by row of the sums: one over how many real subsets it stands for
    pair_cards: Array  # (pairs, 2)
    card_shares: Array


class Sums(NamedTuple):
    by_subset: Array
    by_card: Array
    by_pair: Array  # a hand's six add up to what it meets, but for the triples
    earlier: Array


@compiled
def _add(hands: Hands, hand: int, weights: Vector, sums: Array) -> None:
    weights *= splat(hands.copies[hand])
    for slot in range(SUBSETS):
        row = hands.subsets[hand, slot]
        store(sums, row, load(sums, row) + weights)


@compiled
def _in_pairs(hands: Hands, hand: int, by_pair: Array) -> Vector:
    total = load(by_pair, hands.subsets[hand, 0])
    for slot in range(1, PAIRS):
        total += load(by_pair, hands.subsets[hand, slot])
    return total


@compiled
def _in_triples(hands: Hands, hand: int, sums: Array) -> Vector:
    total = splat(0)
    for slot in range(PAIRS, SUBSETS):
        row = hands.subsets[hand, slot]
        total += load(sums, row) * splat(hands.shares[row])
    return total


@compiled
def _fill(array: Array, number: float) -> None:
    for row in range(len(array)):
        store(array, row, splat(number))


@compiled
def _spread_over_pairs(hands: Hands, sums: Sums) -> None:
    """Write `by_pair`, and add it to `earlier`. A hand has six pairs, and each of its cards is in three."""
    total, by_card = splat(0), sums.by_card
    _fill(by_card, 0)
    for pair in range(len(hands.pair_cards)):
        for slot in range(2):
            card = hands.pair_cards[pair, slot]
            store(by_card, card, load(by_card, card) + load(sums.by_subset, pair))
    for card in range(len(by_card)):
        total += load(by_card, card)
        store(by_card, card, load(by_card, card) * splat(hands.card_shares[card] / 9))
    for pair in range(len(hands.pair_cards)):
        cards = load(by_card, hands.pair_cards[pair, 0]) + load(by_card, hands.pair_cards[pair, 1])
        part = total * splat(1 / 72) - cards + load(sums.by_subset, pair) * splat(hands.shares[pair])
        store(sums.earlier, pair, load(sums.by_pair, pair) + part)
        store(sums.by_pair, pair, part)


@kernel
def after_folds(hands: Hands, ranges: Array, sums: Sums, out: Array) -> None:
    _fill(sums.by_subset, 0)
    for hand in range(len(hands.copies)):
        _add(hands, hand, load(ranges, hand), sums.by_subset)
    _spread_over_pairs(hands, sums)
    for hand in range(len(hands.copies)):
        met = _in_pairs(hands, hand, sums.by_pair) - _in_triples(hands, hand, sums.by_subset)
        store(out, hand, met + load(ranges, hand))


@compiled
def _sweep(hands: Hands, order: Array, ends: Array, ranges: Array, sums: Sums, out: Array) -> None:
    """Add a quarter of the weight that each hand meets before, and again after, those that tie with it are added."""
    start, quarter = 0, splat(0.25)
    for stop in ends:
        for hand in order[start:stop]:
            store(out, hand, load(out, hand) - quarter * _in_triples(hands, hand, sums.by_subset))
        for hand in order[start:stop]:
            _add(hands, hand, load(ranges, hand), sums.by_subset)
        _spread_over_pairs(hands, sums)
        for hand in order[start:stop]:
            met = _in_pairs(hands, hand, sums.earlier) - _in_triples(hands, hand, sums.by_subset)
            store(out, hand, load(out, hand) + quarter * met)
        start = stop


@kernel
def at_showdowns(hands: Hands, orders: Array, ends: tuple[Array, ...], ranges: Array, sums: Sums, out: Array) -> None:
    """A half pays a quarter of the weight below a hand less that above: before, plus after, less the total."""
    for array in (sums.by_subset, sums.by_pair, out):
        _fill(array, 0)
    for half in range(2):
        _sweep(hands, orders[half], ends[half], ranges, sums, out)
        for array in (sums.by_subset, sums.by_pair):  # a sweep that starts at minus the total takes it off twice
            for row in range(len(array)):
                store(array, row, splat(0) - load(array, row))


@kernel
def multiply(matrices: Array, showdown_groups: int, ranges: Array, out: Array) -> None:
    """The same from a matrix for showdowns and one for folds. Four rows at a time keep the processor busy."""
    for group in range(len(ranges)):
        matrix, own = matrices[np.int64(group >= showdown_groups)], ranges[group]
        for row in range(0, len(matrix), 4):
            first = second = third = fourth = splat(0)
            for column in range(len(matrix)):
                weights = load(own, column)
                first += weights * splat(matrix[row, column])
                second += weights * splat(matrix[row + 1, column])
                third += weights * splat(matrix[row + 2, column])
                fourth += weights * splat(matrix[row + 3, column])
            for offset, total in enumerate((first, second, third, fourth)):
                store(out[group], row + offset, total)


@kernel
def add_up_pairs(cards: Array, strengths: Array, buckets: Array, matrices: Array) -> None:
    """Add each two hands that can meet to the matrices of their buckets. It is quickest if `buckets` ascend."""
    start = 0
    while start < len(cards):
        stop = start + 1
        while stop < len(cards) and buckets[stop] == buckets[start]:
            stop += 1
        for hand in range(len(cards)):
            met = quarters = 0
            for rival in range(np.uint64(start), np.uint64(stop)):
                meets = cards[hand] & cards[rival] == 0
                high, low = strengths[0, hand] - strengths[0, rival], strengths[1, hand] - strengths[1, rival]
                met, quarters = met + meets, quarters + meets * (np.sign(high) + np.sign(low))
            matrices[0, buckets[hand], buckets[start]] += quarters / 4
            matrices[1, buckets[hand], buckets[start]] += met
        start = stop

"""Finds the hands that fit a parsed range. A set of hands is an integer, with a bit for each row of `all_holes()`."""

import functools
import itertools
import math
import operator

import numpy as np

from omaha_env.analysis.holes import all_holes, card_sets
from omaha_env.analysis.notation.parsing import AllOf, AnyOf, Best, Operand, parse
from omaha_env.analysis.notation.patterns import DECK, Pattern, is_one_hand
from omaha_env.engine.equity.simulation import canonical_holes
from omaha_env.engine.equity.starting_hands import starting_hands

_HANDS = math.comb(52, 4)
_EVERY = (1 << _HANDS) - 1


def weights_of(text: str, split: str) -> np.ndarray:
    """The weight of each row of `all_holes()`. A hand in several parts has the largest of theirs."""
    weights, parts = np.zeros(_HANDS), parse(text)
    for weight, alike in itertools.groupby(sorted(parts, key=lambda part: part[1]), lambda part: part[1]):
        weights[_rows(_hands(AnyOf([part for part, _ in alike]), split))] = weight
    return weights


def _as_set(flags: np.ndarray) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _rows(hands: int) -> np.ndarray:
    packed = np.frombuffer(hands.to_bytes(-(-_HANDS // 8), "little"), np.uint8)
    places = np.flatnonzero(packed)
    rows, bits = np.nonzero(np.unpackbits(packed[places, None], axis=1, bitorder="little"))
    return 8 * places[rows] + bits


def _hands(operand: Operand | AllOf, split: str) -> int:
    if isinstance(operand, Best):
        return _as_set((operand.start < _percentiles(split)) & (_percentiles(split) <= operand.stop))
    if isinstance(operand, AllOf):
        wanted = functools.reduce(operator.and_, (_hands(part, split) for part in operand.wanted), _EVERY)
        return functools.reduce(lambda hands, part: hands & ~_hands(part, split), operand.unwanted, wanted)
    parts = (_hands(part, split) for part in operand.parts) if isinstance(operand, AnyOf) else map(_fitting, operand)
    return functools.reduce(operator.or_, parts, 0)


@functools.cache
def _columns() -> np.ndarray:
    return all_holes().T.astype(np.uint8, order="C")


@functools.lru_cache(maxsize=4 * 52)
def _with_card(place: int, card: int) -> int:
    return _as_set(_columns()[place] == card)


@functools.lru_cache(maxsize=256)
def _with_any(place: int, cards: int) -> int:
    if cards == DECK:
        return _EVERY
    return functools.reduce(operator.or_, (_with_card(place, card) for card in range(52) if cards >> card & 1), 0)


@functools.cache
def _related(first: int, second: int, by_suit: bool, same: bool) -> int:
    one, other = divmod(_columns()[[first, second]], 4)[by_suit]
    return _as_set((one == other) == same)


def _fitting(pattern: Pattern) -> int:
    """Tries every way to give the slots a card each."""
    if is_one_hand(pattern):
        cards = sorted({slot.cards.bit_length() - 1 for slot in pattern})
        return (len(cards) == 4) << sum(math.comb(card, place + 1) for place, card in enumerate(cards))
    relations = [
        (first, second, by_suit, one[1 + by_suit] == other[1 + by_suit])
        for (first, one), (second, other) in itertools.combinations(enumerate(pattern), 2)
        for by_suit in (False, True)
        if one[1 + by_suit] and other[1 + by_suit]
    ]
    found = 0
    for places in itertools.permutations(range(4), len(pattern)):
        sets = [_with_any(place, slot.cards) for place, slot in zip(places, pattern, strict=True)]
        sets += [_related(places[first], places[second], *how) for first, second, *how in relations]
        found |= functools.reduce(operator.and_, sets)
    return found


@functools.cache
def _percentiles(split: str) -> np.ndarray:
    """For each hand, the percentage of hands up to it and those that differ from it only in the suits' names.

    Hands are in the order of their equity against one to nine random hands, as a multiple of an even share.
    """
    table, holes = starting_hands()[0], card_sets(all_holes())
    canonical_holes(holes)
    kinds = table["hands"].searchsorted(holes)
    order = np.argsort(-(table["equity"][int(split == "hi-lo")] @ np.arange(2, 11)), kind="stable")
    percentiles = np.empty(len(order))
    percentiles[order] = 100 * np.bincount(kinds)[order].cumsum() / _HANDS
    return percentiles[kinds]

"""Builds the look-up tables that rank hands. A higher value is a better hand: highs are 1 to 7,462, lows 1 to 56."""

import functools
from itertools import combinations, combinations_with_replacement
from typing import Annotated

import numpy as np

from omaha_env.engine.state import Array, records

HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(9)
# The value of the worst hand of each kind, from how many different hands each kind has.
KIND_STARTS = np.cumsum([1, 1277, 2860, 858, 858, 10, 1277, 156, 156])
ACE = 12
NO_LOW = 0

RANK_PAIRS = np.array(list(combinations_with_replacement(range(13), 2)))
PAIR_INDEX = np.zeros((13, 13), np.uint8)
PAIR_INDEX[RANK_PAIRS[:, 0], RANK_PAIRS[:, 1]] = PAIR_INDEX[RANK_PAIRS[:, 1], RANK_PAIRS[:, 0]] = range(91)

# A multiset of ranks is two base-6 numbers, one for the seven lower ranks and one for the six upper ones.
HALF_BITS = 20
HALF_MASK = (1 << HALF_BITS) - 1
RANK_KEYS = np.array([6**rank if rank < 7 else 6 ** (rank - 7) << HALF_BITS for rank in range(13)], np.int64)
_MULTISETS = 8568  # of at most five ranks


class Ranks:
    """The tables. A board has three to five cards."""

    lower_rows: Annotated[Array, np.uint16, 6**7]  # added to `upper_rows`, the row of a board's ranks
    upper_rows: Annotated[Array, np.uint16, 6**6]
    plain: Annotated[Array, np.int16, (_MULTISETS, 91)]  # by row and pair of hole ranks; flushes ignored
    top_straight: Annotated[Array, np.int16, _MULTISETS]  # the best straight that a row allows, or 0
    flush: Annotated[Array, np.int16, (1 << 13, 91)]  # by the board's ranks in one suit and a pair in it
    low: Annotated[Array, np.int8, (256, 256)]  # by the low ranks of the board and of the hole cards; ace first


def multisets(ranks: range, size: int) -> Array:
    hands = list(combinations_with_replacement(ranks, size))
    return np.array(hands, np.int64).reshape(len(hands), size)


def _number_rows(ranks: Ranks) -> None:
    uppers = [RANK_KEYS[multisets(range(7, 13), size)].sum(1) >> HALF_BITS for size in range(6)]
    at_most = np.cumsum([len(keys) for keys in uppers])
    ranks.upper_rows[np.concatenate(uppers)] = np.arange(at_most[-1])
    start = 0
    for size in range(6):
        lowers = RANK_KEYS[multisets(range(7), size)].sum(1)
        ranks.lower_rows[lowers] = start + at_most[5 - size] * np.arange(len(lowers))
        start += at_most[5 - size] * len(lowers)


def _rows(ranks: Ranks, keys: Array) -> Array:
    return ranks.lower_rows[keys & HALF_MASK] + ranks.upper_rows[keys >> HALF_BITS]


def _scores(hands: Array, suited: bool) -> Array:
    """Numbers that order five-rank hands: the kind, then the ranks by how often they occur and by height."""
    often = (hands[:, :, None] == hands[:, None, :]).sum(2)
    ordered = np.sort(often * 16 + hands, axis=1) % 16
    matches = often.sum(1)
    kind = np.select([matches == n for n in (7, 9, 11, 13, 17)], [PAIR, TWO_PAIR, TRIPS, FULL_HOUSE, QUADS], HIGH_CARD)
    wheel = (ordered == [0, 1, 2, 3, ACE]).all(1)
    straight = (kind == HIGH_CARD) & (wheel | (ordered[:, 4] - ordered[:, 0] == 4))
    kind = np.where(straight, STRAIGHT_FLUSH if suited else STRAIGHT, FLUSH if suited else kind)
    return kind * 16**5 + np.where(wheel, 0, ordered @ 16 ** np.arange(5))


def _five_card_values(ranks: Ranks) -> tuple[Array, Array]:
    """The value of five ranks by row: as they are, and all of one suit."""
    hands = multisets(range(13), 5)
    hands = hands[hands[:, 0] != hands[:, 4]]
    distinct = np.array(list(combinations(range(13), 5)))
    values = np.unique(np.concatenate([_scores(hands, False), _scores(distinct, True)]), return_inverse=True)[1] + 1
    plain, suited = np.zeros((2, _MULTISETS), np.int16)
    plain[_rows(ranks, RANK_KEYS[hands].sum(1))] = values[: len(hands)]
    suited[_rows(ranks, RANK_KEYS[distinct].sum(1))] = values[len(hands) :]
    return plain, suited


def _best_by_pair(ranks: Ranks, values: Array, boards: Array) -> Array:
    """For each board and pair of hole ranks, the best value over every three cards of the board."""
    triples = multisets(range(13), 3)
    triple_keys = RANK_KEYS[triples].sum(1)
    by_triple = np.zeros((_MULTISETS, 91), np.int16)
    by_triple[_rows(ranks, triple_keys)] = values[_rows(ranks, triple_keys[:, None] + RANK_KEYS[RANK_PAIRS].sum(1))]
    choices = np.array(list(combinations(range(boards.shape[1]), 3)))
    return by_triple[_rows(ranks, RANK_KEYS[boards[:, choices]].sum(2))].max(1)


def _fill_highs(ranks: Ranks) -> None:
    plain, suited = _five_card_values(ranks)
    for size in (3, 4, 5):
        boards = multisets(range(13), size)
        if size == 5:
            boards = boards[boards[:, 0] != boards[:, 4]]
        ranks.plain[_rows(ranks, RANK_KEYS[boards].sum(1))] = _best_by_pair(ranks, plain, boards)
        boards = np.array(list(combinations(range(13), size)))
        ranks.flush[(1 << boards).sum(1)] = _best_by_pair(ranks, suited, boards)
    straights = (ranks.plain >= KIND_STARTS[STRAIGHT]) & (ranks.plain < KIND_STARTS[FLUSH])
    ranks.top_straight[:] = (ranks.plain * straights).max(1)


def _fill_lows(ranks: Ranks) -> None:
    sets = np.arange(256)
    sizes = np.array([members.bit_count() for members in range(256)])
    pairs, triples = sets[sizes == 2], sets[sizes == 3]
    values = np.zeros(256, np.int8)
    values[sizes == 5] = np.arange(56, 0, -1)  # as a binary number, a set of ranks compares from its highest card down
    on_board = (sets[:, None] & triples) == triples
    in_hand = (sets[:, None] & pairs) == pairs
    by_pair = (on_board[:, :, None] * values[triples[:, None] | pairs]).max(1)
    ranks.low[:] = (by_pair[:, None, :] * in_hand).max(2)


@functools.cache
def rank_tables() -> Array:
    """One `Ranks` record, shared by every table."""
    tables = records(Ranks)
    ranks = tables.view(np.recarray)[0]
    _number_rows(ranks)
    _fill_highs(ranks)
    _fill_lows(ranks)
    return tables

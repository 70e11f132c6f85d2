"""Builds the look-up tables of how a hand stands against one random hand on a given board.

They ignore the few cards that the hand itself takes out of the deck, but for lows and flushes, where those matter most.
"""

import functools
from itertools import combinations_with_replacement
from math import comb
from typing import Annotated

import numpy as np

from omaha_env.engine.bits import count, scratch
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.ranking.hands import row_of
from omaha_env.engine.ranking.tables import (
    FULL_HOUSE,
    KIND_STARTS,
    PAIR_INDEX,
    RANK_KEYS,
    Ranks,
    multisets,
    rank_tables,
)
from omaha_env.engine.state import Array, dtype_of, records

CERTAIN = 2**15 - 1
UNSEEN = 43  # cards, for a seat on the river
BEATS, HOLDS, NO_RIVAL_LOW = range(3)  # is better; is no worse; meets no low at all
_ROWS = dtype_of(Ranks)["plain"].shape[0]
_HIGHS = 7463
_WAYS = np.array([[comb(cards, taken) for taken in range(5)] for cards in range(53)], np.float64)


class StrengthTables:
    """The tables."""

    plain: Annotated[Array, np.int32, (_ROWS, 91)]  # as `Ranks.plain`: BEATS in the upper half and HOLDS in the lower
    no_full_house: Annotated[Array, np.int32, _ROWS]  # the random hand has less; all three are out of CERTAIN
    no_flush: Annotated[Array, np.float32, (11, 11)]  # by unseen cards of the suit, and how many of them would win
    low: Annotated[Array, np.float32, (256, 256, 3)]  # as `Ranks.low`


@compiled
def ways_to_hold(hand: Array, unseen: Array) -> float:
    """Of four sorted ranks."""
    ways, alike = 1.0, 0
    for slot in range(4):
        alike = alike + 1 if slot and hand[slot] == hand[slot - 1] else 1
        ways *= max(unseen[hand[slot]] - alike + 1, 0) / alike
    return ways


@kernel
def fill_highs(rank_records: Array, odds_records: Array, boards: Array, hands: Array, ways: Array) -> None:
    ranks, odds, unseen = rank_records[0], odds_records[0], scratch()
    for board in boards:
        key = 0
        unseen[:13] = 4
        for rank in board:
            key += RANK_KEYS[rank]
            unseen[rank] -= 1
        row = row_of(ranks, key)
        ways[:] = 0
        for hand in hands:
            best = 0
            for first in range(4):
                for second in range(first):
                    best = max(best, ranks.plain[row, PAIR_INDEX[hand[first], hand[second]]])
            ways[best] += ways_to_hold(hand, unseen)
        for high in range(1, _HIGHS):
            ways[high] += ways[high - 1]
        scale = CERTAIN / ways[-1]
        odds.no_full_house[row] = int(ways[KIND_STARTS[FULL_HOUSE] - 1] * scale)
        for pair in range(91):
            high = max(ranks.plain[row, pair], 1)
            odds.plain[row, pair] = int(ways[high - 1] * scale) << 16 | int(ways[high] * scale)


@kernel
def fill_lows(rank_records: Array, odds_records: Array, hands: Array) -> None:
    """In `hands`, 0 to 7 are the low ranks and 8 is any other."""
    ranks, odds, unseen = rank_records[0], odds_records[0], scratch()
    for board in range(256):
        for hole in range(256):
            chances = odds.low[board, hole]
            if not 3 <= count(board) <= 5 or count(hole) > 4:
                chances[NO_RIVAL_LOW] = 1
                continue
            for rank in range(8):
                unseen[rank] = 4 - (board >> rank & 1) - (hole >> rank & 1)
            unseen[8] = UNSEEN - 32 + count(board) + count(hole)
            own = ranks.low[board, hole]
            for hand in hands:
                theirs = ranks.low[board, (1 << hand[0] | 1 << hand[1] | 1 << hand[2] | 1 << hand[3]) & 255]
                chance = ways_to_hold(hand, unseen) / _WAYS[UNSEEN, 4]
                chances[BEATS] += chance * (own > theirs)
                chances[HOLDS] += chance * (own >= theirs and own > 0)
                chances[NO_RIVAL_LOW] += chance * (own == theirs == 0)


def _two_or_more(suited: int, others: int) -> float:
    return sum(comb(suited, taken) * comb(others, 4 - taken) for taken in (2, 3, 4)) / comb(UNSEEN, 4)


@functools.cache
def strength_tables() -> Array:
    """One `StrengthTables` record, shared by every table."""
    tables, ranks = records(StrengthTables), rank_tables()
    for size in (3, 4, 5):
        boards = multisets(range(13), size)
        boards = boards[boards[:, 0] != boards[:, 4]] if size == 5 else boards
        fill_highs(ranks, tables, boards, multisets(range(13), 4), np.empty(_HIGHS))
    fill_lows(ranks, tables, multisets(range(9), 4))
    for higher, suited in combinations_with_replacement(range(11), 2):
        beaten = _two_or_more(suited, UNSEEN - suited) - _two_or_more(suited - higher, UNSEEN - suited)
        tables["no_flush"][0, suited, higher] = 1 - beaten
    return tables

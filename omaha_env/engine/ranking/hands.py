"""Ranks an Omaha hand, exactly two hole cards and three of the board, in six look-ups for high and one for low."""

from typing import NamedTuple

import numpy as np

from omaha_env.engine.bits import lowest
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.ranking.tables import HALF_BITS, HALF_MASK, KIND_STARTS, PAIR_INDEX, RANK_KEYS, Ranks
from omaha_env.engine.state import Array

ALL_RANKS = (1 << 13) - 1
LANE = 16  # a set of cards keeps the ranks of each suit in 16 bits of their own

_SUIT_COUNTS = 2 * HALF_BITS
# Summed over a board, a key holds its multiset of ranks and, four bits each, how many cards it has of each suit.
CARD_KEYS = np.array([RANK_KEYS[card // 4] + (1 << (_SUIT_COUNTS + 4 * (card % 4))) for card in range(52)], np.int64)
CARD_BITS = np.array([1 << (LANE * (card % 4) + card // 4) for card in range(52)], np.int64)


class Board(NamedTuple):
    """A board, ready for look-ups."""

    row: int
    flush_lane: int
    flush_ranks: int  # 0 unless three cards share a suit
    low_ranks: int


class Hole(NamedTuple):
    """Four hole cards, ready for look-ups."""

    cards: int
    low_ranks: int
    pairs: tuple[int, int, int, int, int, int]


@compiled
def ranks_in(cards: int) -> int:
    cards |= cards >> (2 * LANE)
    return (cards | cards >> LANE) & ALL_RANKS


@compiled
def low_ranks_in(cards: int) -> int:
    """The ranks that count for a low, with the ace as bit 0 and the eight as bit 7."""
    ranks = ranks_in(cards)
    return (ranks & 0x7F) << 1 | ranks >> 12


@compiled
def row_of(ranks: Ranks, key: int) -> int:
    lower, upper = np.uint64(key & HALF_MASK), np.uint64(key >> HALF_BITS & HALF_MASK)
    return int(np.int64(ranks.lower_rows[lower]) + np.int64(ranks.upper_rows[upper]))


@compiled
def _card_at(cards: Array, slot: int) -> np.uint64:
    return np.uint64(cards[np.uint64(slot)])  # an unsigned index needs no wrap-around check


@compiled
def add_cards(key: int, members: int, cards: Array, start: int, stop: int) -> tuple[int, int]:
    """A board's key and set of cards, with `cards[start:stop]` added."""
    for slot in range(start, stop):
        card = _card_at(cards, slot)
        key += CARD_KEYS[card]
        members |= CARD_BITS[card]
    return key, members


@compiled
def read_board(ranks: Ranks, key: int, cards: int) -> Board:
    three_or_more = ((key >> _SUIT_COUNTS) + 0x5555) & 0x8888
    lane = LANE * (lowest(three_or_more) >> 2 & 3)
    return Board(row_of(ranks, key), lane, cards >> lane & ALL_RANKS if three_or_more else 0, low_ranks_in(cards))


@compiled
def read_hole(cards: Array, start: int) -> Hole:
    """The hole cards `cards[start:start + 4]`."""
    a, b = _card_at(cards, start), _card_at(cards, start + 1)
    c, d = _card_at(cards, start + 2), _card_at(cards, start + 3)
    members = CARD_BITS[a] | CARD_BITS[b] | CARD_BITS[c] | CARD_BITS[d]  # a loop would become a slow vector gather
    two = np.uint64(2)
    a, b, c, d = a >> two, b >> two, c >> two, d >> two
    index = PAIR_INDEX
    pairs = (index[a, b], index[a, c], index[a, d], index[b, c], index[b, d], index[c, d])
    return Hole(members, low_ranks_in(members), pairs)


@compiled
def best_plain(ranks: Ranks, row: int, hole: Hole) -> int:
    best = 0
    for pair in hole.pairs:
        best = max(best, ranks.plain[np.uint64(row), pair])
    return best


@compiled
def best_flush(ranks: Ranks, board_ranks: int, hole_ranks: int) -> int:
    best = 0
    while hole_ranks:
        first = lowest(hole_ranks)
        hole_ranks &= hole_ranks - 1
        others = hole_ranks
        while others:
            best = max(best, ranks.flush[board_ranks, PAIR_INDEX[first, lowest(others)]])
            others &= others - 1
    return best


@compiled
def best_high(ranks: Ranks, board: Board, hole: Hole) -> int:
    best = best_plain(ranks, board.row, hole)
    suited = hole.cards >> board.flush_lane & ALL_RANKS if board.flush_ranks else 0
    if suited & (suited - 1):
        best = max(best, best_flush(ranks, board.flush_ranks, suited))
    return best


@compiled
def best_low(ranks: Ranks, board: Board, hole: Hole) -> int:
    return int(np.int64(ranks.low[np.uint64(board.low_ranks), np.uint64(hole.low_ranks)]))


@compiled
def kind_of(high: int) -> int:
    kind = -1
    for start in KIND_STARTS:
        kind += high >= start
    return kind


@kernel
def rank_rows(rank_tables: Array, holes: Array, boards: Array, highs: Array, lows: Array) -> int:
    """Rank each row. Returns the first row with a card that is out of range or repeated, or -1."""
    ranks = rank_tables[0]
    for row in range(len(holes)):
        seen = 0
        for cards in (holes[row], boards[row]):
            for slot in range(len(cards)):
                card = cards[slot]
                if not 0 <= card < 52 or seen >> card & 1:
                    return row
                seen |= 1 << card
        key, members = add_cards(0, 0, boards[row], 0, boards.shape[1])
        board, hole = read_board(ranks, key, members), read_hole(holes[row], 0)
        highs[row] = best_high(ranks, board, hole)
        lows[row] = best_low(ranks, board, hole)
    return -1

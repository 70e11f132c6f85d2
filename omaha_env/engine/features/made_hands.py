"""What a player reads off the cards from the flop on: the made hand against the nuts, draws, and the board."""

import numpy as np

from omaha_env.engine.bits import count, lowest, scratch
from omaha_env.engine.card_sets import KnownCards, known_cards_of, list_cards
from omaha_env.engine.features.layout import lay_out, starts
from omaha_env.engine.jit import compiled, kernel, shared
from omaha_env.engine.ranking.hands import (
    ALL_RANKS,
    LANE,
    Board,
    Hole,
    add_cards,
    best_high,
    best_low,
    best_plain,
    kind_of,
    ranks_in,
    read_board,
    read_hole,
    row_of,
)
from omaha_env.engine.ranking.tables import (
    ACE,
    FLUSH,
    FULL_HOUSE,
    KIND_STARTS,
    PAIR_INDEX,
    RANK_KEYS,
    STRAIGHT,
    Ranks,
)
from omaha_env.engine.state import Array

MADE_HAND = lay_out(
    high_kind=9,
    high_strength=1,
    nut_high=1,
    has_low=1,
    low_strength=1,
    nut_low=1,
    straight_outs=1,
    nut_straight_outs=1,
    flush_outs=1,
    nut_flush_outs=1,
    full_house_outs=1,
    low_outs=1,
    nut_low_outs=1,
    board_paired=1,
    board_flush=1,
    board_straight=1,
    board_lows=1,
)
AT = starts(MADE_HAND)
OUTS_SCALE = 24  # outs at which a draw reads 1
_ONE_RANK = 1 | 1 << LANE | 1 << 2 * LANE | 1 << 3 * LANE
_ALL_LOWS = 255


@compiled
def rank_of_low(low_rank: int) -> int:
    return low_rank - 1 if low_rank else ACE


@compiled
def better_highs(ranks: Ranks, board: Board, in_sight: int, unseen: Array, high: int) -> int:
    """How many pairs of unseen cards make a better high."""
    better = 0
    for first in range(13):
        better += (ranks.plain[board.row, PAIR_INDEX[first, first]] > high) * (unseen[first] * (unseen[first] - 1) >> 1)
        for second in range(first):
            better += (ranks.plain[board.row, PAIR_INDEX[first, second]] > high) * unseen[first] * unseen[second]
    suited = ~(in_sight >> board.flush_lane) & ALL_RANKS if board.flush_ranks else 0
    while suited:
        first = lowest(suited)
        others = suited = suited & (suited - 1)
        while others:
            pair = PAIR_INDEX[first, lowest(others)]
            better += (ranks.flush[board.flush_ranks, pair] > high) & (ranks.plain[board.row, pair] <= high)
            others &= others - 1
    return better


@compiled
def better_lows(ranks: Ranks, board: Board, unseen: Array, low: int) -> int:
    """How many pairs of unseen cards make a better low."""
    better = 0
    for first in range(8):
        for second in range(first):
            if ranks.low[board.low_ranks, 1 << first | 1 << second] > low:
                better += unseen[rank_of_low(first)] * unseen[rank_of_low(second)]
    return better


@compiled
def strength(better: int, unseen_cards: int) -> float:
    """Roughly the chance that none of an opponent's six pairs of cards is better."""
    return (1 - 2 * better / (unseen_cards * (unseen_cards - 1))) ** 6


@compiled
def write_rank_draws(ranks: Ranks, key: int, hole: Hole, unseen: Array, kind: int, out: Array) -> None:
    for rank in range(13):
        if unseen[rank] == 0:
            continue
        row = row_of(ranks, key + RANK_KEYS[rank])
        high, outs = best_plain(ranks, row, hole), unseen[rank] / OUTS_SCALE
        if high >= KIND_STARTS[FULL_HOUSE]:
            out[AT.full_house_outs] += outs * (kind < FULL_HOUSE)
        elif high >= KIND_STARTS[STRAIGHT] and kind < STRAIGHT:
            out[AT.straight_outs] += outs
            out[AT.nut_straight_outs] += outs * (high == ranks.top_straight[row])


@compiled
def write_flush_draws(board_cards: int, hole: Hole, out: Array) -> None:
    for lane in range(0, 4 * LANE, LANE):
        held, on_board = hole.cards >> lane & ALL_RANKS, board_cards >> lane & ALL_RANKS
        if count(held) >= 2 and count(on_board) == 2:
            unseen = ALL_RANKS & ~(held | on_board)
            out[AT.flush_outs] += count(unseen) / OUTS_SCALE
            out[AT.nut_flush_outs] += (held > unseen) * count(unseen) / OUTS_SCALE


@compiled
def write_low_draws(ranks: Ranks, board: Board, hole: Hole, unseen: Array, low: int, out: Array) -> None:
    """Cards that bring a first low, and cards after which the low is the nuts, whether or not it is now."""
    for low_rank in range(8):
        later = board.low_ranks | 1 << low_rank
        if later != board.low_ranks and ranks.low[later, hole.low_ranks]:
            outs = unseen[rank_of_low(low_rank)] / OUTS_SCALE
            out[AT.low_outs] += outs * (low == 0)
            out[AT.nut_low_outs] += outs * (ranks.low[later, hole.low_ranks] == ranks.low[later, _ALL_LOWS])


@compiled
def write_texture(ranks: Ranks, board: Board, board_cards: int, out: Array) -> None:
    out[AT.board_paired] = count(ranks_in(board_cards)) < count(board_cards)
    out[AT.board_flush] = board.flush_ranks != 0
    out[AT.board_straight] = ranks.top_straight[board.row] > 0
    out[AT.board_lows] = count(board.low_ranks) / 5


@shared
def write_made_hand_and_draws(ranks: Ranks, known: KnownCards, hi_lo: bool, out: Array) -> None:
    """Fill zeros with the `MADE_HAND` layout. There is a flop, and the hole cards are known."""
    cards, unseen = scratch(), scratch()
    in_sight = list_cards(known.flop | known.turn | known.river, cards, list_cards(known.hole, cards, 0))
    key, board_cards = add_cards(0, 0, cards, 4, in_sight)
    board, hole = read_board(ranks, key, board_cards), read_hole(cards, 0)
    for rank in range(13):
        unseen[rank] = 4 - count((board_cards | hole.cards) >> rank & _ONE_RANK)
    high, low = best_high(ranks, board, hole), best_low(ranks, board, hole) * hi_lo
    kind, better = kind_of(high), better_highs(ranks, board, board_cards | hole.cards, unseen, high)
    out[AT.high_kind + kind] = 1
    out[AT.high_strength], out[AT.nut_high] = strength(better, 52 - in_sight), better == 0
    if low:
        better = better_lows(ranks, board, unseen, low)
        out[AT.has_low], out[AT.low_strength], out[AT.nut_low] = 1, strength(better, 52 - in_sight), better == 0
    write_texture(ranks, board, board_cards, out)
    if not known.river:
        write_rank_draws(ranks, key, hole, unseen, kind, out)
        if kind < FLUSH:
            write_flush_draws(board_cards, hole, out)
        if hi_lo:
            write_low_draws(ranks, board, hole, unseen, low, out)
    for index in range(AT.straight_outs, AT.board_paired):
        out[index] = min(out[index], 1)


@kernel
def write_made_hands(tables: Array, ranks: Array, out: Array) -> None:
    for row in range(len(tables)):
        known = known_cards_of(tables[row])
        if known.hole and known.flop:
            write_made_hand_and_draws(ranks[0], known, tables[row].hi_lo, out[row])


@kernel
def place_rows(rank_records: Array, holes: Array, boards: Array, out: Array) -> None:
    """For each hand, how many pairs of unseen cards make a better high, and how many better lows there are."""
    ranks, unseen = rank_records[0], scratch()
    for row in range(len(holes)):
        key, board_cards = add_cards(0, 0, boards[row], 0, boards.shape[1])
        board, hole = read_board(ranks, key, board_cards), read_hole(holes[row], 0)
        for rank in range(13):
            unseen[rank] = 4 - count((board_cards | hole.cards) >> rank & _ONE_RANK)
        out[0, row] = better_highs(ranks, board, board_cards | hole.cards, unseen, best_high(ranks, board, hole))
        lows = 0
        for first in range(8):
            for second in range(first):
                lows |= 1 << int(np.int64(ranks.low[board.low_ranks, 1 << first | 1 << second]))
        out[1, row] = count(lows >> best_low(ranks, board, hole) + 1)

"""Blockers: which of a rival's hands the hole cards make less likely. With them, how often the hand wins and ties."""

import numpy as np

from omaha_env.engine.bits import count, float_scratch, highest, lowest
from omaha_env.engine.card_sets import KnownCards, by_suit, hole_of
from omaha_env.engine.equity.hand_strength import FIELDS, Showdowns, note_showdown
from omaha_env.engine.equity.strength_tables import CERTAIN, StrengthTables
from omaha_env.engine.features.layout import lay_out, starts
from omaha_env.engine.features.made_hands import rank_of_low
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.ranking.hands import ALL_RANKS, LANE, low_ranks_in, ranks_in, read_board
from omaha_env.engine.ranking.tables import PAIR_INDEX, Ranks
from omaha_env.engine.state import Array

_LOW_RANKS, _SUITS = 5, 2  # so many are followed
BLOCKERS = lay_out(
    high_blockers=FIELDS,
    earlier_high_blockers=FIELDS,
    low_blockers=_LOW_RANKS,
    low_cards=1,
    board_pairs=5,
    suit_blockers=4 * _SUITS,
    high_showdown=3,
    low_showdown=3,
)
AT = starts(BLOCKERS)
_TINY = np.float32(1e-4)  # smaller chances would shrink to denormal floats, which are slow


@compiled
def of_rank(members: int, rank: int) -> int:
    return count(members >> 4 * rank & 15)


@shared
def write_high_blockers(ranks: Ranks, odds: StrengthTables, hole: int, members: int, out: Array) -> None:
    """Pairs that use a hole card, weighted by their chance against the best of 1, 4 and 16 hands; no flushes."""
    key, cards = by_suit(members)
    row, left = read_board(ranks, key, cards).row, hole
    weak = strong = strongest = np.float32(0)
    while left:
        own, left = lowest(left) // 4, left & (left - 1)
        for other in range(13):
            chance = np.float32(odds.plain[row, PAIR_INDEX[own, other]] & CERTAIN) / np.float32(CERTAIN)
            ways, fourth = np.float32(4 - of_rank(members, other) - (own == other)), max(chance**4, _TINY)
            weak, strong, strongest = weak + ways * chance, strong + ways * fourth, strongest + ways * fourth**4
    out[0], out[1], out[2] = weak / (weak + 48), strong / (strong + 16), strongest / (strongest + 6)


@compiled
def write_low_blockers(hole: int, board_cards: int, out: Array) -> None:
    """The hand's cards of each of the best low ranks that are not on the board."""
    live, total = ~low_ranks_in(board_cards) & 255, 0
    for place in range(count(live)):
        held, live = of_rank(hole, rank_of_low(lowest(live))), live & (live - 1)
        total += held
        if place < _LOW_RANKS:
            out[AT.low_blockers + place] = min(held, 2) / 2
    out[AT.low_cards] = total / 4


@compiled
def write_board_pairs(hole: int, members: int, last_card: int, out: Array) -> None:
    """The hand's cards that pair the board's top rank, its second, the others, a repeated one, and its last card."""
    left = ranks_in(by_suit(members)[1])
    for place in range(count(left)):
        rank = highest(left)
        held, left = of_rank(hole, rank) / 4, left & ~(1 << rank)
        out[AT.board_pairs + min(place, 2)] += held
        out[AT.board_pairs + 3] += held * (of_rank(members, rank) > 1)
        out[AT.board_pairs + 4] += held * of_rank(last_card, rank)


@compiled
def write_suit_blockers(hole_cards: int, board_cards: int, flop_cards: int, out: Array) -> None:
    """For the board's longest suits, the earlier first: how many the hand has, and how near its best is to the nuts."""
    first = second = 0
    for lane in range(0, 4 * LANE, LANE):
        length = count(board_cards >> lane & ALL_RANKS)
        order = (4 * length + count(flop_cards >> lane & ALL_RANKS) << 8 | lane) * (length > 1)
        first, second = max(first, order), max(second, min(first, order))
    for place, order in enumerate((first, second)):
        lane, own = order & 255, out[AT.suit_blockers + 4 * place :]
        held = hole_cards >> lane & ALL_RANKS
        if order != 0 and held != 0:
            own[0], own[1], own[2] = 1, count(held) > 1, count(held) > 2
            own[3] = 1 / (1 + count((ALL_RANKS & ~(board_cards >> lane)) >> highest(held) + 1))


@compiled
def write_showdown(beats: float, holds: float, out: Array) -> None:
    """Against one random hand. The logarithm spreads out the hands that are near the nuts."""
    out[0], out[1] = min(beats, 1), min(2 * max(holds - beats, 0), 1)
    out[2] = max(np.log(max(1.002 - holds, 0.002)) / np.log(0.0019), 0)


@shared
def write_blockers(ranks: Ranks, odds: StrengthTables, known: KnownCards, hi_lo: bool, out: Array) -> None:
    """Fill zeros with the `BLOCKERS` layout. There is a flop, and the hole cards are known."""
    members, last_card = known.flop | known.turn | known.river, known.river or known.turn
    (key, cards), hole = by_suit(members), hole_of(known.hole)
    write_high_blockers(ranks, odds, known.hole, members, out[AT.high_blockers :])
    if last_card:
        write_high_blockers(ranks, odds, known.hole, members & ~last_card, out[AT.earlier_high_blockers :])
    if hi_lo:
        write_low_blockers(known.hole, cards, out)
    write_board_pairs(known.hole, members, last_card, out)
    write_suit_blockers(hole.cards, cards, by_suit(known.flop)[1], out)
    now = Showdowns(float_scratch(), float_scratch(), float_scratch(), float_scratch(), float_scratch())
    note_showdown(odds, read_board(ranks, key, cards), hole, hi_lo, now, 0)
    write_showdown(now.high_beats[0], now.high_holds[0], out[AT.high_showdown :])
    write_showdown(now.low_beats[0], now.low_holds[0], out[AT.low_showdown :])

"""Hand strength: how a hand stands against weak, strong and very strong hands: now, and over the cards to come.

No opponents are sampled, so it is both quicker and steadier than `simulation`. A strong hand is, for the high and for
the low apart, the best of 4 random hands, and a very strong one the best of 16.
"""

from typing import NamedTuple

import numpy as np

from omaha_env.engine.bits import count, float_scratch, highest, scratch
from omaha_env.engine.card_sets import DECK, KnownCards, list_cards
from omaha_env.engine.equity.strength_tables import BEATS, CERTAIN, HOLDS, NO_RIVAL_LOW, StrengthTables
from omaha_env.engine.features.layout import lay_out, starts
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.ranking.hands import ALL_RANKS, Board, Hole, add_cards, read_board, read_hole
from omaha_env.engine.ranking.tables import Ranks
from omaha_env.engine.shuffle import draw, shuffle_front
from omaha_env.engine.state import Array

FIELDS = 3  # the best of 1, 4 and 16 random hands
HAND_STRENGTH = lay_out(
    high_share=FIELDS,
    low_share=FIELDS,
    pot_share=FIELDS,
    squared_share=1,
    scoop=1,
    better_half=1,
    makes_low=1,
    low_is_possible=1,
)
AT = starts(HAND_STRENGTH)
_HALF = np.float32(0.5)
_NEVER = np.float32(1e-6)  # smaller chances would shrink to denormal floats, which are slow
_STRONG = 1  # the second of the fields


class Showdowns(NamedTuple):
    """Chances against one hand, for each of several boards."""

    high_beats: Array
    high_holds: Array
    low_beats: Array
    low_holds: Array
    no_low: Array  # for either hand


@compiled
def note_showdown(odds: StrengthTables, board: Board, hole: Hole, hi_lo: bool, showdowns: Showdowns, run: int) -> None:
    row, best, chance = np.uint64(board.row), 0, 1 / CERTAIN
    for pair in hole.pairs:
        best = max(best, odds.plain[row, pair])
    beats, holds = best >> 16, best & CERTAIN
    if board.flush_ranks and holds <= odds.no_full_house[row]:
        suited = hole.cards >> board.flush_lane & ALL_RANKS
        unseen = higher = ALL_RANKS & ~(suited | board.flush_ranks)
        if count(suited) >= 2:
            beats = holds = odds.no_full_house[row]
            higher >>= highest(suited)
        chance *= odds.no_flush[count(unseen), count(higher)]
    low = odds.low[np.uint64(board.low_ranks * hi_lo), np.uint64(hole.low_ranks)]
    showdowns.high_beats[run], showdowns.high_holds[run] = beats * chance, holds * chance
    showdowns.low_beats[run], showdowns.low_holds[run] = low[BEATS], low[HOLDS]
    showdowns.no_low[run] = low[NO_RIVAL_LOW]


@compiled
def against_four(chances: Array, runs: int) -> None:
    for run in range(runs):
        squared = max(chances[run] * chances[run], _NEVER)
        chances[run] = squared * squared


@compiled
def face_a_stronger_field(showdowns: Showdowns, runs: int) -> None:
    for chances in showdowns:
        against_four(chances, runs)


@compiled
def write_shares(showdowns: Showdowns, runs: int, field: int, out: Array) -> None:
    highs = lows = shares = squares = scoops = better_halves = np.float32(0)
    for run in range(runs):
        high = (showdowns.high_beats[run] + showdowns.high_holds[run]) * _HALF
        low = (showdowns.low_beats[run] + showdowns.low_holds[run]) * _HALF
        share = (high + low + showdowns.no_low[run] * high) * _HALF
        highs, lows, shares = highs + high, lows + low, shares + share
        if field == _STRONG:
            squares += share * share
            scoops += showdowns.high_beats[run] * (showdowns.low_beats[run] + showdowns.no_low[run])
            better_halves += max(high, low)
    out[AT.high_share + field], out[AT.low_share + field] = highs / runs, lows / runs
    out[AT.pot_share + field] = shares / runs
    if field == _STRONG:
        out[AT.squared_share], out[AT.scoop], out[AT.better_half] = squares / runs, scoops / runs, better_halves / runs


@shared
def write_hand_strength(
    ranks: Ranks, odds: StrengthTables, known: KnownCards, hi_lo: bool, look_ahead: bool, out: Array
) -> None:
    """Write `HAND_STRENGTH`, or without `look_ahead` what it would be if no more cards came. There is a flop.

    On the turn every river is tried. On the flop the unseen cards are shuffled into a ring and each pair of neighbours
    is tried, so that every card comes equally often.
    """
    cards, deck, on_board = scratch(), scratch(), known.flop | known.turn | known.river
    known_key, known_cards = add_cards(0, 0, cards, 4, list_cards(on_board, cards, list_cards(known.hole, cards, 0)))
    hole, to_come = read_hole(cards, 0), (5 - count(on_board)) * look_ahead
    runs = list_cards(DECK & ~(known.hole | on_board), deck, 0) if to_come else 1
    if to_come == 2:
        shuffle_front(deck, runs, runs - 1, draw(draw(known.hole, on_board), 2))
        deck[runs] = deck[0]
    showdowns = Showdowns(float_scratch(), float_scratch(), float_scratch(), float_scratch(), float_scratch())
    lows = low_boards = 0
    for run in range(runs):
        key, members = add_cards(known_key, known_cards, deck, run, run + to_come)
        board = read_board(ranks, key, members)
        note_showdown(odds, board, hole, hi_lo, showdowns, run)
        lows += showdowns.low_holds[run] > 0
        low_boards += count(board.low_ranks) >= 3
    out[AT.makes_low], out[AT.low_is_possible] = lows / runs, hi_lo * low_boards / runs
    for field in range(FIELDS):
        write_shares(showdowns, runs, field, out)
        face_a_stronger_field(showdowns, runs)
    for index in range(AT.makes_low):
        out[index] = min(out[index], 1) * (out[index] > _NEVER)  # sums of floats overshoot

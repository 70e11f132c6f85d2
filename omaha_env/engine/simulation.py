"""A hand's share of the pot at showdown against random hands."""

from typing import Annotated

import numpy as np

from omaha_env.engine.bits import count, scratch
from omaha_env.engine.jit import compiled, kernel, shared
from omaha_env.engine.layouts import EQUITY, size_of, starts
from omaha_env.engine.rank_tables import Ranks
from omaha_env.engine.ranking import add_cards, best_high, best_low, read_board, read_hole
from omaha_env.engine.seen import DECK, Seen, canonical, list_cards
from omaha_env.engine.shuffle import Key, draw, shuffle_front
from omaha_env.engine.state import MAX_SEATS, Array

AT = starts(EQUITY)
EQUITY_SIZE = size_of(EQUITY)
STARTING_HANDS = 16_432  # up to suits
SHARE_SCALE = 1000


class StartingHands:
    """The `EQUITY` layout before the flop, simulated ahead of time, in thousandths."""

    hands: Annotated[Array, np.int64, STARTING_HANDS]  # canonical sets of cards, ascending
    equity: Annotated[Array, np.uint16, (2, STARTING_HANDS, MAX_SEATS - 1)]  # by hi-lo, hand and opponents less one
    heads_up: Annotated[Array, np.uint16, (2, STARTING_HANDS, EQUITY_SIZE - 1)]


@compiled
def half_points(own: int, other: int) -> int:
    return (own > other) + (own >= other)


@compiled
def pot_share(high_share: float, low_share: float, any_low: bool) -> float:
    return (high_share + low_share) / 2 if any_low else high_share


@shared
def simulate(ranks: Ranks, seen: Seen, hi_lo: bool, opponents: int, samples: int, key: Key, out: Array) -> None:
    """Write the `EQUITY` layout. Each opponent of each deal is also one heads-up sample."""
    known, deck = scratch(), scratch()
    on_board = seen.flop | seen.turn | seen.river
    known_key, known_cards = add_cards(0, 0, known, 4, list_cards(on_board, known, list_cards(seen.hole, known, 0)))
    hole, to_come = read_hole(known, 0), 5 - count(on_board)
    size = list_cards(DECK & ~(seen.hole | on_board), deck, 0)
    share, quarters, highs, lows, scoops = 0.0, 0, 0, 0, 0
    for sample in range(samples):
        shuffle_front(deck, size, to_come + 4 * opponents, draw(key, sample))
        board_key, board_cards = add_cards(known_key, known_cards, deck, 0, to_come)
        board = read_board(ranks, board_key, board_cards)
        high, low = best_high(ranks, board, hole), best_low(ranks, board, hole) * hi_lo
        top_high, top_low, high_ties, low_ties = high, low, 1, 1
        for start in range(to_come, to_come + 4 * opponents, 4):
            other = read_hole(deck, start)
            other_high, other_low = best_high(ranks, board, other), best_low(ranks, board, other) * hi_lo
            top_high, top_low = max(top_high, other_high), max(top_low, other_low)
            high_ties += other_high == high
            low_ties += other_low == low
            high_points, low_points = half_points(high, other_high), half_points(low, other_low) * (low > 0)
            won = high_points + (low_points if low | other_low else high_points)
            quarters += won
            highs += high_points
            lows += low_points
            scoops += won == 4
        share += pot_share((high == top_high) / high_ties, (low == top_low) / low_ties, top_low > 0)
    duels = samples * opponents
    out[AT.equity], out[AT.heads_up_equity] = share / samples, quarters / (4 * duels)
    out[AT.high_equity], out[AT.low_equity] = highs / (2 * duels), lows / (2 * duels)
    out[AT.scoop_chance] = scoops / duels


@compiled
def start_index(starting: StartingHands, hole: int) -> int:
    index, span = 0, STARTING_HANDS
    while span > 1:
        half = span >> 1
        index += half * (starting.hands[index + half] <= hole)
        span -= half
    return index


@compiled
def look_up_start(starting: StartingHands, hole: int, hi_lo: bool, opponents: int, out: Array) -> None:
    """Write the `EQUITY` layout for canonical hole cards."""
    index, split = start_index(starting, hole), 1 if hi_lo else 0
    out[AT.equity] = starting.equity[split, index, opponents - 1] / SHARE_SCALE
    for column in range(EQUITY_SIZE - 1):
        out[AT.heads_up_equity + column] = starting.heads_up[split, index, column] / SHARE_SCALE


@kernel
def canonical_holes(holes: Array) -> None:
    for row in range(len(holes)):
        holes[row] = canonical(Seen(holes[row], 0, 0, 0)).hole


@kernel
def simulate_starts(ranks: Array, holes: Array, hi_lo: bool, opponents: int, samples: int, out: Array) -> None:
    for row in range(len(holes)):
        simulate(ranks[0], Seen(holes[row], 0, 0, 0), hi_lo, opponents, samples, draw(holes[row], opponents), out[row])

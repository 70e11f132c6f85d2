"""Counts how hands fare at showdown, over every run-out or over random ones.

`cards` holds the board and then four cards for each hand. `places` lists the slots in it that a run-out fills.
"""

import numpy as np

from omaha_env.engine.bits import count, lowest, scratch, without
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.rank_tables import NO_LOW, Ranks
from omaha_env.engine.ranking import add_cards, best_high, best_low, read_board, read_hole
from omaha_env.engine.shuffle import Key, draw, shuffle_front
from omaha_env.engine.state import MAX_SEATS, Array

POT = 5040  # either half divides evenly among any number of seats
_HALF_AMONG = np.array([0, *(POT // 2 // seats for seats in range(1, MAX_SEATS + 1))], np.int64)


class Tally:
    """One hand's totals over the run-outs."""

    won: int
    won_squared: int
    scoops: int
    high_wins: int
    high_ties: int
    low_wins: int
    low_ties: int
    quartered: int


@compiled
def _record(tally: Tally, high_part: int, low_part: int, any_low: bool) -> None:
    won = high_part + (low_part if any_low else high_part)
    tally.won += won
    tally.won_squared += won * won
    tally.scoops += won == POT
    tally.high_wins += high_part == POT // 2
    tally.high_ties += (high_part > 0) & (high_part < POT // 2)
    tally.low_wins += low_part == POT // 2
    tally.low_ties += (low_part > 0) & (low_part < POT // 2)
    tally.quartered += any_low & (high_part * low_part == 0) & (won > 0) & (won < POT // 2)


@compiled
def _show_down(ranks: Ranks, cards: Array, hi_lo: bool, tallies: Array) -> None:
    highs, lows = scratch(), scratch()
    key, members = add_cards(0, 0, cards, 0, 5)
    board = read_board(ranks, key, members)
    top_high, top_low = 0, NO_LOW
    for hand in range(len(tallies)):
        hole = read_hole(cards, 5 + 4 * hand)
        highs[hand], lows[hand] = best_high(ranks, board, hole), best_low(ranks, board, hole) * hi_lo
        top_high, top_low = max(top_high, highs[hand]), max(top_low, lows[hand])
    high_winners, low_winners, any_low = 0, 0, top_low != NO_LOW
    for hand in range(len(tallies)):
        high_winners += highs[hand] == top_high
        low_winners += lows[hand] == top_low
    high_part, low_part = _HALF_AMONG[high_winners], _HALF_AMONG[low_winners] * any_low
    for hand in range(len(tallies)):
        _record(tallies[hand], high_part * (highs[hand] == top_high), low_part * (lows[hand] == top_low), any_low)


@compiled
def _above(members: int, card: int) -> int:
    return members >> (card + 1) << (card + 1)


@compiled
def _next_runout(cards: Array, places: Array, wanted: Array, spare: int) -> int:
    """Step like an odometer on which each hand's new cards, and the board's, ascend. Returns the cards left over."""
    for turning in range(len(places) - 1, -1, -1):
        spare |= 1 << cards[places[turning]]
        choices = _above(spare, cards[places[turning]])
        if count(choices) >= wanted[turning]:
            for place in range(turning, len(places)):
                card = lowest(choices)
                cards[places[place]], spare = card, without(spare, card)
                choices = _above(spare, card) if wanted[place] > 1 else spare
            break
    return spare


@kernel
def count_runouts(
    ranks: Array, cards: Array, places: Array, wanted: Array, spare: int, runouts: int, hi_lo: bool, tallies: Array
) -> int:
    """Tally `runouts` in order, from the one in `cards` on. Returns the set of `spare` cards with which to go on.

    `wanted` says, for each place, how many cards its hand or the board lacks from there on.
    """
    for _ in range(runouts):
        _show_down(ranks[0], cards, hi_lo, tallies)
        spare = _next_runout(cards, places, wanted, spare)
    return spare


@kernel
def sample_runouts(
    ranks: Array, cards: Array, places: Array, deck: Array, key: Key, start: int, stop: int, hi_lo: bool, tallies: Array
) -> None:
    """Tally the random run-outs numbered from `start` to `stop`."""
    for sample in range(start, stop):
        shuffle_front(deck, len(deck), min(len(places), len(deck) - 1), draw(key, sample))
        for place in range(len(places)):
            cards[places[place]] = deck[place]
        _show_down(ranks[0], cards, hi_lo, tallies)

"""The equity of every hand of a list against every other, on the same runouts."""

import numpy as np

from omaha_env.engine.bits import scratch
from omaha_env.engine.card_sets import card_set, list_cards
from omaha_env.engine.equity.ranges import ANY_LOW
from omaha_env.engine.jit import compiled, kernel, shared
from omaha_env.engine.ranking.hands import add_cards, best_high, best_low, read_board, read_hole
from omaha_env.engine.ranking.tables import Ranks
from omaha_env.engine.shuffle import Key, draw, shuffle_front
from omaha_env.engine.state import NO_CARD, Array

HIGH, LOW, POSSIBLE = range(3)  # what is kept of each hand on each runout


@shared
def rank_on_runouts(
    ranks: Ranks, in_play: int, holes: Array, sets: Array, board: Array, hi_lo: bool, key: Key, ranked: Array
) -> int:
    """Fill `ranked`, of (hands, 3, runouts), and return how many runouts that took. A last card is not drawn twice."""
    deck, dealt = scratch(), 0
    for card in board:
        dealt += card != NO_CARD
    size, to_come = list_cards(in_play & ~card_set(board, 0, 5), deck, 0), 5 - dealt
    known_key, known_cards = add_cards(0, 0, board, 0, dealt)
    runs = min(ranked.shape[2], size if to_come == 1 else ranked.shape[2] if to_come else 1)
    shuffle_front(deck, size, runs * (to_come == 1), key)
    for run in range(runs):
        first = run if to_come == 1 else 0
        if to_come > 1:
            shuffle_front(deck, size, to_come, draw(key, run))
        board_key, board_cards = add_cards(known_key, known_cards, deck, first, first + to_come)
        full, drawn = read_board(ranks, board_key, board_cards), card_set(deck, first, first + to_come)
        for hand in range(len(holes)):
            hole = read_hole(holes[hand], 0)
            high, low = best_high(ranks, full, hole), best_low(ranks, full, hole) * hi_lo
            ranked[hand, HIGH, run], ranked[hand, LOW, run] = high, ANY_LOW + low if low else high
            ranked[hand, POSSIBLE, run] = sets[hand] & drawn == 0
    return runs


@compiled
def sign(difference: int) -> np.int16:
    return min(max(np.int16(difference), np.int16(-1)), np.int16(1))


@shared
def compare_pairs(ranked: Array, sets: Array, runs: int, by_run: Array, sums: Array, out: Array) -> None:
    """`by_run` is room for `ranked` with the hands last, so that each comparison covers many of them at once."""
    hands = len(sets)
    for hand in range(hands):
        for kind in range(3):
            for run in range(runs):
                by_run[run, kind, hand] = ranked[hand, kind, run]
    leads, counts = sums[0], sums[1]
    for hand in range(hands):
        sums[:] = 0
        for run in range(runs):
            if ranked[hand, POSSIBLE, run]:
                high, low, highs, lows, possible = (
                    ranked[hand, HIGH, run],
                    ranked[hand, LOW, run],
                    by_run[run, HIGH],
                    by_run[run, LOW],
                    by_run[run, POSSIBLE],
                )
                for other in range(hands):
                    leads[other] += np.int16(sign(high - highs[other]) + sign(low - lows[other])) * possible[other]
                    counts[other] += possible[other]
        row = out[hand]
        for other in range(hands):
            share = np.float32(0.5) + np.float32(leads[other]) / np.float32(4 * max(counts[other], 1))
            row[other] = share * np.float32(sets[hand] & sets[other] == 0)


@kernel
def pair_shares(
    ranks: Array,
    in_play: int,
    holes: Array,
    sets: Array,
    boards: Array,
    hi_lo: bool,
    key: Key,
    ranked: Array,
    by_run: Array,
    sums: Array,
    out: Array,
) -> None:
    for row in range(len(holes)):
        runs = rank_on_runouts(ranks[0], in_play, holes[row], sets[row], boards[row], hi_lo, draw(key, row), ranked)
        compare_pairs(ranked, sets[row], runs, by_run, sums, out[row])

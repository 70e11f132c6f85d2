"""A hand's share of the pot at showdown against random hands."""

from typing import Annotated

import numpy as np

from omaha_env.engine.bits import count, scratch
from omaha_env.engine.card_sets import DECK, KnownCards, canonical, card_set, known_cards_of, list_cards
from omaha_env.engine.features.layout import lay_out, size_of, starts
from omaha_env.engine.features.positions import count_opponents
from omaha_env.engine.jit import compiled, kernel, shared
from omaha_env.engine.ranking.hands import add_cards, best_high, best_low, read_board, read_hole
from omaha_env.engine.ranking.tables import Ranks
from omaha_env.engine.rules.showdown import POT, Showdown, open_showdown, share_of_half, share_of_pot, show
from omaha_env.engine.shuffle import Key, draw, shuffle_front
from omaha_env.engine.state import MAX_SEATS, Array, Table

EQUITY = lay_out(equity=1, heads_up_equity=1, high_equity=1, low_equity=1, scoop_chance=1)
AT = starts(EQUITY)
EQUITY_SIZE = size_of(EQUITY)
STARTING_HANDS = 16_432  # up to suits
SHARE_SCALE = 1000
_OUTCOMES = 16  # of two hands: a set of winners for each half


class StartingHands:
    """The `EQUITY` layout before the flop, simulated ahead of time, in thousandths."""

    hands: Annotated[Array, np.int64, STARTING_HANDS]  # canonical sets of cards, ascending
    equity: Annotated[Array, np.uint16, (2, STARTING_HANDS, MAX_SEATS - 1)]  # by hi-lo, hand and opponents less one
    heads_up: Annotated[Array, np.uint16, (2, STARTING_HANDS, EQUITY_SIZE - 1)]


@compiled
def write_duels(duels: Array, total: int, out: Array) -> None:
    """From how often each outcome came. Counting them first keeps this arithmetic out of the sampling loop."""
    share = highs = lows = scoops = 0
    for outcome in range(_OUTCOMES):
        duel = Showdown(0, outcome & 0b11, 0, outcome >> 2)
        share += duels[outcome] * share_of_pot(duel, 0)
        highs += duels[outcome] * share_of_half(duel.high_winners, 0)
        lows += duels[outcome] * share_of_half(duel.low_winners, 0)
        scoops += duels[outcome] * (share_of_pot(duel, 0) == POT)
    out[AT.heads_up_equity], out[AT.scoop_chance] = share / (POT * total), scoops / total
    out[AT.high_equity], out[AT.low_equity] = highs / (POT // 2 * total), lows / (POT // 2 * total)


@shared
def simulate(
    ranks: Ranks, in_play: int, known: KnownCards, hi_lo: bool, opponents: int, samples: int, key: Key, out: Array
) -> None:
    """Write the `EQUITY` layout. Each opponent of each deal is also one heads-up sample."""
    cards, deck = scratch(), scratch()
    on_board = known.flop | known.turn | known.river
    known_key, known_cards = add_cards(0, 0, cards, 4, list_cards(on_board, cards, list_cards(known.hole, cards, 0)))
    hole, to_come = read_hole(cards, 0), 5 - count(on_board)
    size = list_cards(in_play & ~(known.hole | on_board), deck, 0)
    share, duels = 0, scratch()
    for outcome in range(_OUTCOMES):
        duels[outcome] = 0
    for sample in range(samples):
        shuffle_front(deck, size, to_come + 4 * opponents, draw(key, sample))
        board_key, board_cards = add_cards(known_key, known_cards, deck, 0, to_come)
        board = read_board(ranks, board_key, board_cards)
        showdown = own = show(open_showdown(), 0, best_high(ranks, board, hole), best_low(ranks, board, hole) * hi_lo)
        for opponent in range(opponents):
            other = read_hole(deck, to_come + 4 * opponent)
            high, low = best_high(ranks, board, other), best_low(ranks, board, other) * hi_lo
            showdown, duel = show(showdown, 1 + opponent, high, low), show(own, 1, high, low)
            duels[np.uint64(duel.high_winners | duel.low_winners << 2)] += 1
        share += share_of_pot(showdown, 0)
    out[AT.equity] = share / (POT * samples)
    write_duels(duels, samples * opponents, out)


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


@compiled
def write_equity(
    table: Table, known: KnownCards, ranks: Ranks, starting: StartingHands, samples: int, key: Key, out: Array
) -> None:
    """Write the `EQUITY` layout for canonical cards, against the table's live opponents."""
    if known.flop:
        simulate(ranks, DECK, known, table.hi_lo, count_opponents(table), samples, key, out)
    else:
        look_up_start(starting, known.hole, table.hi_lo, count_opponents(table), out)


@compiled
def write_starting_hand(starting: StartingHands, hole: int, hi_lo: bool, out: Array) -> None:
    """Seven equities of canonical hole cards, stretched: before the flop all hands run close."""
    index, split = start_index(starting, hole), 1 if hi_lo else 0
    for column in range(4):
        opponents = 1 << column
        even_shares = starting.equity[split, index, opponents - 1] / SHARE_SCALE * (opponents + 1)
        out[column] = min(max(0.5 + (even_shares - 1) * 1.2 / opponents**0.5, 0), 1)
    for column in range(3):
        out[4 + column] = starting.heads_up[split, index, 1 + column] / SHARE_SCALE


@kernel
def estimate_equities(tables: Array, ranks: Array, starting: Array, samples: int, out: Array) -> None:
    for row in range(len(tables)):
        known = canonical(known_cards_of(tables[row]))
        if known.hole:
            key = draw(draw(known.hole, known.flop | known.turn | known.river), 1)
            write_equity(tables[row], known, ranks[0], starting[0], samples, key, out[row])


@kernel
def estimate_in_small_deck(tables: Array, games: Array, ranks: Array, samples: int, out: Array) -> None:
    """Here suits are not alike, and the cards with which the board always begins are known from the start."""
    game = games[0]
    for row in range(len(tables)):
        table = tables[row]
        hole, board = card_set(table.hole, 0, 4), card_set(table.board, 0, 5) | card_set(game.board, 0, 5)
        if hole:
            known, key = KnownCards(hole, board, 0, 0), draw(draw(hole, board), 1)
            simulate(ranks[0], game.deck, known, table.hi_lo, count_opponents(table), samples, key, out[row])


@kernel
def canonical_holes(holes: Array) -> None:
    for row in range(len(holes)):
        holes[row] = canonical(KnownCards(holes[row], 0, 0, 0)).hole


@kernel
def simulate_starts(ranks: Array, holes: Array, hi_lo: bool, opponents: int, samples: int, out: Array) -> None:
    for row in range(len(holes)):
        simulate(
            ranks[0],
            DECK,
            KnownCards(holes[row], 0, 0, 0),
            hi_lo,
            opponents,
            samples,
            draw(holes[row], opponents),
            out[row],
        )

"""A value function for hands between two seats whose cards are both known: what it is told, and its arithmetic."""

import numpy as np

from omaha_env.engine.bits import count, float_scratch, scratch
from omaha_env.engine.card_sets import DECK, KnownCards, canonical, card_set, list_cards
from omaha_env.engine.equity.hand_strength import FIELDS, HAND_STRENGTH, write_hand_strength
from omaha_env.engine.equity.luck import expected_shares
from omaha_env.engine.equity.simulation import write_starting_hand
from omaha_env.engine.equity.strength_tables import StrengthTables
from omaha_env.engine.features.layout import lay_out, size_of, starts
from omaha_env.engine.jit import compiled, kernel, shared
from omaha_env.engine.ranking.hands import add_cards, best_high, best_low, ranks_in, read_board, read_hole
from omaha_env.engine.ranking.tables import Ranks
from omaha_env.engine.shuffle import Key, draw, shuffle_front
from omaha_env.engine.state import CALL, FLOP, PREFLOP, Array, State, Table

CARDS = lay_out(
    share=1,
    ahead_high=1,
    ahead_low=1,
    strength=size_of(HAND_STRENGTH),
    made_hand=2 * FIELDS,
    starting_hand=7,
    texture=4,
)
AT = starts(CARDS)
# The function's outputs are multiples of these amounts of chips. A raise is shared between the nearest two sizes.
_SIZES = np.array([0, 1 / 3, 1 / 2, 1])  # the raise, as a part of the pot with the raise in it
STAKES = lay_out(new_street=1, call=1, pot_by_size=len(_SIZES), raise_by_size=len(_SIZES))
STAKE = starts(STAKES)
_FLOP_RUNOUTS = 24


@shared
def write_cards(state: State, board: Array, ranks: Ranks, odds: StrengthTables, key: Key, out: Array) -> None:
    """Both seats' `CARDS`, on a board of at least three cards."""
    holes, hi_lo, shares, now = state.deck.holes[:2], state.table.hi_lo, float_scratch(), float_scratch()
    board_key, members = add_cards(0, 0, board, 0, len(board))
    read, first, second = read_board(ranks, board_key, members), read_hole(holes[0], 0), read_hole(holes[1], 0)
    high = np.sign(np.int64(best_high(ranks, read, first)) - np.int64(best_high(ranks, read, second)))
    low = np.sign(np.int64(best_low(ranks, read, first)) - np.int64(best_low(ranks, read, second))) * hi_lo
    expected_shares(ranks, DECK, holes, 3, board, hi_lo, _FLOP_RUNOUTS, key, shares)
    for seat in range(2):
        own, known = out[seat], KnownCards(card_set(holes[seat], 0, 4), card_set(board, 0, len(board)), 0, 0)
        own[AT.share], sign = shares[seat], 1 - 2 * seat
        own[AT.ahead_high], own[AT.ahead_low] = (1 + sign * high) / 2, (1 + sign * low) / 2
        write_hand_strength(ranks, odds, known, hi_lo, True, own[AT.strength :])
        write_hand_strength(ranks, odds, known, hi_lo, False, now)
        for index in range(2 * FIELDS):
            own[AT.made_hand + index] = now[index]
        own[AT.texture], own[AT.texture + 1] = count(ranks_in(members)) < len(board), read.flush_ranks != 0
        own[AT.texture + 2], own[AT.texture + 3] = ranks.top_straight[read.row] > 0, count(read.low_ranks) > 2


@kernel
def describe_cards(
    states: Array, ranks: Array, starting: Array, odds: Array, rows: Array, key: Key, out: Array
) -> None:
    """Fill zeros of (rows, boards, 2, `CARDS`): first for the street as it was dealt, then for others drawn anew."""
    board, deck = scratch(), scratch()
    for index in range(len(rows)):
        state = states[rows[index]]
        table, holes = state.table, state.deck.holes
        if table.street == PREFLOP:
            for seat in range(2):
                hole = canonical(KnownCards(card_set(holes[seat], 0, 4), 0, 0, 0)).hole
                write_starting_hand(starting[0], hole, table.hi_lo, out[index, 0, seat, AT.starting_hand :])
            continue
        size, new = table.street + 2, 3 if table.street == FLOP else 1
        for slot in range(size):
            board[slot] = state.deck.board[slot]
        dealt = card_set(holes[0], 0, 4) | card_set(holes[1], 0, 4) | card_set(board, 0, size - new)
        noise = draw(draw(draw(key, table.number), table.hand_number), size)  # alike in replays, where it cancels
        shuffle_front(deck, list_cards(DECK & ~dealt, deck, 0), new * (out.shape[1] - 1), draw(noise, 0))
        for other in range(out.shape[1]):
            for slot in range(new if other else 0):
                board[size - new + slot] = deck[new * (other - 1) + slot]
            write_cards(state, board[:size], ranks[0], odds[0], draw(noise, 1 + other), out[index, other])


@compiled
def pot_and_stack(table: Table) -> tuple[int, int]:
    """The pot after a call, and what can still be bet then."""
    most = min(table.stacks[0] + table.bets[0], table.stacks[1] + table.bets[1])
    return table.pot + table.to_call, max(most - table.bet_to_match, 0)


@compiled
def later_bets(table: Table) -> float:
    """About as much as the betting to come can be worth."""
    pot, stack = pot_and_stack(table)
    return 2 * pot * stack / max(2 * pot + stack, 1) / table.unit


@compiled
def add_stakes(table: Table, move: int, weight: float, out: Array) -> None:
    pot, stack = pot_and_stack(table)
    lift = min(move - table.bet_to_match, stack)
    if move == CALL:
        out[STAKE.call] += weight * later_bets(table)
    elif move > 0 and lift > 0:
        size, above = lift / (lift + pot), 1
        while above < len(_SIZES) - 1 and size > _SIZES[above]:
            above += 1
        part = (size - _SIZES[above - 1]) / (_SIZES[above] - _SIZES[above - 1])
        for nearest, share in ((above - 1, 1 - part), (above, part)):
            out[STAKE.pot_by_size + nearest] += weight * share * pot / table.unit
            out[STAKE.raise_by_size + nearest] += weight * share * lift / table.unit


@kernel
def stakes_of_draws(states: Array, rows: Array, moves: Array, probs: Array, chosen: Array, out: Array) -> None:
    """Fill zeros: the `STAKES` of each chosen move, less their mean over its options."""
    for index in range(len(rows)):
        table = states[rows[index]].table
        for option in range(-1, moves.shape[1]):
            move, weight = (chosen[index], 1.0) if option < 0 else (moves[index, option], -probs[index, option])
            add_stakes(table, move, weight, out[index])


@kernel
def stakes_of_streets(states: Array, rows: Array, out: Array) -> None:
    """Fill zeros of (rows, boards, `STAKES`), so that they add up to the first board less the mean of the others."""
    for index in range(len(rows)):
        stake = later_bets(states[rows[index]].table)
        for board in range(out.shape[1]):
            out[index, board, STAKE.new_street] = -stake / (out.shape[1] - 1) if board else stake


@kernel
def layer(inputs: Array, weights: Array, bias: Array, least: float, out: Array) -> None:
    """A row's result does not depend on the other rows or on threads, as it would with a matrix library."""
    for row in range(len(inputs)):
        sums = out[row]
        for unit in range(len(sums)):
            sums[unit] = bias[unit]
        for source in range(inputs.shape[1]):
            value, fan = inputs[row, source], weights[source]
            if value != 0:
                for unit in range(len(sums)):
                    sums[unit] += value * fan[unit]
        for unit in range(len(sums)):
            sums[unit] = max(sums[unit], least)

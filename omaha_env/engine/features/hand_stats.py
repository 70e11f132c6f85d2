"""Counts how each seat played a hand."""

from omaha_env.engine.bits import count, has
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.state import AMOUNT, MOVE, NOBODY, PREFLOP, SEAT, STREET, Array, State
from omaha_env.engine.tables.histories import Histories, history_of

POSITION, VPIP, PFR, POSTFLOP_RAISES, POSTFLOP_CALLS, SHOWDOWN, SCOOP, QUARTERED, COLUMNS = range(9)


@compiled
def count_moves(state: State, history: Array, counts: Array) -> None:
    entered = raised = 0
    for row in range(state.table.moves):
        seat, raises, pays = history[row, SEAT], history[row, MOVE] > 0, history[row, AMOUNT] > 0
        if history[row, STREET] == PREFLOP:
            entered |= pays << seat
            raised |= raises << seat
        elif pays:
            counts[seat, POSTFLOP_RAISES if raises else POSTFLOP_CALLS] += 1
    for seat in range(state.table.seats):
        counts[seat, VPIP] += has(entered, seat)
        counts[seat, PFR] += has(raised, seat)


@compiled
def count_showdown(state: State, counts: Array) -> None:
    """Scoops and quarters are of the main pot: all of it, or nothing but a shared half."""
    highs, lows = state.result.high_winners[0], state.result.low_winners[0]
    for seat in range(state.table.seats):
        if has(state.table.live, seat):
            half = highs if has(highs, seat) else lows
            counts[seat, SHOWDOWN] += 1
            counts[seat, SCOOP] += highs | lows == 1 << seat
            counts[seat, QUARTERED] += lows != 0 and has(highs ^ lows, seat) and count(half) > 1


@compiled
def number_positions(state: State, counts: Array) -> None:
    """0 is the button, and the others follow clockwise. The big blind keeps its number when two seats are left."""
    table, position = state.table, 0
    for turn in range(table.seats):
        seat = (table.button + turn) % table.seats
        place = min(2, table.seats - 1) if seat == state.session.big_blind_seat else position
        counts[seat, POSITION] = place if table.dealt_in[seat] else NOBODY
        position += table.dealt_in[seat] != 0


@kernel
def count_hands(states: Array, histories: Histories, rows: Array, counts: Array) -> None:
    """Fill zeros, by row, seat and column."""
    for index in range(len(rows)):
        state = states[rows[index]]
        number_positions(state, counts[index])
        count_moves(state, history_of(histories, rows[index]), counts[index])
        if state.table.seat == NOBODY and state.result.first_to_show != NOBODY:
            count_showdown(state, counts[index])

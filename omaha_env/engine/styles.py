"""Counts how each seat played a finished hand."""

from omaha_env.engine.bits import count, has
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.state import AMOUNT, MOVE, NOBODY, PREFLOP, SEAT, STREET, Array, State

HANDS, ENTERED, RAISED_PREFLOP, LATER_RAISES, LATER_CALLS, SHOWDOWNS, SCOOPS, QUARTERED, COUNTS = range(9)


@compiled
def count_moves(state: State, history: Array, counts: Array) -> None:
    entered = raised = 0
    for row in range(state.table.moves):
        seat, raises, pays = history[row, SEAT], history[row, MOVE] > 0, history[row, AMOUNT] > 0
        if history[row, STREET] == PREFLOP:
            entered |= pays << seat
            raised |= raises << seat
        elif pays:
            counts[seat, LATER_RAISES if raises else LATER_CALLS] += 1
    for seat in range(state.table.seats):
        counts[seat, ENTERED] += has(entered, seat)
        counts[seat, RAISED_PREFLOP] += has(raised, seat)


@compiled
def count_showdown(state: State, counts: Array) -> None:
    """Scoops and quarters are of the main pot: all of it, or nothing but a shared half."""
    highs, lows = state.result.high_winners[0], state.result.low_winners[0]
    for seat in range(state.table.seats):
        if has(state.table.live, seat):
            half = highs if has(highs, seat) else lows
            counts[seat, SHOWDOWNS] += 1
            counts[seat, SCOOPS] += highs | lows == 1 << seat
            counts[seat, QUARTERED] += lows != 0 and has(highs ^ lows, seat) and count(half) > 1


@kernel
def count_hands(states: Array, histories: Array, rows: Array, counts: Array, positions: Array) -> None:
    """Add to `counts` by table and seat, and to `positions` by table, seat and position the reward and the hand.

    Position 0 is the button, and the others follow clockwise. The big blind keeps its number when two seats are left.
    """
    for row in rows:
        state = states[row]
        table, position = state.table, 0
        count_moves(state, histories[row], counts[row])
        if state.result.first_to_show != NOBODY:
            count_showdown(state, counts[row])
        for turn in range(table.seats):
            seat = (table.button + turn) % table.seats
            if table.dealt_in[seat]:
                place = min(2, table.seats - 1) if seat == state.session.big_blind_seat else position
                counts[row, seat, HANDS] += 1
                positions[row, seat, place, 0] += state.session.rewards[seat]
                positions[row, seat, place, 1] += 1
                position += 1

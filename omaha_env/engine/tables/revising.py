"""Brings the rest of a `Table` record into line after fields of its `View` were replaced."""

from omaha_env.engine.bits import count, has
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.rules.betting import (
    NOT_ACTED,
    blind_seats,
    next_to_act,
    offer_moves,
    seats_dealt_in,
    smallest_bet,
)
from omaha_env.engine.state import LIMIT, NOBODY, PREFLOP, SEAT, STREET, Array, Table


@compiled
def find_live_seats(table: Table) -> None:
    table.live = table.with_chips = 0
    for seat in range(table.seats):
        if table.dealt_in[seat] and not table.folded[seat]:
            table.live |= 1 << seat
            table.with_chips |= (table.stacks[seat] > 0) << seat


@compiled
def highest_bet(table: Table, below: int = 2**62) -> int:
    """Before the flop, never less than the big blind."""
    highest = table.blinds[1] if table.street == PREFLOP else 0
    for seat in range(table.seats):
        if table.bets[seat] < below:
            highest = max(highest, table.bets[seat])
    return highest


@compiled
def seat_to_act(table: Table, history: Array, big_blind_seat: int) -> int:
    """Whose turn it is, or NOBODY. A view's own seat may only be looking on."""
    if table.to_call > 0 or table.can_fold or table.can_raise:
        return table.seat
    if table.moves and history[table.moves - 1, STREET] == table.street:
        return next_to_act(table, history[table.moves - 1, SEAT])
    return next_to_act(table, big_blind_seat if table.street == PREFLOP else table.button)


@compiled
def revise_pot(table: Table, before: Table, pot_is_given: bool) -> None:
    """The pot follows the bets. Any other change to it counts as put in earlier, equally by the seats still playing."""
    pot = before.pot
    for seat in range(table.seats):
        table.put_in[seat] += table.bets[seat] - before.bets[seat]
        pot += table.bets[seat] - before.bets[seat]
    if not pot_is_given:
        table.pot = max(pot, 0)
    rest, payers = table.pot - pot, count(table.with_chips)
    for seat in range(table.seats):
        if has(table.with_chips, seat):
            table.put_in[seat] += rest // payers
            rest, payers = rest - rest // payers, payers - 1


@compiled
def revise_round(table: Table, before: Table, call_is_given: bool) -> None:
    """Take the bets to have been reached by full raises."""
    table.bet_to_match = max(highest_bet(table), (table.bets[table.seat] + table.to_call) * call_is_given)
    changed = table.bet_to_match != before.bet_to_match or smallest_bet(table) != smallest_bet(before)
    changed |= table.street != before.street
    for seat in range(table.seats):
        changed |= table.bets[seat] != before.bets[seat]
        table.waiting |= (table.bets[seat] < table.bet_to_match) << seat
        if table.bets[seat] != before.bets[seat] and table.matched[seat] != NOT_ACTED:
            table.matched[seat] = table.bets[seat]
    if changed:
        table.full_raise = smallest_bet(table)
        table.missing_blinds *= table.street == PREFLOP
        if table.betting == LIMIT:
            table.level, table.bet_count = table.bet_to_match, table.bet_to_match // table.full_raise
        else:
            table.full_raise = max(table.full_raise, table.bet_to_match - highest_bet(table, table.bet_to_match))


@kernel
def revise(
    tables: Array, originals: Array, histories: Array, rows: Array, pot_is_given: bool, call_is_given: bool
) -> None:
    for row in rows:
        table, before = tables[row], originals[row]
        if NOBODY in (table.seat, before.seat):
            continue
        big_blind_seat = blind_seats(seats_dealt_in(before), before.button)[1]
        find_live_seats(table)
        revise_pot(table, before, pot_is_given)
        revise_round(table, before, call_is_given)
        if table.seat != before.seat:
            table.waiting |= 1 << table.seat
            table.matched[table.seat] = NOT_ACTED
        if table.seat != before.seat or seat_to_act(before, histories[row], big_blind_seat) == before.seat:
            offer_moves(table, table.seat)

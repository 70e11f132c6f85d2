"""The betting in the `compact` encoding. It tells apart the seat, its rival, and the other live seats."""

from omaha_env.engine.bits import count, has, next_seat, without
from omaha_env.engine.cards_encoding import squash
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.layouts import COMPACT, LINE, PARTIES, size_of, starts
from omaha_env.engine.state import AMOUNT, CALL, FOLD, MOVE, PREFLOP, RIVER, SEAT, STREET, Array, SeatSet, Table

AT, DID = starts(COMPACT), starts(LINE)
_LINE_SIZE = size_of(LINE)


@compiled
def seats_dealt_in(table: Table) -> SeatSet:
    seats = 0
    for seat in range(table.seats):
        seats |= (table.dealt_in[seat] != 0) << seat
    return seats


@compiled
def opponents_of(table: Table) -> SeatSet:
    seats = 0
    for seat in range(table.seats):
        seats |= (table.dealt_in[seat] != 0 and not table.folded[seat]) << seat
    return without(seats, table.seat)


@shared
def rival_of(table: Table, history: Array) -> int:
    """The live opponent that raised last or, if none has, the next to the left."""
    opponents = opponents_of(table)
    rival = next_seat(opponents, table.seat) if opponents else table.seat
    for row in range(table.moves):
        if history[row, MOVE] > 0 and has(opponents, history[row, SEAT]):
            rival = history[row, SEAT]
    return rival


@compiled
def behind(table: Table, seats: SeatSet, seat: int) -> int:
    """How many of `seats` act after `seat` from the flop on."""
    later = 0
    while seat != table.button:
        seat = seat + 1 if seat + 1 < table.seats else 0
        later += has(seats, seat)
    return later


@compiled
def write_position(table: Table, seat: int, out: Array) -> None:
    """The button, the small blind, the big blind, and how early the seat is."""
    seats = seats_dealt_in(table) | 1 << table.button
    small = table.button if count(seats) == 2 else next_seat(seats, table.button)
    out[0], out[1], out[2] = seat == table.button, seat == small, seat == next_seat(seats, small)
    out[3] = squash(behind(table, seats, seat), 3)


@compiled
def write_chips(table: Table, rival: int, out: Array) -> None:
    big_blind, seat, opponents = table.blinds[1], table.seat, opponents_of(table)
    own, deepest, out_of_reach = table.stacks[seat] + table.bets[seat], 0, 0
    for other in range(table.seats):
        out_of_reach += max(table.bets[other] - own, 0)
        if has(opponents, other):
            deepest = max(deepest, table.stacks[other] + table.bets[other])
    level, pot = table.bets[seat] + table.to_call, max(table.pot - out_of_reach, 0) + table.to_call
    left = max(min(own, deepest) - level, 0)  # to bet after a call
    out[AT.pot], out[AT.pot + 1] = squash(pot, 6 * big_blind), squash(pot, 40 * big_blind)
    out[AT.facing_bet], out[AT.price] = table.to_call > 0, min(2 * table.to_call / max(pot, 1), 1)
    out[AT.commitment], out[AT.commitment + 1] = squash(pot, left), squash(8 * pot, left)
    out[AT.rival_commitment] = squash(pot, table.stacks[rival])
    out[AT.can_raise] = table.can_raise
    if table.can_raise:
        out[AT.min_raise] = squash(max(table.min_raise - level, 0), pot)
        out[AT.max_raise] = squash(max(min(table.max_raise - level, left), 0), pot)


@shared
def write_situation(table: Table, history: Array, out: Array) -> None:
    opponents, rival = opponents_of(table), rival_of(table, history)
    out[AT.street + table.street] = out[AT.betting + table.betting] = 1
    out[AT.hi_lo] = table.hi_lo
    write_chips(table, rival, out)
    write_position(table, table.seat, out[AT.position :])
    write_position(table, rival, out[AT.rival_position :])
    out[AT.dealt_in] = squash(max(count(seats_dealt_in(table)) - 2, 0), 3)
    out[AT.opponents], out[AT.opponents + 1] = count(opponents) > 1, squash(max(count(opponents) - 1, 0), 3)
    out[AT.in_position] = behind(table, opponents, table.seat) == 0
    out[AT.in_position + 1] = behind(table, 1 << rival, table.seat) == 0
    out[AT.still_to_act] = squash(count(opponents & table.waiting & table.with_chips), 2)


@shared
def write_line(table: Table, history: Array, out: Array) -> None:
    """Streets count back from the present one, so that a spot looks alike on each; the preflop comes last."""
    opponents, rival, pot = opponents_of(table), rival_of(table, history), table.pot
    for row in range(table.moves):
        pot -= history[row, AMOUNT]
    last_street, bet = PREFLOP, table.blinds[1]
    for row in range(table.moves):
        street, seat, move, paid = history[row, STREET], history[row, SEAT], history[row, MOVE], history[row, AMOUNT]
        bet = bet if street == last_street else 0
        last_street, pot, lift = street, pot + paid, max(move - bet, 0)
        bet = max(bet, move)
        if move == FOLD or (seat != table.seat and not has(opponents, seat)):
            continue
        party = 0 if seat == table.seat else 1 if seat == rival else 2
        back = RIVER if street == PREFLOP else max(table.street - street, 0)
        did = out[AT.line + (back * PARTIES + party) * _LINE_SIZE :]
        what = DID.raised if move != CALL else DID.called if paid else DID.checked
        did[what] = min(did[what] + 0.5, 1)
        if move > 0:
            did[DID.size] = squash(lift, max(pot - lift, 0))

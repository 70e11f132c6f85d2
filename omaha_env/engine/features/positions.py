"""Where the other seats are, as the seat to act sees them."""

from omaha_env.engine.bits import count, has, next_seat, without
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.state import MOVE, SEAT, Array, SeatSet, Table


@compiled
def opponents_of(table: Table) -> SeatSet:
    seats = 0
    for seat in range(table.seats):
        seats |= (table.dealt_in[seat] != 0 and not table.folded[seat]) << seat
    return without(seats, table.seat)


@compiled
def count_opponents(table: Table) -> int:
    return max(count(opponents_of(table)), 1)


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
def seat_slots(table: Table) -> int:
    """For each seat, four bits: how many dealt-in seats it sits to the left of the observer."""
    slots, slot, seat = 0, 1, table.seat
    for _ in range(table.seats - 1):
        seat = seat + 1 if seat + 1 < table.seats else 0
        slots |= slot << (4 * seat)
        slot += table.dealt_in[seat] != 0
    return slots


@compiled
def slot_of(slots: int, seat: int) -> int:
    return slots >> (4 * seat) & 15


@compiled
def is_present(table: Table, seat: int) -> bool:
    """The observer keeps slot 0 even after it has gone out of a freezeout."""
    return table.dealt_in[seat] != 0 or seat == table.seat

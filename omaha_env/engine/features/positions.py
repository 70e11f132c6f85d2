"""Where the other seats are, as the seat to act sees them."""

import numpy as np

from omaha_env.engine.bits import count, has, next_seat, without
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.state import MAX_SEATS, MOVE, SEAT, Array, SeatSet, Table

_FULL_TABLE_SLOTS = np.array(
    [
        [sum((seat - own) % seats << 4 * seat for seat in range(seats)) for own in range(MAX_SEATS)]
        for seats in range(MAX_SEATS + 1)
    ],
    np.int64,
)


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
    dealt_in = 0
    for seat in range(MAX_SEATS):
        dealt_in += table.dealt_in[seat] != 0
    if dealt_in == table.seats:
        return _FULL_TABLE_SLOTS[np.uint64(table.seats), np.uint64(table.seat)]
    slots, slot, seat = 0, 1, table.seat
    for _ in range(table.seats - 1):
        seat = seat + 1 if seat + 1 < table.seats else 0
        slots |= slot << (4 * seat)
        slot += table.dealt_in[seat] != 0
    return slots


@compiled
def slot_of(slots: int, seat: int) -> int:
    return slots >> (4 * seat) & 15

"""The `cards` encoding."""

import numpy as np

from omaha_env.engine.bits import lowest, scratch
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.layouts import CARDS, RAISE_FEATURES, RAISES_A_STREET, starts
from omaha_env.engine.seen import Seen, is_present, seat_slots, slot_of
from omaha_env.engine.state import AMOUNT, FOLD, MAX_SEATS, MOVE, SEAT, STREET, Array, Table

AT = starts(CARDS)
BET_SCALE = 10  # big blinds at which a bet or pot reads 0.5
STACK_SCALE = 50


@compiled
def put(out: Array, index: int, value: float) -> None:
    out[np.uint64(index)] = value  # an unsigned index needs no wrap-around check


@compiled
def squash(chips: int, scale: int) -> float:
    """From 0 towards 1, and one half at `scale`."""
    return np.float32(chips) / np.float32(max(chips + scale, 1))  # type: ignore[return-value]


@compiled
def mark_cards(out: Array, start: int, cards: int, size: int) -> None:
    """Mark a set of `size` cards or of none, without a branch that the processor would guess wrong."""
    for _ in range(size):
        put(out, start + (lowest(cards) & 63), cards != 0)
        cards &= cards - 1


@compiled
def write_stakes(table: Table, out: Array) -> None:
    big_blind = table.blinds[1]
    scale = BET_SCALE * big_blind
    put(out, AT.street + table.street, 1)
    put(out, AT.betting + table.betting, 1)
    out[AT.hi_lo] = table.hi_lo
    out[AT.small_blind] = squash(table.blinds[0], big_blind)
    out[AT.big_blind] = squash(big_blind, table.unit)
    out[AT.ante] = squash(table.ante, big_blind)
    out[AT.pot] = squash(table.pot, scale)
    out[AT.to_call] = squash(table.to_call, scale)
    out[AT.price] = squash(table.to_call, table.pot)
    out[AT.commitment] = squash(table.pot, table.stacks[table.seat])
    out[AT.min_raise] = squash(max(table.min_raise, 0), scale)
    out[AT.max_raise] = squash(max(table.max_raise, 0), scale)


@compiled
def write_seats(table: Table, slots: int, out: Array) -> None:
    big_blind = table.blinds[1]
    put(out, AT.button + slot_of(slots, table.button), 1)
    for seat in range(table.seats):
        if is_present(table, seat):
            slot = slot_of(slots, seat)
            put(out, AT.dealt_in + slot, table.dealt_in[seat])
            put(out, AT.stacks + slot, squash(table.stacks[seat], STACK_SCALE * big_blind))
            put(out, AT.bets + slot, squash(table.bets[seat], BET_SCALE * big_blind))


@compiled
def write_betting(table: Table, history: Array, slots: int, out: Array) -> None:
    """The raises, what each seat paid on each street and when it folded leave only one line of bets that fits."""
    scale = BET_SCALE * table.blinds[1]
    last_street, raises, raiser = 0, 0, 0
    paid = scratch()
    for index in range(4 * MAX_SEATS):
        paid[index] = 0
    for row in range(table.moves):
        street, slot, move = history[row, STREET], slot_of(slots, history[row, SEAT]), history[row, MOVE]
        raises = raises if street == last_street else 0
        last_street = street
        index = street * MAX_SEATS + slot
        paid[np.uint64(index)] += history[row, AMOUNT]
        put(out, AT.paid + index, squash(paid[np.uint64(index)], scale))
        put(out, AT.folded + slot, (move == FOLD) * (1 - street / 8))
        if move > 0:
            put(out, AT.last_raiser + raiser, 0)
            put(out, AT.last_raiser + slot, 1)
            start = AT.raises + (street * RAISES_A_STREET + min(raises, RAISES_A_STREET - 1)) * RAISE_FEATURES
            put(out, start, slot == 0)
            put(out, start + 1, (slot + 1) * (1 / MAX_SEATS))
            put(out, start + 2, squash(move, scale))
            raises, raiser = raises + 1, slot


@shared
def write_cards(table: Table, history: Array, seen: Seen, out: Array) -> None:
    for index in range(len(out)):
        out[index] = 0
    mark_cards(out, AT.hole, seen.hole, 4)
    mark_cards(out, AT.flop, seen.flop, 3)
    mark_cards(out, AT.turn, seen.turn, 1)
    mark_cards(out, AT.river, seen.river, 1)
    slots = seat_slots(table)
    write_stakes(table, out)
    write_seats(table, slots, out)
    write_betting(table, history, slots, out)

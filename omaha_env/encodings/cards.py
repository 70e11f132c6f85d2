"""The `cards` encoding: every card and every bet, as they are."""

from typing import NamedTuple

import numpy as np

from omaha_env.encodings.encoders import CompiledEncoder
from omaha_env.encodings.registry import register
from omaha_env.engine.bits import lowest, scratch
from omaha_env.engine.card_sets import KnownCards, canonical, known_cards_of
from omaha_env.engine.features.layout import lay_out, squash, starts
from omaha_env.engine.features.positions import (
    seat_slots,
    slot_of,
)
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.state import AMOUNT, FOLD, MAX_SEATS, MOVE, NOBODY, SEAT, STREET, Array, Table
from omaha_env.engine.tables.observing import writes

RAISES_A_STREET = 6
RAISE_FEATURES = 3
CARDS = lay_out(
    hole=52,
    flop=52,
    turn=52,
    river=52,
    street=4,
    betting=3,
    hi_lo=1,
    small_blind=1,
    big_blind=1,
    ante=1,
    pot=1,
    to_call=1,
    price=1,
    commitment=1,
    min_raise=1,
    max_raise=1,
    button=MAX_SEATS,
    dealt_in=MAX_SEATS,
    folded=MAX_SEATS,
    stacks=MAX_SEATS,
    bets=MAX_SEATS,
    last_raiser=MAX_SEATS,
    paid=4 * MAX_SEATS,
    raises=4 * RAISES_A_STREET * RAISE_FEATURES,
)

AT = starts(CARDS)
BET_SCALE = 10  # big blinds at which a bet or pot reads 0.5
STACK_SCALE = 50
_FOLDED, _NOT_FOLDED = np.array([1, 7 / 8, 6 / 8, 5 / 8, 0], np.float32), 4  # by street
_IS_OWN = (np.arange(MAX_SEATS) == 0).astype(np.float32)  # by slot
_PLACE = (np.arange(1, MAX_SEATS + 1) * (1 / MAX_SEATS)).astype(np.float32)


@compiled
def put(out: Array, index: int, value: float | np.float32) -> None:
    out[np.uint64(index)] = value  # an unsigned index needs no wrap-around check


@compiled
def measure(chips: int, scale: int) -> float:
    """`squash`, for a scale above zero. Converting to floats is the slow part, and the scale's is done once."""
    return np.float32(chips) / (np.float32(chips) + np.float32(scale))  # type: ignore[return-value]


@compiled
def mark_cards(out: Array, start: int, cards: int, size: int) -> None:
    """Mark a set of `size` cards or of none, without a branch that the processor would guess wrong."""
    mark = np.float32(cards != 0)
    for _ in range(size):
        put(out, start + (lowest(cards) & 63), mark)
        cards &= cards - 1


@compiled
def write_stakes(table: Table, out: Array) -> None:
    big_blind = table.blinds[1]
    scale = BET_SCALE * big_blind
    put(out, AT.street + table.street, 1)
    put(out, AT.betting + table.betting, 1)
    out[AT.hi_lo] = table.hi_lo
    out[AT.small_blind] = measure(table.blinds[0], big_blind)
    out[AT.big_blind] = measure(big_blind, table.unit)
    out[AT.ante] = measure(table.ante, big_blind)
    out[AT.pot] = measure(table.pot, scale)
    out[AT.to_call] = measure(table.to_call, scale)
    out[AT.price] = squash(table.to_call, table.pot)
    out[AT.commitment] = squash(table.pot, table.stacks[table.seat])
    out[AT.min_raise] = measure(max(table.min_raise, 0), scale)
    out[AT.max_raise] = measure(max(table.max_raise, 0), scale)


@compiled
def write_seats(table: Table, slots: int, out: Array) -> None:
    stack_scale, bet_scale = STACK_SCALE * table.blinds[1], BET_SCALE * table.blinds[1]
    put(out, AT.button + slot_of(slots, table.button), 1)
    for seat in range(table.seats):
        if table.dealt_in[seat]:  # an observer that is out has nothing, so its slot stays empty too
            slot = slot_of(slots, seat)
            put(out, AT.dealt_in + slot, 1)
            put(out, AT.stacks + slot, measure(table.stacks[seat], stack_scale))
            put(out, AT.bets + slot, measure(table.bets[seat], bet_scale))


@compiled
def write_betting(table: Table, history: Array, slots: int, out: Array) -> None:
    """The raises, what each seat paid on each street and when it folded leave only one line of bets that fits."""
    scale = BET_SCALE * table.blinds[1]
    last_street, raises, raiser = 0, 0, NOBODY
    paid = scratch()
    for index in range(4 * MAX_SEATS):
        paid[index] = 0
    for row in range(table.moves):
        street, slot, move = history[row, STREET], slot_of(slots, history[row, SEAT]), history[row, MOVE]
        raises = raises if street == last_street else 0
        last_street = street
        index = street * MAX_SEATS + slot
        paid[np.uint64(index)] += history[row, AMOUNT]
        put(out, AT.paid + index, measure(paid[np.uint64(index)], scale))
        put(out, AT.folded + slot, _FOLDED[np.uint64(street if move == FOLD else _NOT_FOLDED)])
        # Other moves are written too, but over the stakes, which come later: a branch would be guessed wrong.
        start = AT.raises + (street * RAISES_A_STREET + min(raises, RAISES_A_STREET - 1)) * RAISE_FEATURES
        start = start if move > 0 else AT.pot
        put(out, start, _IS_OWN[np.uint64(slot)])
        put(out, start + 1, _PLACE[np.uint64(slot)])
        put(out, start + 2, measure(move, scale))
        raises, raiser = raises + (move > 0), slot if move > 0 else raiser
    put(out, AT.last_raiser + max(raiser, 0), raiser != NOBODY)


@shared
def write_cards(table: Table, history: Array, known: KnownCards, out: Array) -> None:
    mark_cards(out, AT.hole, known.hole, 4)
    mark_cards(out, AT.flop, known.flop, 3)
    mark_cards(out, AT.turn, known.turn, 1)
    mark_cards(out, AT.river, known.river, 1)
    slots = seat_slots(table)
    write_betting(table, history, slots, out)
    write_stakes(table, out)
    write_seats(table, slots, out)


class Cards(NamedTuple):
    canonical: bool


@writes(Cards)
def write(lookups: Cards, table: Table, history: Array, out: Array) -> None:
    known = known_cards_of(table)
    write_cards(table, history, canonical(known) if lookups.canonical else known, out)


register(CompiledEncoder("cards", CARDS, lambda: Cards(False)))
register(CompiledEncoder("cards-canonical", CARDS, lambda: Cards(True)))

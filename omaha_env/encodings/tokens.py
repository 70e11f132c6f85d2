"""The `tokens` encoding. Zero always means that nothing is there."""

from typing import NamedTuple

import numpy as np

from omaha_env.encodings.encoders import CompiledEncoder
from omaha_env.encodings.registry import register
from omaha_env.engine.card_sets import KnownCards, canonical, known_cards_of, list_cards
from omaha_env.engine.features.layout import lay_out, starts
from omaha_env.engine.features.positions import seat_slots, slot_of
from omaha_env.engine.jit import compiled
from omaha_env.engine.state import AMOUNT, CALL, FOLD, MAX_SEATS, MOVE, SEAT, STREET, Array, Table
from omaha_env.engine.tables.observing import writes

TOKEN_MOVES = 48
TOKEN_BASE = 100
DIGITS = 4
MOVE_TOKENS = 3 + DIGITS
TOKENS = lay_out(
    hole=4,
    board=5,
    street=1,
    betting=1,
    hi_lo=1,
    button=1,
    small_blind=DIGITS,
    big_blind=DIGITS,
    ante=DIGITS,
    pot=DIGITS,
    to_call=DIGITS,
    min_raise=DIGITS,
    max_raise=DIGITS,
    seats=MAX_SEATS,
    stacks=MAX_SEATS * DIGITS,
    bets=MAX_SEATS * DIGITS,
    moves=TOKEN_MOVES * MOVE_TOKENS,
)

AT = starts(TOKENS)
LIVE, FOLDED, ALL_IN = 1, 2, 3
FOLDS, CHECKS, CALLS, RAISES = 1, 2, 3, 4


@compiled
def write_chips(out: Array, start: int, chips: int) -> None:
    chips = min(max(chips, 0), TOKEN_BASE**DIGITS - 1)
    for digit in range(DIGITS):
        chips, out[start + DIGITS - 1 - digit] = divmod(chips, TOKEN_BASE)


@compiled
def write_known_cards(known: KnownCards, out: Array) -> None:
    for index in range(AT.hole, list_cards(known.hole, out, AT.hole)):
        out[index] += 1
    end = list_cards(known.river, out, list_cards(known.turn, out, list_cards(known.flop, out, AT.board)))
    for index in range(AT.board, end):
        out[index] += 1


@compiled
def write_stakes(table: Table, out: Array) -> None:
    out[AT.street], out[AT.betting], out[AT.hi_lo] = table.street + 1, table.betting + 1, table.hi_lo
    write_chips(out, AT.small_blind, table.blinds[0])
    write_chips(out, AT.big_blind, table.blinds[1])
    write_chips(out, AT.ante, table.ante)
    write_chips(out, AT.pot, table.pot)
    write_chips(out, AT.to_call, table.to_call)
    write_chips(out, AT.min_raise, table.min_raise)
    write_chips(out, AT.max_raise, table.max_raise)


@compiled
def write_seats(table: Table, slots: int, out: Array) -> None:
    out[AT.button] = slot_of(slots, table.button) + 1
    for seat in range(table.seats):
        if table.dealt_in[seat]:
            slot = slot_of(slots, seat)
            out[AT.seats + slot] = FOLDED if table.folded[seat] else LIVE if table.stacks[seat] else ALL_IN
            write_chips(out, AT.stacks + slot * DIGITS, table.stacks[seat])
            write_chips(out, AT.bets + slot * DIGITS, table.bets[seat])


@compiled
def write_moves(table: Table, history: Array, slots: int, out: Array) -> None:
    start = AT.moves
    for row in range(max(table.moves - TOKEN_MOVES, 0), table.moves):
        move, paid = history[row, MOVE], history[row, AMOUNT]
        out[start], out[start + 1] = history[row, STREET] + 1, slot_of(slots, history[row, SEAT]) + 1
        out[start + 2] = FOLDS if move == FOLD else RAISES if move != CALL else CALLS if paid else CHECKS
        write_chips(out, start + 3, max(move, paid))
        start += MOVE_TOKENS


class Tokens(NamedTuple):
    canonical: bool


@writes(Tokens)
def write(lookups: Tokens, table: Table, history: Array, out: Array) -> None:
    slots, known = seat_slots(table), known_cards_of(table)
    write_known_cards(canonical(known) if lookups.canonical else known, out)
    write_stakes(table, out)
    write_seats(table, slots, out)
    write_moves(table, history, slots, out)


register(CompiledEncoder("tokens", TOKENS, lambda: Tokens(False), np.int32, TOKEN_BASE - 1))
register(CompiledEncoder("tokens-canonical", TOKENS, lambda: Tokens(True), np.int32, TOKEN_BASE - 1))

"""The `tokens` encoding. Zero always means that nothing is there."""

from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.layouts import DIGITS, MOVE_TOKENS, TOKEN_BASE, TOKEN_MOVES, TOKENS, starts
from omaha_env.engine.seen import Seen, list_cards, seat_slots, slot_of
from omaha_env.engine.state import AMOUNT, CALL, FOLD, MOVE, SEAT, STREET, Array, Table

AT = starts(TOKENS)
LIVE, FOLDED, ALL_IN = 1, 2, 3
FOLDS, CHECKS, CALLS, RAISES = 1, 2, 3, 4


@compiled
def write_chips(out: Array, start: int, chips: int) -> None:
    chips = min(max(chips, 0), TOKEN_BASE**DIGITS - 1)
    for digit in range(DIGITS):
        chips, out[start + DIGITS - 1 - digit] = divmod(chips, TOKEN_BASE)


@compiled
def write_seen(seen: Seen, out: Array) -> None:
    for index in range(AT.hole, list_cards(seen.hole, out, AT.hole)):
        out[index] += 1
    end = list_cards(seen.river, out, list_cards(seen.turn, out, list_cards(seen.flop, out, AT.board)))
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


@shared
def write_tokens(table: Table, history: Array, seen: Seen, out: Array) -> None:
    for index in range(len(out)):
        out[index] = 0
    slots = seat_slots(table)
    write_seen(seen, out)
    write_stakes(table, out)
    write_seats(table, slots, out)
    write_moves(table, history, slots, out)

"""Writes observations in any of the built-in encodings.

An encoding is told by which arguments are None, so Numba compiles only the encodings that a program uses.
"""

from omaha_env.engine.cards_encoding import write_cards
from omaha_env.engine.compact_encoding import write_compact
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.rank_tables import Ranks
from omaha_env.engine.seen import canonical, seen_cards
from omaha_env.engine.state import AMOUNT, MAX_SEATS, NO_CARD, NO_LIMIT, RIVER, SEAT, STREET, Array, Table
from omaha_env.engine.strength_encoding import write_strength
from omaha_env.engine.tokens_encoding import write_tokens

SOUND, BAD_CARDS, BAD_SEAT, BAD_ROUND, BAD_CHIPS, BAD_HISTORY = range(6)
_MOST_CHIPS = 10**16


@compiled
def observe(
    table: Table,
    history: Array,
    ranks: Ranks,
    rename_suits: bool,
    starting: Array | None,
    odds: Array | None,
    floats: Array | None,
    tokens: Array | None,
    row: int,
) -> None:
    seen = canonical(seen_cards(table)) if rename_suits else seen_cards(table)
    if tokens is not None:
        write_tokens(table, history, seen, tokens[row])
    if floats is not None:
        if odds is None:
            write_cards(table, history, seen, floats[row])
            if starting is not None:
                write_strength(table, ranks, starting[0], floats[row])
        elif starting is not None:
            write_compact(table, history, ranks, starting[0], odds[0], floats[row])


@kernel
def observe_tables(
    tables: Array,
    histories: Array,
    ranks: Array,
    rename_suits: bool,
    starting: Array | None,
    odds: Array | None,
    floats: Array | None,
    tokens: Array | None,
) -> None:
    for row in range(len(tables)):
        observe(tables[row], histories[row], ranks[0], rename_suits, starting, odds, floats, tokens, row)


@compiled
def cards_are_sound(table: Table) -> bool:
    """No card is out of range or repeated, the board fits the street, and hole cards are all known or all unknown."""
    seen = 0
    for slot in range(9):
        card = table.hole[slot] if slot < 4 else table.board[slot - 4]
        expected = table.hole[0] != NO_CARD if slot < 4 else table.street > 0 and slot - 4 < table.street + 2
        if not expected:
            if card != NO_CARD:
                return False
        elif not 0 <= card < 52 or seen >> card & 1:
            return False
        else:
            seen |= 1 << card
    return True


@compiled
def chips_are_sound(table: Table) -> bool:
    least = min(table.pot, table.to_call, table.ante, table.blinds[0], table.blinds[1] - 1)
    most = max(table.pot, table.to_call, table.ante, table.blinds[0], table.blinds[1], table.min_raise, table.max_raise)
    for seat in range(table.seats):
        least, most = min(least, table.stacks[seat], table.bets[seat]), max(most, table.stacks[seat], table.bets[seat])
    return least >= 0 and most <= _MOST_CHIPS


@compiled
def history_is_sound(table: Table, history: Array) -> bool:
    sound = 0 <= table.moves <= len(history)
    for row in range(table.moves if sound else 0):
        sound &= (0 <= history[row, STREET] <= RIVER) & (0 <= history[row, SEAT] < table.seats)
        sound &= history[row, AMOUNT] >= 0
    return sound


@kernel
def first_fault(tables: Array, histories: Array) -> tuple[int, int]:
    """A view's arrays are its holder's to change. Returns the first row that is unsafe to read, and why."""
    for row in range(len(tables)):
        table = tables[row]
        if not (2 <= table.seats <= MAX_SEATS and 0 <= table.seat < table.seats and 0 <= table.button < table.seats):
            return row, BAD_SEAT
        if not (0 <= table.street <= RIVER and 0 <= table.betting <= NO_LIMIT):
            return row, BAD_ROUND
        if not cards_are_sound(table):
            return row, BAD_CARDS
        if not chips_are_sound(table):
            return row, BAD_CHIPS
        if not history_is_sound(table, histories[row]):
            return row, BAD_HISTORY
    return -1, SOUND

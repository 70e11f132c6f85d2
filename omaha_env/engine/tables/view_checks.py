"""Finds what compiled code could not safely read in a `View`."""

from omaha_env.engine.card_sets import card_set
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.state import AMOUNT, MAX_SEATS, NO_CARD, NO_LIMIT, NOBODY, RIVER, SEAT, STREET, Array, Game, Table

SOUND, BAD_CARDS, BAD_SEAT, BAD_ROUND, BAD_CHIPS, BAD_HISTORY, OTHER_GAME = range(7)
_MOST_CHIPS = 10**16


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
def fits_the_game(table: Table, game: Game) -> bool:
    """Otherwise there might be too few cards left to deal."""
    fits = table.seats == game.seats and table.street >= game.first_street
    for slot in range(game.fixed):
        fits &= table.board[slot] == game.board[slot] or table.board[slot] == NO_CARD
    return fits and (card_set(table.hole, 0, 4) | card_set(table.board, game.fixed, 5)) & ~game.deck == 0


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
def first_fault(tables: Array, histories: Array, games: Array) -> tuple[int, int]:
    """A view's arrays are its holder's to change. Returns the first row that is unsafe to read, and why."""
    for row in range(len(tables)):
        table = tables[row]
        if not (
            2 <= table.seats <= MAX_SEATS and NOBODY <= table.seat < table.seats and 0 <= table.button < table.seats
        ):
            return row, BAD_SEAT
        if not (0 <= table.street <= RIVER and 0 <= table.betting <= NO_LIMIT):
            return row, BAD_ROUND
        if not cards_are_sound(table):
            return row, BAD_CARDS
        if not fits_the_game(table, games[0]):
            return row, OTHER_GAME
        if not chips_are_sound(table):
            return row, BAD_CHIPS
        if not history_is_sound(table, histories[row]):
            return row, BAD_HISTORY
    return -1, SOUND

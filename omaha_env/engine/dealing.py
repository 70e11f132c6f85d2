"""The kernels behind `Dealer`. A finished hand stays on its table until the next is asked for."""

from omaha_env.engine.betting import bet, is_legal, offer_nothing, pay, post_ante
from omaha_env.engine.bits import prefetch
from omaha_env.engine.flow import deal_hand, pass_turn, play_move, seat_players, show_hole, start_hand
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.sessions import open_table, prepare_hand
from omaha_env.engine.shuffle import Key
from omaha_env.engine.state import NOBODY, SEAT, STREET, Array, Deck, State, Table, dtype_of

_CACHE_LINE = 64
_BUSY_BYTES = dtype_of(Table).itemsize + dtype_of(Deck).itemsize


@compiled
def row_ahead(rows: Array, index: int) -> int:
    return rows[min(index + 2, len(rows) - 1)]


@compiled
def fetch(array: Array, row: int, size: int) -> None:
    """A batch outgrows the processor's nearest caches, so a row is loaded while those before it are worked on."""
    for offset in range(0, size, _CACHE_LINE):
        prefetch(array, row * array.strides[0] + offset)


@compiled
def fetch_table(states: Array, row: int) -> None:
    fetch(states, row, _BUSY_BYTES)


@compiled
def fetch_history(histories: Array, row: int) -> None:
    fetch(histories, row, 4 * _CACHE_LINE)


@kernel
def open_tables(states: Array, games: Array, seed: Key) -> None:
    for row in range(len(states)):
        open_table(states[row], games[0], seed, row)


@kernel
def deal_rows(states: Array, games: Array, ranks: Array, rows: Array) -> None:
    for row in rows:
        deal_hand(states[row], games[0], ranks[0])


@kernel
def prepare_one(states: Array, games: Array) -> None:
    prepare_hand(states[0], games[0])


@kernel
def start_all(states: Array, games: Array, ranks: Array) -> None:
    for row in range(len(states)):
        start_hand(states[row], games[0], ranks[0])


@kernel
def start_posted(states: Array, games: Array, ranks: Array, posts: Array, big_blind_seat: int, missing: int) -> None:
    """Begin a recorded hand, in which each seat posts its own ante, blind and dead chips."""
    state = states[0]
    table = state.table
    seat_players(state)
    for seat in range(table.seats):
        post_ante(table, seat, posts[seat, 0])
        bet(table, seat, posts[seat, 1])
        pay(table, seat, posts[seat, 2])
    table.missing_blinds = missing
    state.session.big_blind_seat = big_blind_seat
    pass_turn(state, games[0], ranks[0], big_blind_seat)


@kernel
def first_illegal(states: Array, rows: Array, moves: Array) -> int:
    for index in range(len(rows)):
        if not is_legal(states[rows[index]].table, moves[index]):
            return index
    return -1


@kernel
def play_rows(states: Array, histories: Array, games: Array, ranks: Array, rows: Array, moves: Array) -> int:
    """Play legal moves. Returns the length of the longest history."""
    longest = 0
    for index in range(len(rows)):
        fetch_table(states, row_ahead(rows, index))
        fetch_history(histories, row_ahead(rows, index))
        state = states[rows[index]]
        play_move(state, histories[rows[index]], games[0], ranks[0], moves[index])
        longest = max(longest, state.table.moves)
    return longest


@compiled
def turn_to(table: Table, state: State, seat: int) -> None:
    """Make a copy of the table into what `seat` knows. Out of its turn a seat has no legal move."""
    if seat != table.seat:
        table.seat = seat
        offer_nothing(table)
        show_hole(table, state.deck, seat)


@kernel
def copy_tables(states: Array, rows: Array, seat: int, tables: Array) -> int:
    """Copy what `seat` knows, or the seat to act for NOBODY. Returns the length of the longest history."""
    longest = 0
    for index in range(len(rows)):
        fetch_table(states, row_ahead(rows, index))
        state = states[rows[index]]
        tables[index] = state.table
        if seat != NOBODY:
            turn_to(tables[index], state, seat)
        longest = max(longest, state.table.moves)
    return longest


@kernel
def copy_histories(states: Array, histories: Array, rows: Array, copies: Array) -> None:
    """Copy the moves of the hands in progress into zeros, and mark the rest as padding."""
    for index in range(len(rows)):
        fetch_history(histories, row_ahead(rows, index))
        row = rows[index]
        moves = states[row].table.moves
        for move in range(moves):
            for column in range(4):
                copies[index, move, column] = histories[row, move, column]
        for move in range(moves, copies.shape[1]):
            copies[index, move, STREET] = copies[index, move, SEAT] = -1

"""The kernels behind `Dealer`. A finished hand stays on its table until the next is asked for."""

from omaha_env.engine.bits import CACHE_LINE, prefetch
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.rules.betting import bet, is_legal, offer_nothing, pay, post_ante
from omaha_env.engine.rules.flow import begin_betting, deal_hand, seat_players, show_hole, start_hand
from omaha_env.engine.rules.sessions import open_table, prepare_hand
from omaha_env.engine.shuffle import Key
from omaha_env.engine.state import NO_CARD, NOBODY, Array, Deck, State, Table, dtype_of
from omaha_env.engine.tables.histories import START, Histories, play_and_record

_BUSY_BYTES = dtype_of(Table).itemsize + dtype_of(Deck).itemsize


@compiled
def row_ahead(rows: Array, index: int) -> int:
    return rows[min(index + 2, len(rows) - 1)]


@compiled
def fetch(array: Array, row: int, size: int) -> None:
    """A batch outgrows the processor's nearest caches, so a row is loaded while those before it are worked on."""
    for offset in range(0, size, CACHE_LINE):
        prefetch(array, row * array.strides[0] + offset)


@compiled
def fetch_table(states: Array, row: int) -> None:
    fetch(states, row, _BUSY_BYTES)


@compiled
def fetch_history(histories: Histories, row: int) -> None:
    fetch(histories.moves, histories.spans[row, START], 3 * CACHE_LINE)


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
def start_rows(states: Array, games: Array, ranks: Array, rows: Array) -> None:
    for row in rows:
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
    begin_betting(state, games[0], ranks[0])


@kernel
def first_illegal(states: Array, rows: Array, moves: Array, skip_finished: bool) -> int:
    for index in range(len(rows)):
        table = states[rows[index]].table
        if not (is_legal(table, moves[index]) or (skip_finished and table.seat == NOBODY)):
            return index
    return -1


@kernel
def play_rows(states: Array, histories: Histories, games: Array, ranks: Array, rows: Array, moves: Array) -> None:
    """Play legal moves."""
    for index in range(len(rows)):
        fetch_table(states, row_ahead(rows, index))
        fetch_history(histories, row_ahead(rows, index))
        play_and_record(states[rows[index]], histories, rows[index], games[0], ranks[0], moves[index])


@compiled
def is_as_claimed(table: Table, claim: Array) -> bool:
    """A claim has the street, seat, move, what it pays and raises by or -1, and whether it is all-in."""
    seat, move, pays, raises_by = table.seat, claim[2], claim[3], claim[4]
    if seat == NOBODY or claim[0] != table.street or claim[1] != seat or not is_legal(table, move):
        return False
    cost = move - table.bets[seat] if move > 0 else table.to_call
    amounts = (pays < 0 or pays == table.to_call) and (raises_by < 0 or move - raises_by == table.bet_to_match)
    return amounts and (not claim[5] or cost == table.stacks[seat])


@kernel
def play_claims(states: Array, histories: Histories, games: Array, ranks: Array, claims: Array) -> int:
    for index in range(len(claims)):
        if histories.full[0] or not is_as_claimed(states[0].table, claims[index]):
            return index
        play_and_record(states[0], histories, 0, games[0], ranks[0], claims[index, 2])
    return len(claims)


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
        elif state.table.seat == NOBODY:
            for slot in range(4):
                tables[index].hole[slot] = NO_CARD
        longest = max(longest, state.table.moves)
    return longest

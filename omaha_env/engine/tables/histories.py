"""Where the tables' moves are kept. No rule bounds the length of a hand, so each table has a span of its own size."""

from typing import NamedTuple

from omaha_env.engine.jit import compiled, inlined, kernel
from omaha_env.engine.ranking.tables import Ranks
from omaha_env.engine.rules.flow import play_move
from omaha_env.engine.state import SEAT, STREET, Array, Game, State

START, ROOM = range(2)  # the columns of `spans`


class Histories(NamedTuple):
    moves: Array  # (entries, 4), for all the tables
    spans: Array  # (tables, 2): the part of `moves` that each has
    full: Array  # one flag: some table has no room for another move


@inlined
def history_of(histories: Histories, row: int) -> Array:
    start = histories.spans[row, START]
    return histories.moves[start : start + histories.spans[row, ROOM]]


@compiled
def play_and_record(state: State, histories: Histories, row: int, game: Game, ranks: Ranks, move: int) -> None:
    """Play a legal move at a table that has room. The kernel itself raises `full`, so no interrupt can lose that."""
    history = history_of(histories, row)
    play_move(state, history, game, ranks, move)
    if state.table.moves == len(history):
        histories.full[0] = True


@compiled
def copy_moves(source: Array, target: Array, moves: int) -> None:
    for move in range(moves):
        for column in range(4):
            target[move, column] = source[move, column]


@kernel
def copy_spans(states: Array, source: Histories, rows: Array, target: Histories) -> None:
    """Copy the moves of the tables at `rows` to the spans of `target`, in order."""
    for index in range(len(rows)):
        copy_moves(history_of(source, rows[index]), history_of(target, index), states[rows[index]].table.moves)


@kernel
def read_padded(states: Array, histories: Histories, rows: Array, padded: Array) -> None:
    """Copy the moves of the hands in progress into zeros, and mark the rest as padding."""
    for index in range(len(rows)):
        moves = states[rows[index]].table.moves
        copy_moves(history_of(histories, rows[index]), padded[index], moves)
        for move in range(moves, padded.shape[1]):
            padded[index, move, STREET] = padded[index, move, SEAT] = -1


@kernel
def write_padded(states: Array, padded: Array, copies: int, histories: Histories) -> None:
    """Give each history of `padded` to `copies` tables in a row."""
    for row in range(len(states)):
        copy_moves(padded[row // copies], history_of(histories, row), states[row].table.moves)

"""The records that the engine works on. Each class gives the field names and types of a NumPy structured dtype."""

import functools
from typing import Annotated, Any, get_args, get_origin

import numpy as np

MAX_SEATS = 10
MAX_LEVELS = 100
MAX_SIZES = 32

FOLD = -2  # the move that gives a hand up
CALL = -1  # the move that calls or checks; a positive move is a total to raise to
NOBODY = NO_CARD = -1
PREFLOP, FLOP, TURN, RIVER = range(4)
LIMIT, POT_LIMIT, NO_LIMIT, MIXED = range(4)
ONE_HAND, CASH, FREEZEOUT = range(3)
ONE_RAISE, SIZED, EXACT = range(3)
STREET, SEAT, MOVE, AMOUNT = range(4)  # the columns of a history

Array = np.ndarray
BySeat = Annotated[Array, np.int64, MAX_SEATS]
FlagsBySeat = Annotated[Array, np.uint8, MAX_SEATS]  # Numba has no arrays of bools inside records
FloatsBySeat = Annotated[Array, np.float64, MAX_SEATS]
ByPot = Annotated[Array, np.int64, MAX_SEATS]
SeatSet = int
FORFEITED = 16  # from this bit on, `Deck.mucked` has the seats that were folded although all-in


class Table:
    """All that the seat to act may know. Views and encodings are made from this record and the history alone."""

    seat: int  # to act, or NOBODY when the hand is over
    to_call: int
    min_raise: int
    max_raise: int
    can_fold: bool
    can_raise: bool
    hi_lo: bool
    free_fold: bool
    dealt_in: FlagsBySeat
    folded: FlagsBySeat
    seats: int
    button: int
    street: int
    pot: int
    moves: int  # rows of the history in use
    live: SeatSet
    with_chips: SeatSet  # live and not all-in
    waiting: SeatSet  # have not acted since the round began or was last raised
    bet_to_match: int
    full_raise: int  # in limit, the bet size
    level: int
    bet_count: int
    last_raiser: int  # of this round
    missing_blinds: int
    betting: int
    cap: int  # 0 for none
    blinds: Annotated[Array, np.int64, 2]
    ante: int
    unit: int  # the chips in one unit of reward
    number: int
    hand_number: int
    hole: Annotated[Array, np.int64, 4]
    board: Annotated[Array, np.int64, 5]
    stacks: BySeat
    bets: BySeat
    put_in: BySeat  # antes included, dead chips not
    matched: BySeat  # the bet to match just after the seat's last move of this round, or -1


class Deck:
    """The cards that are face down."""

    holes: Annotated[Array, np.int8, (MAX_SEATS, 4)]
    board: Annotated[Array, np.int8, 5]
    mucked: SeatSet  # give up at showdown; recorded hands only


class Result:
    """How the hand was paid."""

    pot_count: int
    first_to_show: int  # NOBODY without a showdown
    starting_stacks: BySeat
    won: BySeat
    pots: ByPot
    high_winners: ByPot
    low_winners: ByPot


class Session:
    """What lasts from hand to hand. Without a cash session or freezeout, each hand is a session of its own."""

    key: Annotated[int, np.uint64, ()]  # of the table's random stream
    number: int
    hands: int  # dealt in this session
    over: bool
    limit_period: bool
    period_left: int
    first_button: int
    big_blind_seat: int
    rewards: FloatsBySeat  # of the last hand
    totals: FloatsBySeat
    places: FloatsBySeat  # 0 while a seat is still in


class State:
    """One table, whole."""

    table: Table
    deck: Deck
    session: Session
    result: Result


class Game:
    """`Rules`, as numbers."""

    seats: int
    betting: int
    hi_lo: bool
    free_fold: bool
    cap: int
    unit: int
    stack: int
    min_stack: int
    period: int  # 0 for one hand a seat
    limit_factor: int
    kind: int
    hands: int
    prizes: FloatsBySeat  # shares of all the chips, by place
    levels: int
    level_ends: Annotated[Array, np.int64, MAX_LEVELS]
    small_blinds: Annotated[Array, np.int64, MAX_LEVELS]
    big_blinds: Annotated[Array, np.int64, MAX_LEVELS]
    antes: Annotated[Array, np.int64, MAX_LEVELS]
    first_street: int
    fixed: int  # how many cards the board always begins with
    board: Annotated[Array, np.int64, 5]  # those, and then NO_CARD
    deck: int  # the set of all other cards in play
    cards: Annotated[Array, np.int64, 52]  # the same, ascending


class Menu:
    """`Actions`, as numbers."""

    kind: int
    actions: int
    sizes: Annotated[Array, np.float64, MAX_SIZES]


@functools.cache
def dtype_of(record: type) -> np.dtype:
    """The structured dtype that a record class describes."""
    fields: list[Any] = []
    for name, hint in record.__annotations__.items():
        if get_origin(hint) is Annotated:
            fields.append((name, *get_args(hint)[1:]))
        else:
            fields.append((name, {int: np.int64, bool: np.bool_, float: np.float64}.get(hint) or dtype_of(hint)))
    return np.dtype(fields, align=True)


def records(record: type, count: int = 1) -> Array:
    return np.zeros(count, dtype_of(record))


def from_bytes(record: type, data: bytes) -> Array:
    """Records from `tobytes()`. NumPy copies structured arrays field by field, which is many times slower."""
    return np.frombuffer(bytearray(data), dtype_of(record))

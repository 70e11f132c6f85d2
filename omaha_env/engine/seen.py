"""What every encoding starts from: the cards that a seat sees, and the other seats counted from its own."""

from typing import NamedTuple

from omaha_env.engine.bits import lowest
from omaha_env.engine.jit import compiled
from omaha_env.engine.state import NO_CARD, Array, Table

_CLUBS = 0x1111111111111  # bit `card` of a set stands for that card
DECK = (1 << 52) - 1


class Seen(NamedTuple):
    """Sets of cards, so the order in which they were dealt is gone."""

    hole: int
    flop: int
    turn: int
    river: int


@compiled
def card_set(cards: Array, start: int, stop: int) -> int:
    members = 0
    for slot in range(start, stop):
        members |= (cards[slot] != NO_CARD) << (cards[slot] & 63)
    return members


@compiled
def list_cards(members: int, cards: Array, start: int) -> int:
    """Write a set of cards, lowest first, from `cards[start]`. Returns where they end."""
    while members:
        cards[start] = lowest(members)
        members &= members - 1
        start += 1
    return start


@compiled
def seen_cards(table: Table) -> Seen:
    board = table.board
    return Seen(card_set(table.hole, 0, 4), card_set(board, 0, 3), card_set(board, 3, 4), card_set(board, 4, 5))


@compiled
def signature(seen: Seen, suit: int) -> int:
    """All that is seen of one suit, whatever its name."""
    hole, flop = seen.hole >> suit & _CLUBS, seen.flop >> suit & _CLUBS
    return hole << 3 | flop << 2 | (seen.turn >> suit & _CLUBS) << 1 | seen.river >> suit & _CLUBS


@compiled
def canonical(seen: Seen) -> Seen:
    """Rename the suits in the order of their signatures, which gives one form for all 24 relabellings."""
    hole = flop = turn = river = 0
    for suit in range(4):
        own, name = signature(seen, suit), 0
        for other in range(4):
            theirs = signature(seen, other)
            name += (theirs > own) | ((theirs == own) & (other < suit))
        hole |= (own >> 3 & _CLUBS) << name
        flop |= (own >> 2 & _CLUBS) << name
        turn |= (own >> 1 & _CLUBS) << name
        river |= (own & _CLUBS) << name
    return Seen(hole, flop, turn, river)


@compiled
def seat_slots(table: Table) -> int:
    """For each seat, four bits: how many dealt-in seats it sits to the left of the observer."""
    slots, slot, seat = 0, 1, table.seat
    for _ in range(table.seats - 1):
        seat = seat + 1 if seat + 1 < table.seats else 0
        slots |= slot << (4 * seat)
        slot += table.dealt_in[seat] != 0
    return slots


@compiled
def slot_of(slots: int, seat: int) -> int:
    return slots >> (4 * seat) & 15


@compiled
def is_present(table: Table, seat: int) -> bool:
    """The observer keeps slot 0 even after it has gone out of a freezeout."""
    return table.dealt_in[seat] != 0 or seat == table.seat

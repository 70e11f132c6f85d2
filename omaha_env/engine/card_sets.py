"""Sets of cards as the bits of one integer, and the cards that a seat knows."""

from typing import NamedTuple

from omaha_env.engine.bits import lowest, scratch
from omaha_env.engine.jit import compiled
from omaha_env.engine.ranking.hands import Hole, add_cards, read_hole
from omaha_env.engine.state import NO_CARD, Array, Table

_CLUBS = 0x1111111111111  # bit `card` of a set stands for that card
DECK = (1 << 52) - 1


class KnownCards(NamedTuple):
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
def by_suit(members: int) -> tuple[int, int]:
    """A set of cards as `ranking` keeps it: a key, and the ranks of each suit in a lane."""
    cards = scratch()
    return add_cards(0, 0, cards, 0, list_cards(members, cards, 0))


@compiled
def hole_of(members: int) -> Hole:
    cards = scratch()
    list_cards(members, cards, 0)
    return read_hole(cards, 0)


@compiled
def known_cards_of(table: Table) -> KnownCards:
    board = table.board
    return KnownCards(card_set(table.hole, 0, 4), card_set(board, 0, 3), card_set(board, 3, 4), card_set(board, 4, 5))


@compiled
def signature(known: KnownCards, suit: int) -> int:
    """All that is known of one suit, whatever its name."""
    hole, flop = known.hole >> suit & _CLUBS, known.flop >> suit & _CLUBS
    return hole << 3 | flop << 2 | (known.turn >> suit & _CLUBS) << 1 | known.river >> suit & _CLUBS


@compiled
def canonical(known: KnownCards) -> KnownCards:
    """Rename the suits in the order of their signatures, which gives one form for all 24 relabellings."""
    hole = flop = turn = river = 0
    for suit in range(4):
        own, name = signature(known, suit), 0
        for other in range(4):
            theirs = signature(known, other)
            name += (theirs > own) | ((theirs == own) & (other < suit))
        hole |= (own >> 3 & _CLUBS) << name
        flop |= (own >> 2 & _CLUBS) << name
        turn |= (own >> 1 & _CLUBS) << name
        river |= (own & _CLUBS) << name
    return KnownCards(hole, flop, turn, river)

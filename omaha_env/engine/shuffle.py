"""Random numbers, by SplitMix64 (Steele, Lea and Flood, 2014). A draw depends on a key and a counter alone."""

from typing import Any

import numpy as np

from omaha_env.engine.bits import count, scratch
from omaha_env.engine.jit import compiled
from omaha_env.engine.state import Array, Deck, Game

Key = Any  # a uint64

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@compiled
def draw(key: Key, counter: int) -> Key:
    """64 random bits, which also serve as the key of a stream of their own."""
    bits = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@compiled
def draw_below(key: Key, counter: int, bound: int) -> int:
    return int(np.int64(draw(key, counter) % np.uint64(bound)))


@compiled
def _pick(cards: Array, size: int, position: int, bits: Key) -> None:
    # Scaling 32 random bits favours no card by more than one part in 80 million.
    other = np.uint64(position) + ((bits * np.uint64(size - position)) >> np.uint64(32))
    here = np.uint64(position)
    cards[here], cards[other] = cards[other], cards[here]


@compiled
def shuffle_front(cards: Array, size: int, wanted: int, key: Key) -> None:
    """Bring `wanted` random cards of the first `size` to the front."""
    for position in range(0, min(wanted, size - 1), 2):  # the last card has no choice
        bits = draw(key, position)
        _pick(cards, size, position, bits >> np.uint64(32))
        _pick(cards, size, position + 1, bits & np.uint64(0xFFFFFFFF))


@compiled
def deal_cards(deck: Deck, game: Game, key: Key) -> None:
    """Every seat gets cards, dealt in or not, so that play never changes a later deal."""
    cards, to_come = scratch(), 5 - game.fixed
    for slot in range(52):
        cards[slot] = game.cards[slot]
    shuffle_front(cards, count(game.deck), to_come + 4 * game.seats, key)
    for slot in range(5):
        deck.board[slot] = game.board[slot] if slot < game.fixed else cards[slot - game.fixed]
    for seat in range(game.seats):
        for slot in range(4):
            deck.holes[seat, slot] = cards[to_come + 4 * seat + slot]

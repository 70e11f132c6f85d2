"""Cards as numbers and as text. A card is `4 * rank + suit`."""

import functools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from omaha_env.plumbing import brief, own_integers, whole

RANKS = "23456789TJQKA"
SUITS = "cdhs"

Cards = str | Iterable[int | str]

SUIT_SYMBOLS = dict(zip("♣♦♥♠♧♢♡♤", 2 * SUITS, strict=True))
_SYMBOLS = str.maketrans(SUIT_SYMBOLS | dict.fromkeys("\ufe0e\ufe0f\ufeff", ""))
_WORD = re.compile(r"(?:10|[^\s,;\[\]()-])[^\s,;\[\]()-]?")


def _read_card(word: str) -> int:
    rank, suit = word[:-1].upper().replace("10", "T"), word[-1].lower()
    if len(rank) != 1 or rank not in RANKS or suit not in SUITS:
        raise ValueError(
            f"{brief(word)} is not a card. A card is a rank ({' '.join(RANKS)}, or 10) and a suit ({' '.join(SUITS)}), "
            "such as As or Td."
        )
    return 4 * RANKS.index(rank) + SUITS.index(suit)


def parse_cards(cards: Cards) -> list[int]:
    """Card numbers from text as people type it, or from numbers.

    >>> parse_cards("As Kd") == parse_cards("as,kd") == parse_cards("A♠K♦") == [51, 45]
    True
    """
    if not isinstance(cards, Iterable) or isinstance(cards, bytes):
        raise ValueError(f"Cards must be text such as 'As Kd' or a list of card numbers, not {brief(cards)}.")
    numbers: list[int] = []
    for part in [cards] if isinstance(cards, str) else cards:
        if isinstance(part, str):
            found: Iterable[int] = (_read_card(word[0]) for word in _WORD.finditer(part.translate(_SYMBOLS)))
        else:
            found = [whole(part, "A card number", 0, 51)]
        for card in found:
            numbers.append(card)
            refuse_repeats(numbers)
    return numbers


def refuse_repeats(cards: list[int]) -> None:
    if len(set(cards)) < len(cards):
        repeated = next(card for card in cards if cards.count(card) > 1)
        raise ValueError(f"{format_cards([repeated])} is given twice, and the deck has each card once.")


def card_set(cards: Iterable[int]) -> int:
    """As the engine keeps sets: bit `card` stands for that card."""
    return sum(1 << card for card in cards)


def format_cards(cards: Iterable[int], separator: str = " ") -> str:
    """Text from card numbers; an unknown or undealt card, -1, is `??`.

    >>> format_cards([51, 45, -1])
    'As Kd ??'
    """
    numbers = [whole(card, "A card number", -1, 51) for card in cards]
    return separator.join("??" if card < 0 else RANKS[card // 4] + SUITS[card % 4] for card in numbers)


def hands_on_boards(holes: Any, boards: Any) -> tuple[np.ndarray, np.ndarray]:
    """`holes` of (rows, hands, 4) and `boards` of (rows, 5) as the engine takes them, or else a `ValueError`."""
    holes = own_integers(holes, "holes")
    if holes.ndim != 3 or holes.shape[2] != 4:
        raise ValueError(f"holes must have the shape (rows, hands, 4), not {holes.shape}.")
    boards = own_integers(boards, "boards", (len(holes), 5))
    dealt = boards >= 0
    on_board, held = (dealt << boards % 64).T, np.moveaxis(1 << holes % 64, 2, 0)
    bits = [*held, *on_board[..., None]]
    sound = (sum(bits) == functools.reduce(np.bitwise_or, bits)).all(1)
    sound &= (holes.astype(np.uint64) < 52).all((1, 2)) & ((boards >= -1) & (boards < 52)).all(1)
    sound &= (dealt[:, 0] == dealt[:, 2]) & (dealt[:, :-1] >= dealt[:, 1:]).all(1)
    for row in np.flatnonzero(~sound)[:1]:
        raise ValueError(
            f"Row {row} must have cards from 0 to 51, none twice in a hand and its board, "
            "and a board of 0, 3, 4 or 5 cards that ends in -1."
        )
    return holes, boards

"""Ranks Omaha hands: one at a time with its name and cards, or arrays of them at once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from omaha_env.engine.ranking.hands import rank_rows
from omaha_env.engine.ranking.tables import (
    ACE,
    FLUSH,
    HALF_BITS,
    HALF_MASK,
    KIND_STARTS,
    NO_LOW,
    PAIR_INDEX,
    RANK_KEYS,
    STRAIGHT,
    STRAIGHT_FLUSH,
    rank_tables,
)
from omaha_env.game.cards import RANKS, Cards, format_cards, parse_cards
from omaha_env.plumbing import integers

_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace")
_NAMES = (  # by kind; `most` and `next` are the ranks that count first and second
    "high card, {top}",
    "pair of {most}",
    "two pair, {most} and {next}",
    "three of a kind, {most}",
    "straight, {top} high",
    "flush, {top} high",
    "full house, {most} over {next}",
    "four of a kind, {most}",
    "straight flush, {top} high",
)
_ROYAL_FLUSH = 7462
_ROWS_AT_ONCE = 4096  # so that converted cards are still in the processor's cache when they are ranked


@dataclass(frozen=True)
class MadeHand:
    """Two hole cards and three of the board, in the order in which they are compared. A higher `value` wins."""

    name: str
    cards: tuple[int, ...]
    value: int

    def __str__(self) -> str:
        return f"{self.name} ({format_cards(self.cards)})"


@dataclass(frozen=True)
class Evaluation:
    high: MadeHand
    low: MadeHand | None

    def __str__(self) -> str:
        return f"{self.high}; {self.low or 'no low'}"


def evaluate(hole: Cards, board: Cards) -> Evaluation:
    """The best high and the best low of four hole cards on a board of three to five.

    >>> print(evaluate("Ks Kd As 2c", "Kh 4d 4c 7s 6h"))
    full house, kings over fours (Ks Kd Kh 4d 4c); 7-6-4-2-A (7s 6h 4d 2c As)
    """
    hole, board = parse_cards(hole), parse_cards(board)
    if len(hole) != 4:
        raise ValueError(f"An Omaha hand has four hole cards, not {len(hole)}.")
    if not 3 <= len(board) <= 5:
        raise ValueError(f"A hand is ranked on a board of three to five cards, not {len(board)}.")
    high, low = map(int, rank_hands(hole, board))
    return Evaluation(_made_high(hole, board, high), None if low == NO_LOW else _made_low(hole, board, low))


def _choices(hole: list[int], board: list[int]) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    return ((pair, triple) for pair in combinations(hole, 2) for triple in combinations(board, 3))


def _look_up_high(pair: Sequence[int], triple: Sequence[int], suited: bool) -> int:
    tables, column = rank_tables()[0], PAIR_INDEX[pair[0] // 4, pair[1] // 4]
    if suited:
        one_suit = len({card % 4 for card in (*pair, *triple)}) == 1
        return tables["flush"][sum(1 << card // 4 for card in triple), column] if one_suit else 0
    key = sum(RANK_KEYS[card // 4] for card in triple)
    return tables["plain"][tables["lower_rows"][key & HALF_MASK] + tables["upper_rows"][key >> HALF_BITS], column]


def _made_high(hole: list[int], board: list[int], value: int) -> MadeHand:
    kind = int(np.searchsorted(KIND_STARTS, value, side="right")) - 1
    suited = kind in (FLUSH, STRAIGHT_FLUSH)
    five = next(pair + triple for pair, triple in _choices(hole, board) if _look_up_high(pair, triple, suited) == value)
    often = Counter(card // 4 for card in five)
    cards = sorted(five, key=lambda card: (-often[card // 4], -(card // 4)))
    if kind in (STRAIGHT, STRAIGHT_FLUSH) and value == KIND_STARTS[kind]:  # the ace plays below the two
        cards = [*cards[1:], cards[0]]
    first, second, *_ = dict.fromkeys(_WORDS[card // 4] for card in cards)
    name = _NAMES[kind].format(top=first, most=_plural(first), next=_plural(second))
    return MadeHand("royal flush" if value == _ROYAL_FLUSH else name, tuple(cards), value)


def _plural(word: str) -> str:
    return word + ("es" if word == "six" else "s")


def _ace_low(card: int) -> int:
    return 0 if card // 4 == ACE else card // 4 + 1


def _look_up_low(pair: Sequence[int], triple: Sequence[int]) -> int:
    on_board, in_hand = (sum({1 << _ace_low(card) for card in cards}) & 0xFF for cards in (triple, pair))
    return rank_tables()[0]["low"][on_board, in_hand]


def _made_low(hole: list[int], board: list[int], value: int) -> MadeHand:
    five = next(pair + triple for pair, triple in _choices(hole, board) if _look_up_low(pair, triple) == value)
    cards = sorted(five, key=_ace_low, reverse=True)
    return MadeHand("-".join(RANKS[card // 4] for card in cards), tuple(cards), value)


def rank_hands(holes: Any, boards: Any) -> tuple[np.ndarray, np.ndarray]:
    """The values of the best high (1 to 7,462) and low (1 to 56, or 0 for none) of each hand. Higher wins.

    `holes` has the shape (..., 4) and `boards` (..., 3 to 5); the leading axes broadcast.

    >>> highs, lows = rank_hands([[48, 1, 30, 31], [44, 45, 38, 34]], [4, 9, 26, 47, 42])
    >>> int(highs.argmax()), int(lows.argmax())
    (1, 0)
    """
    holes, boards = integers(holes, "holes"), integers(boards, "boards")
    shape = _leading_shape(holes, boards)
    holes, boards = (_as_rows(cards, shape) for cards in (holes, boards))
    highs, lows = np.empty(len(holes), np.int16), np.empty(len(holes), np.int16)
    for start in range(0, len(holes), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        bad = rank_rows(rank_tables(), _for_kernel(holes[part]), _for_kernel(boards[part]), highs[part], lows[part])
        if bad >= 0:
            _refuse_row([*holes[start + bad].tolist(), *boards[start + bad].tolist()], start + bad, shape)
    return highs.reshape(shape), lows.reshape(shape)


def _leading_shape(holes: np.ndarray, boards: np.ndarray) -> tuple[int, ...]:
    if holes.shape[-1:] != (4,):
        raise ValueError(f"holes must have the shape (..., 4), not {holes.shape}.")
    if boards.shape[-1:] not in ((3,), (4,), (5,)):
        raise ValueError(f"boards must have the shape (..., 3), (..., 4) or (..., 5), not {boards.shape}.")
    try:
        return np.broadcast_shapes(holes.shape[:-1], boards.shape[:-1])
    except ValueError:
        raise ValueError(
            f"holes of the shape {holes.shape} do not pair up with boards of the shape {boards.shape}: "
            "give one board for each hand, or one for all."
        ) from None


def _as_rows(cards: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if cards.shape[:-1] != shape:
        cards = np.broadcast_to(cards, (*shape, cards.shape[-1]))
    return cards.reshape(-1, cards.shape[-1])


def _for_kernel(cards: np.ndarray) -> np.ndarray:
    """The one form that the kernel is compiled for. A narrower type would wrap a bad number round to a card."""
    return cards if cards.dtype == np.int64 and cards.flags.carray else cards.astype(np.int64, order="C")


def _refuse_row(cards: list[int], row: int, shape: tuple[int, ...]) -> None:
    try:
        parse_cards(cards)
    except ValueError as error:
        index = ", ".join(str(number) for number in np.unravel_index(row, shape))
        raise ValueError(f"Hand {index}: {error}" if shape else str(error)) from None

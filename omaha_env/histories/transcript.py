"""What a history says about one hand, in either format, before the engine has checked it."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from omaha_env.engine.state import MAX_SEATS, NO_CARD
from omaha_env.game.cards import RANKS, SUITS
from omaha_env.game.posts import Posts
from omaha_env.game.rules import Rules
from omaha_env.plumbing import brief

Chips = int | Fraction  # some writers pay fractions of a chip

_CARDS = {rank + suit: 4 * RANKS.index(rank) + SUITS.index(suit) for rank in RANKS for suit in SUITS}
_HIDDEN = re.compile(r"\?[cdhs?]|[2-9TJQKA]\?")


class Skip(ValueError):
    """The hand is outside our rules, or too damaged to judge."""


class Mismatch(ValueError):
    """The hand was understood, and it disagrees with the rules."""


class Money(NamedTuple):
    """How chips are written in a history: with two places, a chip is a cent."""

    places: int = 0
    symbol: str = ""

    def __call__(self, chips: Chips) -> str:
        """
        >>> Money(2, "$")(123450), Money()(Fraction(7, 2))
        ('$1,234.50', '3.50')
        """
        amount = Decimal(chips.numerator) / chips.denominator / 10**self.places
        places = self.places + (0 if chips.denominator == 1 else 2)
        return f"{'-' * (chips < 0)}{self.symbol}{abs(amount):,.{places}f}"


class Action(NamedTuple):
    """A recorded move, with whatever else the history claims about it."""

    street: int
    seat: int
    move: int
    pays: int | None = None
    raises_by: int | None = None
    all_in: bool = False


@dataclass
class Outcome:
    """How the history says that the pot was paid. Amounts are by seat, and None where it does not say."""

    collected: list[Chips] | None = None
    final_stacks: list[Chips] | None = None
    summarised: dict[int, int] = field(default_factory=dict)  # the winnings again, from a summary
    returned: dict[int, int] = field(default_factory=dict)
    total_pot: int | None = None
    pots_after_rake: list[int] = field(default_factory=list)
    rake: int | None = 0  # None: there may be one, of a size not given


@dataclass
class Transcript:
    rules: Rules
    players: list[str]
    seat_numbers: list[int]
    stacks: list[int]
    button: int
    posts: Posts
    money: Money
    cards: list[list[int]]  # by seat, those that are known: none, some or all four
    board: list[int] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    dealt_face_up: set[int] = field(default_factory=set)
    mucked: set[int] = field(default_factory=set)
    ended: bool = False  # the history goes on to a showdown or a payout, so no move can be missing
    outcome: Outcome = field(default_factory=Outcome)
    forfeited: set[int] = field(default_factory=set)  # folded although all-in
    smallest_bet: int | None = None  # if it is not the big blind
    odd_chips: tuple[int, ...] = ()  # what the smallest chip in play may be worth, if not 1
    unread: list[str] = field(default_factory=list)  # lines that were not understood
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def reveal(self, seat: int, cards: list[int]) -> None:
        if len(cards) > 4:
            raise Skip(f"{self.players[seat]} has {len(cards)} hole cards, and Omaha has four")
        known = self.cards[seat]
        known += [card for card in cards if card != NO_CARD and card not in known]
        if len(known) > 4:
            raise Mismatch(f"{self.players[seat]} shows other cards than were dealt")


@contextlib.contextmanager
def excusing(unread: list[str]) -> Iterator[None]:
    """A hand is not blamed for what may follow from a line that we dropped."""
    try:
        yield
    except Mismatch:
        if not unread:
            raise
        raise Skip(f"the line {brief(unread[0])} is not understood, and the hand is not sound without it") from None


_recorded: Callable[..., Rules] = functools.partial(Rules, free_fold=True)
_full_game = functools.lru_cache(maxsize=256)(_recorded)


def recorded_rules(*fields: Any, **small_game: Any) -> Rules:
    """In a history a free fold is legal. A file's hands mostly share their rules."""
    return _recorded(*fields, **small_game) if small_game else _full_game(*fields)


def read_cards(text: str) -> list[int]:
    """Cards as histories write them, together or with spaces. One that is not fully known is -1."""
    with contextlib.suppress(KeyError):  # as nearly all are written
        return [
            _CARDS[word] for word in (text.split() if " " in text else map(str.__add__, text[::2], text[1::2] + " "))
        ]
    letters = "".join(text.replace(",", " ").split()).replace("10", "T")
    words = [letters[start : start + 2].capitalize() for start in range(0, len(letters), 2)]
    if not all(word in _CARDS or _HIDDEN.fullmatch(word) for word in words):
        raise Skip(f"damaged: {brief(text)} is not a list of cards")
    return [_CARDS.get(word, NO_CARD) for word in words]


def check_player_count(count: int) -> None:
    if not 2 <= count <= MAX_SEATS:
        raise Skip(f"a hand has 2 to {MAX_SEATS} players, and this one has {count}")

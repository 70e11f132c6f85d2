"""Reads a run of cards, such as `AxAyxy`, `KK-TT` or `A[2-5]`."""

import itertools
import math
import re
from typing import NamedTuple

from omaha_env.analysis.notation.scanner import Scanner
from omaha_env.game.cards import RANKS, SUITS

ANY = "*"
_RANKS, _RANK_VARIABLES, _SUIT_VARIABLES = RANKS.lower(), "ronp", "wxyz"
_RANK, _SUIT = re.compile(f"10|[{_RANKS}{_RANK_VARIABLES}*]"), re.compile(f"[{SUITS}{_SUIT_VARIABLES}]")
_CARD = re.compile(f"{_RANK.pattern}|{_SUIT.pattern}")
_MACROS = {
    "b": "akqj",
    "m": "t987",
    "z": "65432",
    "l": "a2345678",
    "n": "kqjt9",
    "f": "kqj",
    "r": "akqjt",
    "w": "a2345",
}
_MACRO = re.compile(rf"\$(?!np|nt)[{''.join(_MACROS)}]")
_BARE = f"(?:10|[{_RANKS}])"
_LOOKALIKES = {  # of other notations, which this one would read otherwise than they are meant
    re.compile(rf"{_BARE}{{2,4}}[ds]s(?!\w)"): "for double-suited write AA$ds, and for single-suited AA$ss.",
    re.compile(rf"{_BARE}{{2}}\s+{_BARE}{{2}}(?!\w)"): "is this one hand or two? Drop the space, or write a comma.",
    re.compile(r"(?:a ?- ?[3-8]|[3-8] ?- ?a)(?!\w)"): "is the ace low? Write $W, $L or [A,2-5] if so, and else [5+].",
    re.compile(r"rand"): "any hand is *.",
}
_OF_RANK = {rank: 15 << 4 * place for place, rank in enumerate(_RANKS)}
_OF_SUIT = {suit: sum(1 << 4 * rank + place for rank in range(13)) for place, suit in enumerate(SUITS)}
DECK = sum(_OF_RANK.values())


class Card(NamedTuple):
    """As it was typed."""

    rank: str
    suit: str


class Slot(NamedTuple):
    """What one card of a hand must be."""

    cards: int
    rank_variable: str = ""
    suit_variable: str = ""


Run = tuple[Card, ...]
Pattern = tuple[Slot, ...]


def read_patterns(scanner: Scanner, most: int) -> list[Pattern] | None:
    """A hand fits the text if it fits any of these. None if there would be more than `most`."""
    start, plain, lists = scanner.place, list[Run](), list[list[Run]]()
    while True:
        place = scanner.place
        if scanner.next == "[" or scanner.sees(_MACRO):
            lists.append(_read_list(scanner))
        elif run := _read_run(scanner):
            spanned = _read_span(scanner, run)
            if len(spanned) > 1 and (lists or plain or scanner.next == "[" or scanner.sees(_MACRO)):
                raise scanner.mistake("a span beside other cards needs brackets, as in A[2-5].", place)
            plain = [earlier + later for earlier in plain or [()] for later in spanned]
        else:
            break
        if sum(len(runs[0]) for runs in (plain, *lists) if runs) > 4:
            raise scanner.mistake("this has more than four cards. Put a comma between two hands.", start)
    if not (plain or lists):
        raise scanner.mistake("a hand such as AA, A2xx or 20% should come here.")
    letters = {card.rank for runs in (plain, *lists) for run in runs for card in run}
    if letters & {*_RANK_VARIABLES} and "r" not in letters:
        raise scanner.mistake("O, N and P are ranks other than R. Any hand is *, and offsuit is AxKy.", start)
    choices = [_merged(runs) for runs in lists]
    if max(len(plain), 1) * math.prod(map(len, choices)) > most:
        return None
    return [_pattern(run, sum(chosen, ())) for run in plain or [()] for chosen in itertools.product(*choices)]


def _read_run(scanner: Scanner) -> Run:
    run: list[Card] = []
    for lookalike, why in _LOOKALIKES.items():
        if scanner.sees(lookalike):
            raise scanner.mistake(why)
    while scanner.sees(_CARD) and len(run) < 5:
        rank, place = scanner.take(_RANK).replace("10", "t"), scanner.place
        if rank and scanner.after_space and scanner.sees(_SUIT):
            raise scanner.mistake("is this suit that of the rank before it? Drop the space, or write a colon.")
        run.append(Card(rank or ANY, scanner.take(_SUIT) or ANY))
        if run[-1].rank in _OF_RANK and run[-1].suit in _OF_SUIT and run[-1] in run[:-1]:
            raise scanner.mistake("this card is given twice, and the deck has each card once.", place - 1)
    return tuple(run)


def _read_span(scanner: Scanner, first: Run) -> list[Run]:
    place = scanner.place
    if not (sign := scanner.take("+") or scanner.take("-")):
        return [first]
    if sign == "-" and (last := _read_run(scanner)):
        steps = _steps_between(first, last)
        if len(moving := set(steps) - {0}) > 1 or not steps:
            raise scanner.mistake("the ends of a span must be alike but for ranks that move together: KK-TT.", place)
        way = sum(moving)
    else:
        ranks = [_RANKS.index(card.rank) for card in first if card.rank in _RANKS]
        way = (len(_RANKS) - 1 - max(ranks) if sign == "+" else -min(ranks)) if ranks else 0
        if not way and len(set(ranks)) != 1:
            raise scanner.mistake("these ranks cannot all move that way. Give both ends, as in A2-A5.", place)
        steps = [card.rank in _RANKS for card in first]
    if scanner.sees(_CARD):
        raise scanner.mistake("a span beside other cards needs brackets, as in [Q+]2.")
    return [
        tuple(
            card._replace(rank=_RANKS[_RANKS.index(card.rank) + by]) if step else card
            for card, step in zip(first, steps, strict=True)
        )
        for by in range(min(way, 0), max(way, 0) + 1)
    ]


def _steps_between(first: Run, last: Run) -> list[int]:
    """How far each rank moves; nothing if the two differ in any other way."""
    shapes = [[(card.rank in _RANKS or card.rank, card.suit) for card in run] for run in (first, last)]
    if shapes[0] != shapes[1]:
        return []
    return [_RANKS.find(end.rank) - _RANKS.find(start.rank) for start, end in zip(first, last, strict=True)]


def _read_list(scanner: Scanner) -> list[Run]:
    runs: list[Run] = [(Card(rank, ANY),) for rank in _MACROS.get(scanner.take(_MACRO)[1:], "")]
    if not runs:
        scanner.take("[")
        while not runs or scanner.take(","):
            place, run = scanner.place, _read_run(scanner)
            if not run:
                raise scanner.mistake("a rank, a suit, a card or a span should come here.")
            spanned = _read_span(scanner, run)
            if len(run) != len((runs or spanned)[0]):
                raise scanner.mistake("the parts of a list must have as many cards as each other.", place)
            if not runs and len(spanned) == 1 < len(run) and scanner.next == "]":
                raise scanner.mistake("a list needs commas, as in [A,2,3].", place)
            runs += spanned
        if not scanner.take("]"):
            raise scanner.mistake("a comma or ] should come here.")
    if scanner.sees(_SUIT):
        raise scanner.mistake("is this suit that of the list? Put it inside, as in [Ax-Qx], or write *x.")
    return runs


def _slot(card: Card) -> Slot:
    cards = _OF_RANK.get(card.rank, DECK) & _OF_SUIT.get(card.suit, DECK)
    return Slot(cards, card.rank * (card.rank in _RANK_VARIABLES), card.suit * (card.suit in _SUIT_VARIABLES))


def _merged(runs: list[Run]) -> list[Pattern]:
    """Single cards with the same variables become one slot."""
    if len(runs[0]) > 1:
        return [tuple(map(_slot, run)) for run in dict.fromkeys(runs)]
    merged: dict[tuple[str, str], int] = {}
    for slot in (_slot(card) for (card,) in runs):
        merged[slot[1:]] = merged.get(slot[1:], 0) | slot.cards
    return [(Slot(cards, *variables),) for variables, cards in merged.items()]


def _pattern(plain: Run, listed: Pattern) -> Pattern:
    """A variable differs from the ranks, or the suits, that are named outside brackets."""
    ranks = sum({_OF_RANK.get(card.rank, 0) for card in plain})
    suits = sum({_OF_SUIT.get(card.suit, 0) for card in plain})
    return tuple(
        slot._replace(cards=slot.cards & ~(ranks * bool(slot.rank_variable) | suits * bool(slot.suit_variable)))
        for slot in (*map(_slot, plain), *listed)
    )


def is_one_hand(pattern: Pattern) -> bool:
    return len(pattern) == 4 and all(slot.cards.bit_count() == 1 and not any(slot[1:]) for slot in pattern)

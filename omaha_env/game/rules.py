"""The game to be played."""

import dataclasses
import functools
import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from omaha_env.engine.state import CASH, FREEZEOUT, MAX_LEVELS, MAX_SEATS, NO_CARD, ONE_HAND, Game, records
from omaha_env.game.cards import card_set, format_cards, parse_cards
from omaha_env.plumbing import brief, flag, one_of, suggest, whole

BETTING = ("limit", "pot-limit", "no-limit", "mixed")  # in the order of the engine's codes
SPLITS = ("hi-lo", "high")
STREETS = ("preflop", "flop", "turn", "river")
RIVER = STREETS.index("river")
BOARD_SIZES = (0, 3, 4, 5)  # by street
_SMALL_GAME = ("first_street", "board", "deck")
MAX_CHIPS = 10**12
MAX_HANDS = 10**9
_MAX_BOUGHT = 10**15  # at one table in a cash session; floats are exact up to here
_DEFAULT_LEVEL_HANDS = 20


def _listed(values: Any, name: str, example: str, least: int, most: int) -> Sequence[Any]:
    values = values.tolist() if isinstance(values, np.ndarray) else values
    if not isinstance(values, list | tuple) or not least <= len(values) <= most:
        size = least if least == most else f"{least} to {most}"
        raise ValueError(f"{name} must be a list of {size} entries, such as {example}, not {brief(values)}.")
    return values


def _blinds(blinds: Any) -> tuple[int, int]:
    if isinstance(blinds, str) and (typed := re.fullmatch(r"\s*(\d{1,20})\s*[/, -]\s*(\d{1,20})\s*", blinds)):
        blinds = (int(typed[1]), int(typed[2]))
    small, big = _listed(blinds, "blinds", "(5, 10) or 5/10", 2, 2)
    big = whole(big, "The big blind", 1, MAX_CHIPS)
    return whole(small, "The small blind, which cannot exceed the big blind,", 0, big), big


@dataclass(frozen=True)
class CashSession:
    """A set number of hands. Stacks carry over, and a seat that is out of chips buys its starting stack again."""

    hands: int = 100

    def __post_init__(self) -> None:
        object.__setattr__(self, "hands", whole(self.hands, "A cash session's hands", 1, MAX_HANDS))


@dataclass(frozen=True)
class Freezeout:
    """Play until one seat has all the chips.

    `schedule` lists levels of (hands, small blind, big blind, ante), and the last goes on for ever. Without one, the
    blinds and ante of the `Rules` double every 20 hands. `prizes` are by place, in any unit: only their shares count.
    """

    schedule: tuple[tuple[int, int, int, int], ...] | None = None
    prizes: tuple[float, ...] = (1.0,)

    def __post_init__(self) -> None:
        if self.schedule is not None:
            levels = _listed(self.schedule, "schedule", "[(20, 5, 10, 0), (20, 10, 20, 0)]", 1, MAX_LEVELS)
            object.__setattr__(self, "schedule", tuple(self._level(level) for level in levels))
        prizes = _listed(self.prizes, "prizes", "(50, 30, 20)", 1, MAX_SEATS)
        if not all(isinstance(prize, Real) and 0 <= float(prize) <= MAX_CHIPS for prize in prizes) or not sum(prizes):
            raise ValueError(f"prizes must be numbers from 0 to {MAX_CHIPS:,}, not all zero, not {brief(prizes)}.")
        object.__setattr__(self, "prizes", tuple(float(prize) for prize in prizes))

    @staticmethod
    def _level(level: Any) -> tuple[int, int, int, int]:
        hands, small, big, ante = _listed(
            level, "A level (hands, small blind, big blind, ante)", "(20, 5, 10, 0)", 4, 4
        )
        hands = whole(hands, "A level's hands", 1, MAX_HANDS)
        return (hands, *_blinds((small, big)), whole(ante, "A level's ante", 0, MAX_CHIPS))


_SESSIONS: dict[str, type[CashSession | Freezeout]] = {"cash": CashSession, "freezeout": Freezeout}


def _known_fields(kind: type, fields: Mapping[str, Any], what: str) -> Mapping[str, Any]:
    names = [field.name for field in dataclasses.fields(kind)]
    for name in fields:
        if name not in names:
            raise ValueError(f"{brief(name)} is not a setting of {what}. {suggest(name, names)}")
    return fields


def _session(session: Any) -> CashSession | Freezeout | None:
    if session is None or isinstance(session, CashSession | Freezeout):
        return session
    fields = dict(session) if isinstance(session, Mapping) else {"kind": session}
    kind = one_of(fields.pop("kind", None), _SESSIONS, "A session's kind")
    return _SESSIONS[kind](**_known_fields(_SESSIONS[kind], fields, f"a {kind} session"))


def _cards(cards: Any, name: str) -> list[int]:
    try:
        return [] if cards is None else parse_cards(cards)
    except ValueError as error:
        raise ValueError(f"In {name}: {error}") from None


def _setting(default: Any, description: str) -> Any:
    return dataclasses.field(default=default, metadata={"description": description})


@dataclass(frozen=True)
class Rules:
    """One game of Omaha. docs/rules.md describes each option.

    >>> Rules(betting="No Limit", blinds="1/2").starting_stack
    200
    """

    # Configs and the command line take their keys, flags and help from these fields.
    betting: str = _setting("pot-limit", "limit, pot-limit, no-limit or mixed.")
    split: str = _setting("hi-lo", "hi-lo or high.")
    seats: int = _setting(2, "2 to 10.")
    blinds: tuple[int, int] = _setting((5, 10), "Small and big, as in 5/10.")
    ante: int = _setting(0, "Chips from each seat.")
    cap: int | None = _setting(4, "Bets a round in limit; no cap if none (null in a config).")
    free_fold: bool = _setting(False, "Allow a fold when a check is free.")
    stack: int | None = _setting(None, "Chips; 100 big blinds unless set.")
    min_stack: int | None = _setting(None, "If set, each stack is drawn between this and the stack for each hand.")
    period: int | None = _setting(None, "Hands between changes of structure in the mixed game; one a seat unless set.")
    limit_factor: int = _setting(2, "What a limit period of the mixed game multiplies the blinds by.")
    session: CashSession | Freezeout | None = _setting(None, "cash or freezeout, or none for single hands.")
    first_street: str = _setting("preflop", "Or flop, turn or river, to begin there with antes and no blinds.")
    board: str | None = _setting(None, "Up to five cards with which the board always begins, as in 2c4d7h.")
    deck: str | None = _setting(None, "The only cards in play, beside those of the board; all 52 unless set.")

    def __post_init__(self) -> None:
        settle = functools.partial(object.__setattr__, self)
        settle("betting", one_of(self.betting, BETTING, "betting"))
        settle("split", one_of(self.split, SPLITS, "split"))
        settle("seats", whole(self.seats, "seats", 2, MAX_SEATS))
        settle("blinds", _blinds(self.blinds))
        settle("ante", whole(self.ante, "ante", 0, MAX_CHIPS))
        settle("free_fold", flag(self.free_fold, "free_fold"))
        settle("limit_factor", whole(self.limit_factor, "limit_factor", 1, 100))
        settle("session", _session(self.session))
        for name, most in (("cap", MAX_HANDS), ("period", MAX_HANDS), ("stack", MAX_CHIPS)):
            if getattr(self, name) is not None:
                settle(name, whole(getattr(self, name), f"{name}, unless it is None,", 1, most))
        if self.min_stack is not None:
            settle("min_stack", whole(self.min_stack, "min_stack, which cannot exceed stack,", 1, self.starting_stack))
        self._check_session()
        self._settle_small_game()

    def _settle_small_game(self) -> None:
        """Cards are kept as text in one form, so that the same game always makes equal rules."""
        settle = functools.partial(object.__setattr__, self)
        settle("first_street", one_of(self.first_street, STREETS, "first_street"))
        if len(board := _cards(self.board, "board")) > 5:
            raise ValueError(f"board has at most five cards, not {len(board)}.")
        settle("board", format_cards(board) or None)
        if self.deck is not None:
            deck, needed = sorted({*_cards(self.deck, "deck")} - {*board}), 4 * self.seats + 5
            if len(deck) + len(board) < needed:
                raise ValueError(
                    f"The deck is too small: with the board it has {len(deck) + len(board)} cards, "
                    f"and {self.seats} seats need {needed}."
                )
            settle("deck", format_cards(deck) if len(deck) + len(board) < 52 else None)
        if self.first_street != "preflop" and min(ante for *_, ante in _schedule(self)) < 1:
            where = " in every level of the schedule" if getattr(self.session, "schedule", None) else ""
            raise ValueError(
                f"A hand from the {self.first_street} on has no blinds, so it needs an ante of at least 1{where}."
            )

    def _check_session(self) -> None:
        if self.session is not None and self.min_stack is not None:
            raise ValueError("min_stack draws new stacks for each hand, but in a session stacks carry over: drop one.")
        if isinstance(self.session, Freezeout) and len(self.session.prizes) > self.seats:
            raise ValueError(f"There are {len(self.session.prizes)} prizes but only {self.seats} seats.")
        if isinstance(self.session, CashSession):
            most = max(_MAX_BOUGHT // (self.seats * self.starting_stack), 1)
            whole(self.session.hands, "With these stacks, a cash session's hands", 1, most)

    @property
    def starting_stack(self) -> int:
        """`stack`, or 100 big blinds."""
        return min(100 * self.blinds[1], MAX_CHIPS) if self.stack is None else self.stack

    @property
    def board_cards(self) -> list[int]:
        """`board`, as card numbers."""
        return _cards(self.board, "board")

    @property
    def deck_cards(self) -> list[int]:
        """The cards that are dealt at random, ascending: those of `deck`, or all 52, without those of `board`."""
        return sorted({*range(52)} - {*self.board_cards}) if self.deck is None else _cards(self.deck, "deck")

    @property
    def is_small(self) -> bool:
        """Whether `first_street`, `board` or `deck` shrinks the game."""
        return (self.first_street, self.board, self.deck) != ("preflop", None, None)

    def replace(self, /, **fields: Any) -> "Rules":
        """The same rules with some fields changed."""
        return dataclasses.replace(self, **_known_fields(Rules, fields, "the rules")) if fields else self

    def to_dict(self) -> dict[str, Any]:
        """Plain data, fit for JSON or YAML, from which `Rules(**data)` makes the same rules."""
        data = json.loads(json.dumps(dataclasses.asdict(self)))  # tuples become lists
        if self.session is not None:
            data["session"] = {"kind": "cash" if isinstance(self.session, CashSession) else "freezeout"} | data[
                "session"
            ]
        # Files of full games then stay readable by releases that have no small ones.
        return {name: value for name, value in data.items() if self.is_small or name not in _SMALL_GAME}


def rules_from(rules: Rules | None, fields: Mapping[str, Any]) -> Rules:
    """`rules`, or the default ones, with the given fields changed."""
    return (Rules() if rules is None else check_rules(rules)).replace(**fields)


def check_rules(rules: object) -> Rules:
    """The rules, or a `ValueError` that says how to make some."""
    if not isinstance(rules, Rules):
        raise ValueError(f"rules must be a Rules, such as Rules(betting='limit', seats=6), not {brief(rules)}.")
    return rules


def _schedule(rules: Rules) -> Sequence[tuple[int, int, int, int]]:
    if not isinstance(rules.session, Freezeout):
        return [(1, *rules.blinds, rules.ante)]
    if rules.session.schedule is not None:
        return rules.session.schedule
    # Until the big blind covers every chip at the table, so that no way of playing can go on for ever.
    doublings = max(math.ceil(math.log2(rules.starting_stack * rules.seats / rules.blinds[1])), 0)
    small, big = rules.blinds
    return [
        (_DEFAULT_LEVEL_HANDS, small << level, big << level, min(rules.ante << level, MAX_CHIPS))
        for level in range(doublings + 1)
    ]


@functools.lru_cache(maxsize=256)
def game_of(rules: Rules) -> np.ndarray:
    """The rules as the engine's `Game` record."""
    games = records(Game)
    game = games[0]
    for name in ("seats", "free_fold", "limit_factor"):
        game[name] = getattr(rules, name)
    game["betting"], game["hi_lo"] = BETTING.index(rules.betting), rules.split == "hi-lo"
    game["cap"], game["period"], game["unit"] = rules.cap or 0, rules.period or 0, rules.blinds[1]
    game["stack"], game["min_stack"] = rules.starting_stack, rules.min_stack or rules.starting_stack
    board, deck = rules.board_cards, rules.deck_cards
    game["first_street"], game["fixed"], game["deck"] = STREETS.index(rules.first_street), len(board), card_set(deck)
    game["board"], game["cards"][: len(deck)] = board + [NO_CARD] * (5 - len(board)), deck
    hands, *stakes = np.array(_schedule(rules), np.int64).T
    game["levels"] = len(hands)
    for name, column in zip(
        ("level_ends", "small_blinds", "big_blinds", "antes"), (hands.cumsum(), *stakes), strict=True
    ):
        game[name][: len(hands)] = column
    if isinstance(rules.session, Freezeout):
        game["kind"] = FREEZEOUT
        game["prizes"][: len(rules.session.prizes)] = np.divide(rules.session.prizes, sum(rules.session.prizes))
    else:
        game["kind"], game["hands"] = (CASH, rules.session.hands) if rules.session else (ONE_HAND, 1)
    return games

"""Reads one hand of PHH."""

import contextlib
import dataclasses
import math
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import tomli

from omaha_env.engine.state import CALL, FOLD, MAX_SEATS, NO_CARD
from omaha_env.game.posts import Posts
from omaha_env.game.rules import MAX_CHIPS, MAX_HANDS
from omaha_env.histories.phh_extensions import (
    FULL_GAME_VERSION,
    GAMES,
    SMALL_GAME,
    VERSION,
    VERSION_FIELD,
    swap_heads_up,
)
from omaha_env.histories.transcript import (
    Action,
    Chips,
    Mismatch,
    Money,
    Outcome,
    Skip,
    Transcript,
    check_player_count,
    read_cards,
    recorded_rules,
)
from omaha_env.plumbing import brief, whole

MAX_DOTS = 2_000  # the time that TOML's dotted keys take grows with the square of their number
_PLACES = 6  # amounts are read to a millionth, which drops the noise of floats such as 0.30000000000000004
_WHOLE = 10**_PLACES
_CHIPS = sorted(size * 10**power for size in (5, 10, 25) for power in range(7))  # that card rooms have
_WSOP_CAP = 5  # PHH has no field for the cap, and its specification refers to the WSOP's rules
_OTHER_GAMES = {
    **dict.fromkeys(("FT", "NT", "NS"), "hold'em"),
    **dict.fromkeys(("F7S", "F7S/8", "FR"), "a stud game"),
    **dict.fromkeys(("N2L1D", "F2L3D", "FB"), "a draw game"),
}
_HAND_FIELD = re.compile(r"""["']?hand["']?\s*=""")
_PLAYERS = {f"p{number:{form}}": number - 1 for number in range(1, MAX_SEATS + 1) for form in ("d", "02d")}
_NUMBER = re.compile(r"[0-9]{1,20}(?:\.[0-9]{0,40})?(?:[eE][+-]?[0-9]{1,2})?")
_STREETS = {0: 0, 3: 1, 4: 2, 5: 3}  # by the number of board cards

Fields = dict[str, Any]


def load_fields(lines: list[str], first_line: int) -> Fields:
    text = "\n".join("" if line.startswith("```") else line for line in lines)  # a hand pasted from Markdown
    if text.count(".") > MAX_DOTS:
        raise Skip(f"the hand has more than the limit of {MAX_DOTS:,} full stops")
    try:
        fields = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        fault = str(error)[-120:] if isinstance(error, tomli.TOMLDecodeError) else "a value is too large"
        fault = re.sub(r"(?<=\(at line )\d+", lambda found: str(int(found[0]) + first_line - 1), fault)
        raise Skip(f"{'cut off' if 'end of document' in fault else 'damaged'}: not valid TOML: {fault}") from None
    if len(fields) == 1 and isinstance(section := next(iter(fields.values())), dict):
        return section
    return fields


def _fault(lines: list[str]) -> str:
    try:
        load_fields(lines, 1)
    except Skip as fault:
        return str(fault)
    return ""


def is_valid(lines: list[str]) -> bool:
    return not _fault(lines)


def is_cut_off(lines: list[str]) -> bool:
    return _fault(lines).startswith("cut off")


def hand_id(fields: Fields) -> str | None:
    name = fields.get("hand")
    return str(name) if isinstance(name, str) or (isinstance(name, int) and name.bit_length() < 256) else None


def may_have_id(lines: list[str], name: str) -> bool:
    """Whether `hand_id` may be that, from single lines."""
    for line in filter(_HAND_FIELD.match, lines):
        with contextlib.suppress(Skip):
            if hand_id(load_fields([line], 1)) == name:
                return True
    return False


def transcribe(fields: Fields) -> Iterator[Transcript]:
    """Our reading of the hand, and then any other that the format allows."""
    _check_version(fields)
    yield (transcript := _Reader(fields).read())
    posts, stacks = transcript.posts, transcript.stacks
    # PokerKit takes a big-blind ante before the blind.
    blinds = [
        min(blind, max(stack - dead, 0)) for blind, stack, dead in zip(posts.blinds, stacks, posts.dead, strict=True)
    ]
    if VERSION_FIELD not in fields and blinds != posts.blinds:
        yield dataclasses.replace(transcript, posts=posts._replace(blinds=blinds))


def _check_version(fields: Fields) -> None:
    version = fields.get(VERSION_FIELD, VERSION)
    if whole(version, VERSION_FIELD, 1, MAX_HANDS) > VERSION:
        raise Skip(f"written in format {version} by a newer omaha-hilo; this one reads format {VERSION}, so upgrade it")


def _millionths(value: Any, name: str, signed: bool = False) -> int:
    if type(value) is int and 0 <= value <= MAX_CHIPS:
        return value * _WHOLE
    if value == float("inf"):
        raise Skip(f"{name} holds an unknown amount, inf")
    if type(value) not in (int, float) or not (-MAX_CHIPS if signed else 0) <= value <= MAX_CHIPS:
        raise Skip(f"damaged: {name} must hold numbers from 0 to {MAX_CHIPS:,}")
    return value * _WHOLE if isinstance(value, int) else round(Decimal(repr(value)) * _WHOLE)


def _places(amounts: Iterable[int]) -> int:
    """Whole chips if they will do, else cents, else as many places as it takes."""
    fractions = {amount % _WHOLE for amount in amounts}
    return next(n for n in (0, *range(2, _PLACES + 1)) if not any(part % 10 ** (_PLACES - n) for part in fractions))


class _Reader:
    """Lists are in PHH's order of players until `by_seat` turns them."""

    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        self.betting, self.split = self._game()
        # In any other hand, fields of these names are a user's own.
        is_small = fields.get(VERSION_FIELD, FULL_GAME_VERSION) > FULL_GAME_VERSION
        self.small_game = {name: fields[f"_{name}"] for name in SMALL_GAME if is_small and f"_{name}" in fields}
        self.count = len(self._required("starting_stacks", list))
        check_player_count(self.count)
        self.numbers = self._seat_numbers()
        self.first = self.numbers.index(min(self.numbers))
        self.words = self._split_actions()
        self.sizes = ["small_bet", "big_bet"] if self.betting == "limit" else ["min_bet"]
        self.amounts = {name: self._amounts(name) for name in ("antes", "blinds_or_straddles", "starting_stacks")}
        self.amounts |= {name: [_millionths(self._required(name), name)] for name in self.sizes}
        self.amounts["raises"] = [self._raise(words) for words in self.words if words[1] == "cbr"]
        self.places = _places(amount for amounts in self.amounts.values() for amount in amounts)
        self.chip = 10 ** (_PLACES - self.places)

    def _required(self, name: str, kind: type = object) -> Any:
        if name not in self.fields:
            raise Skip(f"cut off or damaged: the field {name} is missing")
        if not isinstance(self.fields[name], kind):
            raise Skip(f"damaged: {name} must be a {'string' if kind is str else 'list'}")
        return self.fields[name]

    def _game(self) -> tuple[str, str]:
        code = self._required("variant", str).strip().upper()
        if code not in GAMES:
            raise Skip(f"the variant {brief(code)} is {_OTHER_GAMES.get(code, 'unknown')}, not four-card Omaha")
        return GAMES[code]

    def _amounts(self, name: str, length: int | None = None) -> list[int]:
        values, length = self._required(name, list), length or self.count
        if len(values) != length:
            raise Skip(f"damaged: {name} has {len(values)} entries, not {length}")
        return [_millionths(value, name, signed=name == "blinds_or_straddles") for value in values]

    def _chips(self, name: str) -> list[int]:
        return [amount // self.chip for amount in self.amounts[name]]

    def _optional_list(self, name: str, kind: type) -> list[Any] | None:
        """A list that only labels the players, so a faulty one is no reason to lose the hand."""
        values = self.fields.get(name)
        fits = isinstance(values, list) and len(values) == self.count and all(type(item) is kind for item in values)
        return values if fits else None

    def _seat_numbers(self) -> list[int]:
        if (numbers := self._optional_list("seats", int)) and all(0 <= number < 100 for number in numbers):
            first = numbers.index(min(numbers))
            if numbers[first:] + numbers[:first] == sorted(set(numbers)):
                return numbers
        return list(range(1, self.count + 1))

    def by_seat(self, values: list[Any]) -> list[Any]:
        return values[self.first :] + values[: self.first]

    def seat(self, player: int) -> int:
        return (player - self.first) % self.count

    def _seat_named(self, word: str) -> int:
        if not (player := _PLAYERS.get(word, self.count)) < self.count:
            raise Skip(f"damaged: {brief(word)} is not one of the players p1 to p{self.count}")
        return self.seat(player)

    def _split_actions(self) -> list[list[str]]:
        actions = self._required("actions", list)
        if not all(isinstance(action, str) for action in actions):
            raise Skip("damaged: actions must be a list of strings")
        split = [words for action in actions if (words := action.partition("#")[0].split())]
        for words in split:
            if len(words) < 2:
                raise _not_an_action(words)
        return split

    def _raise(self, words: list[str]) -> int:
        if len(words) != 3 or not _NUMBER.fullmatch(words[2]):
            raise _not_an_action(words)
        return _millionths(int(words[2]) if words[2].isdigit() else float(words[2]), "a raise")

    def read(self) -> Transcript:
        big_blind, *later = [self._chips(name)[0] for name in self.sizes]
        if later and later[0] != 2 * big_blind:
            raise Skip("the big bet is not twice the small bet")
        smallest_bet, in_blinds = big_blind, max(self._chips("blinds_or_straddles")[:2])
        if not later and VERSION_FIELD not in self.fields and in_blinds:
            big_blind = in_blinds
        stacks, symbol = self._chips("starting_stacks"), self.fields.get("currency_symbol")
        small_blind, posts = self._posts(big_blind, stacks)
        cap = whole(self.fields.get("_cap", _WSOP_CAP if self.count > 2 else 0), "_cap", 0, MAX_HANDS)
        names = self._optional_list("players", str) or [""] * self.count
        transcript = Transcript(
            rules=recorded_rules(
                self.betting,
                self.split,
                self.count,
                (small_blind, big_blind),
                max(posts.antes),
                cap or None,
                **self.small_game,
            ),
            players=self.by_seat([name or f"p{index + 1}" for index, name in enumerate(names)]),
            seat_numbers=self.by_seat(self.numbers),
            stacks=self.by_seat(stacks),
            button=self.seat(self.count - 1),
            posts=posts,
            money=Money(self.places, symbol[:3] if isinstance(symbol, str) else ""),
            cards=[[] for _ in stacks],
            outcome=self._outcome(),
            smallest_bet=smallest_bet if smallest_bet != big_blind else None,
        )
        if VERSION_FIELD in self.fields:
            players = self.fields.get("_forfeited", [])
            transcript.forfeited = {
                self._seat_named(str(player)) for player in (players if isinstance(players, list) else [players])
            }
        else:
            amounts = math.gcd(*(chips for name in self.amounts for chips in self._chips(name)))
            transcript.odd_chips = tuple(chip for chip in _CHIPS if not amounts % chip)
        self._read_actions(transcript)
        if VERSION_FIELD in self.fields and transcript.outcome.final_stacks is None:
            raise Skip("cut off: the hand was written before its end")
        return transcript

    def _posts(self, big_blind: int, stacks: list[int]) -> tuple[int, Posts]:
        """The table's small blind, and what each seat posted."""
        antes, signed = swap_heads_up(self._chips("antes")), swap_heads_up(self._chips("blinds_or_straddles"))
        blinds, dead = [abs(blind) for blind in signed], [0] * self.count
        if VERSION_FIELD in self.fields and "_dead" in self.fields:
            dead = [amount // self.chip for amount in self._amounts("_dead")]
            antes = [ante - chips for ante, chips in zip(antes, dead, strict=True)]
            small_blind = self._amounts("_blinds", 2)[0] // self.chip
            small, big = (number // _WHOLE - 1 for number in self._amounts("_blind_players", 2))
            whole(max(small, big) + 1, "Each of _blind_players", 1, self.count)
        elif self.small_game and "_blinds" in self.fields:  # the stakes of a hand in which nobody posts them
            small_blind, (small, big) = (
                self._amounts("_blinds", 2)[0] // self.chip,
                (1, 0) if self.count == 2 else (0, 1),
            )
        else:
            small, big = self._blind_players(signed, big_blind)
            small_blind = big_blind // 2 if small < 0 else blinds[small]
            if len(set(antes)) > 1:  # a big-blind or button ante
                antes, dead = dead, antes
            elif self.fields.get("ante_trimming_status") is not True and min(stacks) < antes[0]:
                # Untrimmed, a short ante wins the full ones, as dead chips do; but it is still paid before the blind.
                blinds = [min(blind, max(stack - antes[0], 0)) for blind, stack in zip(blinds, stacks, strict=True)]
                antes, dead = dead, antes
        antes, blinds, dead = map(self.by_seat, (antes, blinds, dead))
        return small_blind, Posts(antes, blinds, dead, None if small < 0 else self.seat(small), self.seat(big))

    def _blind_players(self, blinds: list[int], big_blind: int) -> tuple[int, int]:
        """Who has the small blind, or -1, and who the big. A negative amount is a post by a player who joins."""
        small, big = (1, 0) if self.count == 2 else (0, 1)
        if min(blinds) < -big_blind or any(blind > 0 for blind in blinds[2:]):
            raise Skip("there is a straddle")
        if blinds[big] == big_blind and 0 <= blinds[small] <= big_blind:
            return small, big
        if blinds[small] == big_blind and blinds[big] <= 0:
            return -1, small
        raise Skip(f"no player has a big blind that equals {self.sizes[0]}")

    def _outcome(self) -> Outcome:
        def paid(name: str) -> list[Chips] | None:
            if name not in self.fields:
                return None
            return self.by_seat(
                [
                    Fraction(amount, self.chip) if amount % self.chip else amount // self.chip
                    for amount in self._amounts(name)
                ]
            )

        winnings = paid("winnings")
        outcome = Outcome(winnings if winnings and any(winnings) else None, paid("finishing_stacks"))
        # PHH has no field for rake. Only in a game for money may missing chips pass for it.
        for_money = self.places or outcome.collected or self.fields.keys() & {"currency", "currency_symbol"}
        outcome.rake = None if for_money and VERSION_FIELD not in self.fields else 0
        return outcome

    def _read_actions(self, transcript: Transcript) -> None:
        raises, dealt = iter(self._chips("raises")), [0] * self.count
        for words in self.words:
            match words:
                case ["d", "dh", player, text]:
                    seat, cards = self._seat_named(player), read_cards(text)
                    dealt[seat] += len(cards)
                    if dealt[seat] > 4:
                        raise Skip(f"{player} has {dealt[seat]} hole cards, and Omaha has four")
                    transcript.reveal(seat, cards)
                    transcript.dealt_face_up |= {seat} if transcript.cards[seat] else set()
                case ["d", "db", text]:
                    transcript.board += read_cards(text)
                    if len(transcript.board) > 5:
                        raise Skip("the board was run more than once")
                    if NO_CARD in transcript.board:
                        raise Skip("a card of the board is unknown")
                case [player, "sm"]:
                    transcript.mucked.add(self._seat_named(player))
                    transcript.ended = True
                case [player, "sm", text]:
                    transcript.reveal(self._seat_named(player), [] if text == "-" else read_cards(text))
                    transcript.ended = True
                case [player, "f" | "cc"] | [player, "cbr", _]:
                    if len(transcript.board) not in _STREETS:
                        raise Mismatch("the flop has fewer than three cards")
                    move = next(raises) if words[1] == "cbr" else FOLD if words[1] == "f" else CALL
                    transcript.actions.append(Action(_STREETS[len(transcript.board)], self._seat_named(player), move))
                case _:
                    raise _not_an_action(words)
        # Our own unfinished hands have no finishing stacks, but other writers' may.
        transcript.ended |= VERSION_FIELD in self.fields


def _not_an_action(words: list[str]) -> Skip:
    return Skip(f"damaged: {brief(' '.join(words))} is not an Omaha action")

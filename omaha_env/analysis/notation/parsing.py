"""Reads the operators, percentages and weights of a range. All of it is read before any hand is matched."""

import re
from typing import NamedTuple

from omaha_env.analysis.notation.patterns import Pattern, is_one_hand, read_patterns
from omaha_env.analysis.notation.scanner import Scanner

MAX_DEPTH, MAX_PATTERNS = 20, 2000
_NUMBER = r"(?:[0-9]{1,9}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})"
_PERCENT, _WEIGHT = re.compile(rf"{_NUMBER} ?%"), re.compile(rf"{_NUMBER}(?![0-9.])")
_PERCENT_FROM = re.compile(rf"{_NUMBER} ?- ?(?={_PERCENT.pattern})")
_SHAPES = {"$ds": "xxyy", "$ss": "xxyz", "$np": "RONP"}
_SHAPE = re.compile("|".join(map(re.escape, _SHAPES)))


class Best(NamedTuple):
    """The best `stop` percent of hands, without the best `start`."""

    start: float
    stop: float


class AnyOf(NamedTuple):
    parts: list["AllOf"]


class AllOf(NamedTuple):
    wanted: list["Operand"]
    unwanted: list["Operand"]


Operand = AnyOf | Best | list[Pattern]


def parse(text: str) -> list[tuple[AllOf, float]]:
    """The parts between the outermost commas, each with its weight, which is at most 1."""
    return _Parser(text).read()


class _Parser:
    def __init__(self, text: str) -> None:
        self._scanner, self._patterns = Scanner(text), 0

    def read(self) -> list[tuple[AllOf, float]]:
        scanner, parts = self._scanner, list[tuple[AllOf, float | None, int]]()
        while not parts or scanner.take(","):
            parts.append((self._all_of(0), self._weight(), scanner.place))
        if scanner.next:
            raise scanner.mistake(_unexpected(scanner.next))
        unweighted = [place for _, weight, place in parts if weight is None]
        if 0 < len(unweighted) < len(parts):
            raise scanner.mistake("once one part has a weight they all need one, as in AA@100, KK@50.", unweighted[0])
        return [(part, 1.0 if weight is None else weight / 100) for part, weight, _ in parts]

    def _weight(self) -> float | None:
        scanner = self._scanner
        if not scanner.take("@"):
            return None
        place, number = scanner.place, scanner.take(_WEIGHT)
        if not number or float(number) > 100:
            raise scanner.mistake("a weight is a number from 0 to 100.", place)
        scanner.take("%")
        return float(number)

    def _all_of(self, depth: int) -> AllOf:
        scanner, found, first = self._scanner, AllOf([], []), True
        while first or scanner.take(":") or scanner.next == "!" or scanner.sees(_SHAPE):
            (found.unwanted if scanner.take("!") else found.wanted).append(self._operand(depth))
            first = False
        return found

    def _operand(self, depth: int) -> Operand:
        scanner, start = self._scanner, self._scanner.place
        if scanner.take("("):
            return self._in_brackets(depth + 1, start)
        if scanner.sees(_PERCENT) or scanner.sees(_PERCENT_FROM):
            self._count(1, start)
            return self._best()
        shape = scanner.take(_SHAPE)
        patterns = read_patterns(Scanner(_SHAPES[shape]) if shape else scanner, MAX_PATTERNS)
        self._count(MAX_PATTERNS + 1 if patterns is None else sum(not is_one_hand(own) for own in patterns), start)
        return patterns or []

    def _in_brackets(self, depth: int, start: int) -> AnyOf:
        scanner, parts = self._scanner, list[AllOf]()
        if depth > MAX_DEPTH:
            raise scanner.mistake(f"brackets go at most {MAX_DEPTH} deep.", start)
        while not parts or scanner.take(","):
            parts.append(self._all_of(depth))
        if not scanner.next:
            raise scanner.mistake("this bracket is not closed.", start)
        if not scanner.take(")"):
            inside = "a weight goes after the closing bracket."
            raise scanner.mistake(inside if scanner.next == "@" else _unexpected(scanner.next))
        return AnyOf(parts)

    def _best(self) -> Best:
        scanner, start = self._scanner, self._scanner.place
        bounds = [scanner.take(_PERCENT_FROM) or "0", scanner.take(_PERCENT)]
        if bounds[0] == "0" and scanner.take("-"):
            bounds = [bounds[1], scanner.take(_PERCENT) or "0"]
        best = Best(*(float(bound.rstrip("%- ")) for bound in bounds))
        if not best.start < best.stop <= 100:
            raise scanner.mistake("percentages rise from 0 to 100, as in 20% or 10%-25%.", start)
        return best

    def _count(self, patterns: int, place: int) -> None:
        self._patterns += patterns
        if self._patterns > MAX_PATTERNS:
            raise self._scanner.mistake(f"a range has at most {MAX_PATTERNS:,} parts besides exact hands.", place)


def _unexpected(character: str) -> str:
    if character in ")]":
        return "this bracket closes nothing."
    return "this is no part of the notation here. Parts are joined by , for or, : for and, and ! for not."

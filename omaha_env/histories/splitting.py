"""Cuts a file into the lines of each hand, without ever holding more than one."""

import io
import itertools
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from omaha_env.histories.dialects import phh, pokerstars
from omaha_env.plumbing import brief, encoding_of

MAX_LINE = 100_000  # characters
MAX_HAND = 1_000_000

_PHH_FIELD = re.compile(r"""["']?(variant|antes|blinds_or_straddles|starting_stacks|actions)["']?\s*=""")
_SECTION = re.compile(r"""\[\s*(?:([\w-]{1,200})|"([^"]{1,200})"|'([^']{1,200})')\s*\]\s*(?:#.*)?""")
_OTHER_ROOM = re.compile(
    r"posts (?:the )?(?:small|big) blind|^Seat #?[0-9]+.*[(\[]\D{0,5}[0-9]|<game gamecode|PokerStars.*#", re.I
)
_MOST_PARTS = 50  # lines in the values of one hand that look like the start of another


@dataclass
class Excerpt:
    """The stripped lines of one hand."""

    is_phh: bool
    first_line: int
    name: str | None = None  # PokerStars' hand number, or the heading in a .phhs file
    lines: list[str] = field(default_factory=list)
    size: int = 0
    too_large: str = ""
    has_table: bool = False  # the line that each hand has once: PHH's variant, or PokerStars' table

    def add(self, line: str) -> None:
        self.size += len(line) + 1
        if len(line) > MAX_LINE:
            self.too_large = f"a line is longer than the limit of {MAX_LINE:,} characters"
        elif self.size > MAX_HAND:
            self.too_large = self.too_large or f"the hand is longer than the limit of {MAX_HAND:,} characters"
        elif line or self.is_phh:  # TOML's messages count empty lines
            self.lines.append(line)

    def holds_a_hand(self) -> bool:
        """False for a title or comments above the first hand."""
        if self.name is not None or self.has_table or self.too_large:
            return True
        return any(_PHH_FIELD.match(line) or line.upper() == "*** SUMMARY ***" for line in self.lines)


def split_hands(path: Path) -> Iterator[Excerpt]:
    with path.open("rb") as opened:
        binary = opened if opened.seekable() else io.BytesIO(opened.read())
        with io.TextIOWrapper(binary, encoding_of(binary), "replace") as file:
            lines = _lines(file)
            is_phh, opening = _recognise(path, lines)
            excerpts = _excerpts(itertools.chain(opening, lines), is_phh, _phh_mark if is_phh else _pokerstars_mark)
            yield from filter(Excerpt.holds_a_hand, _rejoined(excerpts) if is_phh else excerpts)


def _lines(file: io.TextIOWrapper) -> Iterator[str]:
    """Stripped lines. One over the limit is cut just above it."""
    while line := file.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE and not line.endswith("\n"):
            yield line
            while (rest := file.readline(MAX_LINE)) and not rest.endswith("\n"):
                pass
            continue
        if not line.isascii():
            # Files that were joined keep their byte-order marks, and web pages give no-break spaces.
            line = line.replace("\ufeff", "").replace("\xa0", " ")
        yield line.strip()


def _recognise(path: Path, lines: Iterator[str]) -> tuple[bool, list[str]]:
    """Whether a file is PHH, and the lines that it took to tell."""
    opening, size = [], 0
    for line in lines:
        opening.append(line)
        size += len(line) + 1
        if pokerstars.HEADER.match(line) or _PHH_FIELD.match(line):
            return not pokerstars.HEADER.match(line), opening
        if size > MAX_HAND or len(line) > MAX_LINE:
            break
    if not any(opening) and size <= MAX_HAND:
        raise ValueError(f"{path} is empty, so it holds no hands.")
    if sum(bool(_OTHER_ROOM.search(line[: pokerstars.MAX_LINE])) for line in opening) > 1:
        raise ValueError(
            f"{path} is a hand history, but its room or language is not read: it begins "
            f"{brief(next(filter(None, opening)))}. Only PHH and English PokerStars text are."
        )
    raise ValueError(
        f"{path} is not a hand history: it begins with neither PHH fields (variant = ...) "
        "nor an English PokerStars hand (PokerStars Hand #...)."
    )


def _phh_mark(line: str) -> tuple[str | None, bool]:
    """The name of the hand that a line begins, and whether it is the line that each hand has once."""
    if section := _SECTION.fullmatch(line):
        name = section[1] or section[2] or section[3]
        return None if name.startswith("_") else name, False  # [_name] is a user's table within a hand
    found = _PHH_FIELD.match(line)
    return None, bool(found and found[1] == "variant")


def _pokerstars_mark(line: str) -> tuple[str | None, bool]:
    header = pokerstars.HEADER.match(line)
    return header[1] if header else None, bool(pokerstars.TABLE.fullmatch(line))


def _may_be_open(excerpt: Excerpt) -> bool:
    """Whether it may end inside a string or a list of several lines."""
    text = "".join(excerpt.lines)
    return (
        not excerpt.too_large
        and ('"""' in text or "'''" in text or text.count("[") != text.count("]"))
        and phh.is_cut_off(excerpt.lines)
    )


def _rejoined(excerpts: Iterator[Excerpt]) -> Iterator[Excerpt]:
    """Undoes a cut inside a value, if that makes valid TOML. A hand that really is cut off takes no other with it."""
    ahead = deque[Excerpt]()
    while excerpt := ahead.popleft() if ahead else next(excerpts, None):
        if _may_be_open(excerpt):
            ahead.extend(itertools.islice(excerpts, _MOST_PARTS - len(ahead)))
            lines, size = list(excerpt.lines), excerpt.size
            for count, later in enumerate(ahead, 1):
                lines, size = lines + later.lines, size + later.size
                if later.too_large or size > MAX_HAND:
                    break
                if not phh.is_cut_off(lines):
                    if phh.is_valid(lines):
                        excerpt.lines, excerpt.has_table = lines, True
                        ahead = deque(itertools.islice(ahead, count, None))
                    break
        yield excerpt


def _excerpts(lines: Iterator[str], is_phh: bool, mark: Callable[[str], tuple[str | None, bool]]) -> Iterator[Excerpt]:
    excerpt = Excerpt(is_phh, 1)
    for number, line in enumerate(lines, 1):
        name, is_table = mark(line) if line[:1] in "[v\"'pPtT" else (None, False)  # how each mark begins
        # A second table line also begins a hand, so that a damaged header does not take its neighbour with it.
        if name is not None or (is_table and excerpt.has_table):
            yield excerpt
            excerpt = Excerpt(is_phh, number, name)
        excerpt.has_table |= is_table
        excerpt.add(line)
    yield excerpt

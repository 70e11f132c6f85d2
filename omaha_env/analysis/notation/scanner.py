"""Steps through a range's text, and points at the place of a mistake."""

import re

from omaha_env.game.cards import SUIT_SYMBOLS
from omaha_env.plumbing import cells, printable

MAX_LENGTH = 200_000
_SHOWN = 30  # characters on each side of a mistake
# One character for one, so that places stay the same.
_TIDY = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ–\ufeff\ufe0e\ufe0f" + "".join(SUIT_SYMBOLS),
    "abcdefghijklmnopqrstuvwxyz-   " + "".join(SUIT_SYMBOLS.values()),
)
_SPACE = re.compile(r"\s*")


def _join_lines(gap: re.Match[str]) -> str:
    """A new line is a comma, unless an operator carries the range over it."""
    before, after = gap.string[gap.start() - 1 : gap.start()], gap.string[gap.end() : gap.end() + 1]
    parts = ("\n" in gap[0] or "\r" in gap[0]) and before not in ",:!([" and after not in ",:!)]"
    return "," + gap[0][1:] if parts else gap[0]


class Scanner:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"A range has at most {MAX_LENGTH:,} characters, not {len(text):,}.")
        bare = re.sub(r"#[^\r\n]*", lambda comment: " " * len(comment[0]), text.translate(_TIDY))
        self._typed, self._text, self.place = text, re.sub(r"\s+", _join_lines, bare), 0
        if "\n" in bare.strip():  # a list with a comma at the end of every line
            self._text = self._text.rstrip().removesuffix(",")
        if not self._text.strip():
            raise ValueError("The range is empty: it names no hands.")
        self._skip(0)

    def _skip(self, place: int) -> None:
        self.place = _SPACE.match(self._text, place).end()  # type: ignore[union-attr]
        self.after_space = self.place > place

    @property
    def next(self) -> str:
        """The next character, or nothing at the end."""
        return self._text[self.place : self.place + 1]

    def sees(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self._text, self.place)

    def take(self, wanted: re.Pattern[str] | str) -> str:
        """What comes next, if it is that."""
        if isinstance(wanted, str):
            found = wanted * self._text.startswith(wanted, self.place)
        else:
            found = match[0] if (match := self.sees(wanted)) else ""
        if found:
            self._skip(self.place + len(found))
        return found

    def mistake(self, why: str, place: int | None = None) -> ValueError:
        place = self.place if place is None else place
        *earlier, before = re.split(r"\r\n?|\n", self._typed[:place])
        after = re.split(r"[\r\n]", self._typed[place : place + _SHOWN])[0]
        where = f"line {len(earlier) + 1}, " * bool(earlier) + f"character {len(before) + 1}"
        shown = "..." * (len(before) > _SHOWN) + printable(before[-_SHOWN:])
        return ValueError(
            f"The range cannot be read at {where}: {why}\n  {shown}{printable(after)}\n  {' ' * cells(shown)}^"
        )

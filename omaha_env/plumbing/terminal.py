"""Lines text up for a terminal."""

import textwrap
import unicodedata
from collections.abc import Sequence

from omaha_env.plumbing.text import printable

WIDTH, NAME_WIDTH = 79, 16
GLUE = "\N{NO-BREAK SPACE}"  # keeps words on one line; it never reaches the output
_LEAST_ROOM, _INDENT = 24, 8


def signed(chips: int) -> str:
    return f"{chips:+,}" if chips else "0"


def cells(text: str) -> int:
    """The columns that text takes up in a terminal."""
    return sum(
        0 if unicodedata.category(letter) in ("Mn", "Me") else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )


def short_name(name: object) -> str:
    """A name that is safe to print and fits. It loses its middle, since paths and versions differ at the ends."""
    text = printable(name).strip()
    if cells(text) <= NAME_WIDTH and len(text) <= 3 * NAME_WIDTH:
        return text
    start, end = text[:NAME_WIDTH], text[-NAME_WIDTH:]
    while cells(start) > NAME_WIDTH // 2 - 2:
        start = start[:-1]
    while cells(end) > NAME_WIDTH // 2:
        end = end[1:]
    return f"{start}..{end}"


def columns(rows: Sequence[Sequence[str]], right: Sequence[int] = (), gap: str = "  ") -> list[str]:
    """Line the columns up. The last one wraps within itself, or moves down a line if it is too narrow."""
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]
    lines = []
    for *fields, last in rows:
        start = ""
        for column, field in enumerate(fields):
            padding = " " * (widths[column] - cells(field))
            start += (padding + field if column in right else field + padding) + gap
        room = WIDTH - cells(start) - (cells(last) - len(last))  # textwrap counts letters, and some are wide
        if room < min(len(last), _LEAST_ROOM):
            lines.append(start.rstrip())
            start, room = " " * _INDENT, room + cells(start) - _INDENT
        for part in textwrap.wrap(last, max(room, _LEAST_ROOM), break_on_hyphens=False) or [""]:
            lines.append((start + part.replace(GLUE, " ")).rstrip())
            start = " " * cells(start)
    return lines

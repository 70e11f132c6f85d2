"""Text that fits 80 columns, and that no terminal will act on."""

import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from omaha_env.plumbing import WIDTH, cells, encodable, printable

_GAP = 2


def show(lines: Iterable[str]) -> None:
    print(encodable("\n".join(lines), sys.stdout.encoding or "utf-8"))


def wrapped(*paragraphs: str, indent: str = "") -> Iterator[str]:
    """Later lines of each paragraph get the `indent`."""
    for text in map(printable, paragraphs):
        width = max(WIDTH - (cells(text) - len(text)), WIDTH // 2)  # textwrap counts letters, and some are wide
        yield from textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=False) or [""]


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> Iterator[str]:
    """The first `left` columns are labels. Others that do not fit go into a table of their own, below."""
    tall = max(heading.count("\n") for heading in headings)
    head = zip(*(("\n" * (tall - heading.count("\n")) + heading).split("\n") for heading in headings), strict=True)
    lines = [[printable(cell) for cell in row] for row in (*head, *rows)]
    widths = [max(map(cells, column)) + _GAP for column in zip(*lines, strict=True)]
    parts: list[list[int]] = [list(range(left))]
    for column in range(left, len(widths)):
        if len(parts[-1]) > left and sum(widths[own] for own in (*parts[-1], column)) - _GAP > WIDTH:
            parts.append(list(range(left)))
        parts[-1].append(column)
    for part in parts:
        yield ""
        for number, line in enumerate(lines):
            padded = [(line[own], " " * (widths[own] - _GAP - cells(line[own])), own < left) for own in part]
            yield (" " * _GAP).join(text + space if label else space + text for text, space, label in padded).rstrip()
            if number == tall:
                yield "-" * (sum(widths[own] for own in part) - _GAP)


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def with_margin(value: float, bounds: Sequence[float] | None, form: str = "+z.2f") -> str:
    return f"{value:{form}}" + ("" if bounds is None else f" ±{(bounds[1] - bounds[0]) / 2:{form.lstrip('+z')}}")

"""Users' names in a figure, where no browser finds fonts for them or wraps them."""

import textwrap
import unicodedata
from collections.abc import Iterable
from typing import Any

from matplotlib.font_manager import findfont, fontManager, get_font

from omaha_env.plumbing import printable

_FAMILY = "DejaVu Sans"  # comes with matplotlib
_COLUMNS, _LINES = 30, 3


def _letters(family: str) -> set[str]:
    try:
        font = get_font(findfont(family, fallback_to_default=False))
    except (OSError, RuntimeError, ValueError):  # removed or damaged since matplotlib listed it
        return set()
    return set(map(chr, font.get_charmap())) if font.scalable else set()


class Lettering:
    """Takes letters from the machine's fonts where matplotlib's own lacks them, and escapes those that none has."""

    def __init__(self, names: Iterable[str]) -> None:
        self._missing = set(printable("".join(names))) - _letters(_FAMILY)
        families = [_FAMILY]
        plain = {font.name for font in fontManager.ttflist if (font.style, font.weight) == ("normal", 400)}
        for family in sorted(plain):
            # The Last Resort font claims every letter, and draws a box for it.
            if self._missing and "Last Resort" not in family and (found := self._missing & _letters(family)):
                families.append(family)
                self._missing -= found
        self.properties: dict[str, Any] = {"fontfamily": families, "parse_math": False, "usetex": False}

    def label(self, name: str) -> str:
        """A few short lines. A long name loses its middle, since the names of a grid's arms differ at the end."""
        text = "".join(c.encode("unicode_escape").decode() if c in self._missing else c for c in printable(name))
        wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
        columns = _COLUMNS * len(text) // (len(text) + wide) if wide else _COLUMNS
        lines = textwrap.wrap(text, columns)
        if len(lines) > _LINES:
            lines[_LINES - 1 :] = ["…" + text[1 - columns :]]
        return "\n".join(lines)

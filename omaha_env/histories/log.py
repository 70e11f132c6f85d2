"""A file of many hands that grows as they are played."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from omaha_env.game.hand import Hand
from omaha_env.histories.writing import to_phh

_HEADING = re.compile(rb"""\[\s*["']?(\d{1,18})["']?\s*\]""")
_LONGEST_LINE = 100_000


class HandLog:
    """Appends hands to a .phhs file, numbered on from those that it already holds. Use it in a `with` block."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._number = _last_number(self.path) if self.path.is_file() else 0
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._file = self.path.open("ab")

    def write(self, hand: Hand, /, players: Sequence[str] | None = None, **extra_fields: Any) -> None:
        """Add a hand, with the arguments of `to_phh`. It is in the file when this returns."""
        text = to_phh(hand, players, **extra_fields)
        # The leading line break also ends a last line that a crash left unfinished.
        self._file.write(f"\n[{self._number + 1}]\n{text}".encode())
        self._file.flush()
        self._number += 1

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _last_number(path: Path) -> int:
    """The highest hand number in a file, which must be one that more hands can follow."""
    last, started = 0, False
    with path.open("rb") as file:
        while line := file.readline(_LONGEST_LINE):
            line = line.removeprefix(b"\xef\xbb\xbf").strip()
            if heading := _HEADING.match(line):
                last = max(last, int(heading[1]))
            elif not started and line and not line.startswith((b"#", b"[")):
                raise ValueError(f"{path} exists and is not a UTF-8 .phhs file, so hands cannot be added to it.")
            started = started or line.startswith(b"[")
    return last

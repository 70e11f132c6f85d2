"""Where each part of an observation lies, and how amounts are written."""

from collections import namedtuple
from collections.abc import Mapping
from typing import Any

import numpy as np

from omaha_env.engine.jit import compiled


def lay_out(start: int = 0, **widths: int) -> dict[str, slice]:
    layout = {}
    for name, width in widths.items():
        layout[name] = slice(start, start + width)
        start += width
    return layout


def widths(layout: Mapping[str, slice]) -> dict[str, int]:
    return {name: part.stop - part.start for name, part in layout.items()}


def size_of(layout: Mapping[str, slice]) -> int:
    return max(part.stop for part in layout.values())


def starts(layout: Mapping[str, slice]) -> Any:
    """Where each part begins, as attributes that compiled code reads as constants."""
    return namedtuple("Starts", list(layout))(*(part.start for part in layout.values()))


@compiled
def squash(chips: int, scale: int) -> float:
    """From 0 towards 1, and one half at `scale`."""
    return np.float32(chips) / np.float32(max(chips + scale, 1))  # type: ignore[return-value]

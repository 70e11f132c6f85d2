"""Starting hands in the classes that players speak of."""

import functools
from typing import Any

import numpy as np

from omaha_env.analysis.holes import all_holes, card_sets
from omaha_env.analysis.notation.matching import weights_of
from omaha_env.game.rules import SPLITS
from omaha_env.plumbing import brief, integers, one_of

_HIGH_ONLY = "[9+][9+][9+][9+]"
STARTING_CLASSES = {
    "hi-lo": {
        "AA with a 2 or 3": "AA[2,3]",
        "other AA": "AA",
        "A2": "A2",
        "A3": "A3",
        "A4 or A5": "A[4,5]",
        "23": "23",
        "high-only": _HIGH_ONLY,
        "other ace": "A",
        "KK or QQ": "KK, QQ",
        "two cards to 5": "24, 25, 34, 35, 45",
        "the rest": "*",
    },
    "high": {
        "AA": "AA",
        "KK": "KK",
        "high-only": _HIGH_ONLY,
        "QQ to TT": "QQ-TT",
        "rundown": "AKQJ-5432",
        "three in a row": "AKQ-432",
        "other ace": "A",
        "other pair": "RR",
        "the rest": "*",
    },
}
"""For each split, names and their ranges. A hand is in the first that it fits."""
SUITEDNESS = {"double-suited": "xxyy", "suited ace": "Axx", "suited": "xx", "rainbow": "*"}
"""The same for suits."""


@functools.cache
def _first_fitting(*ranges: str) -> np.ndarray:
    return np.argmax([weights_of(text, "hi-lo") > 0 for text in ranges], axis=0).astype(np.int8)


@functools.cache
def _every_hand() -> np.ndarray:
    return card_sets(all_holes())


def starting_classes(holes: Any, split: str = "hi-lo") -> tuple[np.ndarray, np.ndarray]:
    """For `holes` of the shape (..., 4), each hand's place in `STARTING_CLASSES[split]` and in `SUITEDNESS`."""
    sets = card_sets(holes := integers(holes, "holes"))
    rows = _every_hand().searchsorted(sets).clip(max=len(_every_hand()) - 1)
    if holes.shape[-1:] != (4,) or (_every_hand()[rows] != sets).any():
        raise ValueError(f"holes must be hands of four different cards, not {brief(holes)}.")
    classes = STARTING_CLASSES[one_of(split, SPLITS, "split")]
    return _first_fitting(*classes.values())[rows], _first_fitting(*SUITEDNESS.values())[rows]

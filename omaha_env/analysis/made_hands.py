"""Made hands in the classes that players speak of: high strength by low strength."""

from typing import Any

import numpy as np

from omaha_env.analysis.ranking import rank_hands
from omaha_env.engine.features.made_hands import place_rows
from omaha_env.engine.ranking.tables import KIND_STARTS, rank_tables
from omaha_env.game.rules import SPLITS
from omaha_env.plumbing import one_of, own_integers

HIGH_CLASSES = (
    "nuts",
    "straight flush",
    "four of a kind",
    "full house",
    "flush",
    "straight",
    "three of a kind",
    "two pair",
    "pair",
    "high card",
)
LOW_CLASSES = ("nut low", "second low", "third low", "weaker low", "no low")


def hand_classes(holes: Any, boards: Any, split: str = "hi-lo") -> tuple[np.ndarray, np.ndarray]:
    """Each hand's place in `HIGH_CLASSES` and in `LOW_CLASSES`. The arguments are as for `rank_hands`.

    The nuts is a high that no unseen cards beat. Lows are counted down from the best that the board allows.

    >>> [int(place) for place in hand_classes([48, 5, 44, 45], [0, 9, 26, 47, 42])]  # Ac 3d Kc Kd on 2c 4d 8h Ks Qh
    [0, 0]
    """
    highs, lows = rank_hands(holes, boards)
    holes, boards = (
        own_integers(
            np.broadcast_to(cards, (*highs.shape, np.shape(cards)[-1])).reshape(-1, np.shape(cards)[-1]), "cards"
        )
        for cards in (holes, boards)
    )
    better = np.empty((2, len(holes)), np.int64)
    place_rows(rank_tables(), holes, boards, better)
    better_highs, better_lows = better.reshape(2, *highs.shape)
    kinds = len(HIGH_CLASSES) - np.searchsorted(KIND_STARTS[: len(HIGH_CLASSES) - 1], highs, side="right")
    has_low = (lows > 0) & (one_of(split, SPLITS, "split") == "hi-lo")
    return kinds * (better_highs > 0), np.where(has_low, better_lows.clip(max=3), len(LOW_CLASSES) - 1)

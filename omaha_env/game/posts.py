"""Forced bets that do not follow from the rules, as hand histories have them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Posts(NamedTuple):
    """The forced bets of a recorded hand, by seat. They are paid in this order, as far as the chips go."""

    antes: Sequence[int]
    blinds: Sequence[int]  # live: the seat's bet, and at most the big blind
    dead: Sequence[int]  # a big-blind ante or a dead small blind
    small_blind_seat: int | None
    big_blind_seat: int


@dataclass(frozen=True)
class Posted:
    """What came of `posts`. It travels with a hand's views, from which dead chips could not be told otherwise."""

    posts: Posts
    paid: np.ndarray  # (seats, 3): the ante, blind and dead chips
    missing_blinds: int

"""What an attack has won so far."""

from typing import Any, NamedTuple

import numpy as np

from omaha_env.game import STREETS
from omaha_experiments.attacks.leaks import SHAPE, leak_rows
from omaha_experiments.tournaments.estimates import Rates, Spread
from omaha_experiments.tournaments.standings import interval, rounded

LEAST_BATCHES = 16
_LEAST_TELLING = 4  # batches that the variance must rest on; with normal tails that is a third of them


class Gain(NamedTuple):
    """Big blinds won in one batch of hands. `leaks`, if the attack knows them, add up to that."""

    hands: int
    won: float
    leaks: np.ndarray | None = None
    saved: float = 0.0  # by the target's search: without it, the attack would have won this much more


class Estimate:
    """Batches are independent, so their spread gives the interval, however the hands within one were sampled."""

    def __init__(self) -> None:
        self._rate, self._spread = Rates(), Spread(1)
        self._leaks, self._streets = Rates(*SHAPE), Rates(len(STREETS))

    def add(self, gain: Gain) -> None:
        hands = np.array([gain.hands], float)
        self._rate.add(np.array([100 * gain.won]), hands)
        self._spread.add(np.array([[100 * gain.won / gain.hands]]))
        if gain.leaks is not None:
            self._leaks.add(100 * gain.leaks[None], hands)
            self._streets.add(100 * gain.leaks.sum((1, 2, 3))[None], hands)

    @property
    def mean(self) -> float:
        return float(self._rate.mean)

    @property
    def margin(self) -> float:
        return float(self._rate.margin)

    def to_dict(self) -> dict[str, Any]:
        too_short = self._rate.samples < LEAST_BATCHES or self._spread.telling_samples()[0] < _LEAST_TELLING
        summary = {"bb_per_100": rounded(self.mean), "ci95": interval(self.mean, self.margin)}
        summary |= {"hands": int(self._rate.bottom), "too_short": bool(too_short)}
        if not self._leaks.samples:
            return summary
        streets = by_street(self._streets.mean, self._streets.margin)
        return summary | {"streets": streets, "leaks": leak_rows(self._leaks.mean, self._leaks.margin)}


def by_street(means: np.ndarray, margins: np.ndarray) -> dict[str, Any]:
    return {
        street: {"bb_per_100": rounded(mean), "ci95": interval(mean, margin)}
        for street, mean, margin in zip(STREETS, means, margins, strict=True)
        if mean or margin
    }

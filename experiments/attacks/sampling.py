"""Random hands, and fewer of them."""

import math

import numpy as np

from omaha_env import Rules, View
from omaha_env.analysis import all_holes

_SMALL_DECK = 33
_HANDS_OF = np.array([math.comb(cards, 4) for cards in range(53)])


def random_holes(rules: Rules, taken: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(rows, count, 4): independent hands, in the order of a deal, without each row's `taken` cards; -1 is none."""
    gone = np.ones((len(taken), 53), bool)
    gone[:, rules.deck_cards] = False
    np.put_along_axis(gone, taken, True, axis=1)
    numbers = rng.integers(_HANDS_OF[(~gone).sum(1), None], size=(len(taken), count))
    places = rng.permuted(all_holes(rows=numbers.ravel()), axis=1).reshape(len(taken), 4 * count)
    return np.take_along_axis(gone.argsort(1, kind="stable"), places, axis=1).reshape(len(taken), count, 4)


def has_small_deck(rules: Rules) -> bool:
    """Such a game has few spots, and is played closely. Each spot is worth larger samples."""
    return len(rules.deck_cards) <= _SMALL_DECK


def seen_cards(view: View) -> np.ndarray:
    return np.hstack([view.hole, view.board])


def roulette(weights: np.ndarray, threshold: float, rng: np.random.Generator) -> np.ndarray:
    """Russian roulette: a weight under the threshold becomes that or zero, and keeps its mean.

    The draws are systematic, so the total hardly changes.
    """
    light = weights < threshold
    bounds = np.floor(np.cumsum(weights * light) / threshold + rng.random())
    return np.where(light, threshold * np.diff(bounds, prepend=0), weights)


def resample(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(rows, count): columns drawn in proportion to each row's weights, systematically, in a random order."""
    bounds = np.cumsum(weights, 1)
    bounds = np.floor(count * (bounds / bounds[:, -1:]) + rng.random((len(weights), 1))).astype(int).clip(max=count)
    columns = np.repeat(np.tile(np.arange(weights.shape[1]), len(weights)), np.diff(bounds, prepend=0).ravel())
    return rng.permuted(columns.reshape(len(weights), count), axis=1)

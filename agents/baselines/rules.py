"""The `rules` agent: a sensible tight player that counts points and outs, and simulates nothing."""

from typing import NamedTuple

import numpy as np

from omaha_agents.baselines.betting import choose, opponents, price, raises_faced, with_certainty
from omaha_agents.baselines.starting_points import starting_rank
from omaha_env import View
from omaha_env.analysis import OUTS_SCALE, made_hand_features


class Habits(NamedTuple):
    """Before the flop these are shares of all starting hands; after it, worth on a scale where the nuts are 1."""

    play_alone: float  # hands played against one opponent
    play_crowded: float  # and against five
    open_share: float  # of those, raised first in
    defend_share: float  # of those, kept against a raise the size of the pot
    reraise_share: float
    crowd: float  # each further opponent raises a made hand's strength to a power
    respect: float  # and so does each bet on this street
    memory: float  # and each on earlier ones
    weak_draw: float  # what an out counts for when it does not make the nuts
    bet_worth: float
    raise_worth: float
    call_margin: float  # worth needed for each unit of the price
    bet_size: float  # of the pot, without the goods


# Rounded from the last generations of `python -m benchmarks.tune_baselines`.
LIMIT = Habits(0.95, 0.36, 0.68, 0.9, 0.14, 0.66, 0.42, 0.06, 0.65, 0.3, 0.58, 1.05, 1.0)
BIG_BET = Habits(0.96, 0.39, 0.57, 0.73, 0.04, 0.72, 0.82, 0.18, 0.56, 0.3, 0.63, 1.25, 0.53)


class RulesAgent:
    """Starts with hands of enough points, then goes on with made hands and draws to the nuts, high and low."""

    probabilities = with_certainty

    def __init__(self, limit: Habits = LIMIT, big_bet: Habits = BIG_BET) -> None:
        self._habits = np.array([big_bet, limit])

    def act(self, view: View, rng: np.random.Generator | None = None) -> np.ndarray:
        moves = np.empty(len(view), np.int64)
        for rows, play in ((view.street == 0, _before_the_flop), (view.street > 0, _after_the_flop)):
            if rows.any():
                part = view if rows.all() else view[rows]
                moves[rows] = play(part, Habits(*self._habits[(part.betting == "limit").astype(int)].T))
        return moves


def _before_the_flop(view: View, habits: Habits) -> np.ndarray:
    rank, raises = starting_rank(view.hole, view.rules.split == "hi-lo"), raises_faced(view)[0]
    played = habits.play_alone * (habits.play_crowded / habits.play_alone) ** (np.log(opponents(view)) / np.log(5))
    bargain = 1 / np.maximum(3 * price(view), 0.5)  # a pot-sized raise offers one third
    kept = np.where(raises > 0, habits.defend_share ** np.sqrt(raises) * bargain**2, np.maximum(bargain, 1))
    raised = np.where(raises > 0, habits.reraise_share / np.maximum(raises, 1) ** 2, habits.open_share)
    return choose(view, rank < played * kept, rank < played * raised, 1.0)


def _chance(outs: np.ndarray, view: View) -> np.ndarray:
    """Of hitting one of the outs by the river."""
    return 1 - (1 - np.minimum(outs * OUTS_SCALE / 44, 1)) ** (3 - view.street)


def _worth(view: View, habits: Habits) -> np.ndarray:
    """A rule-of-thumb share of the pot."""
    holding, (now, earlier) = made_hand_features(view), raises_faced(view)
    power = 1 + habits.crowd * (opponents(view) - 1) + habits.respect * now + habits.memory * earlier
    to_come = 3 - view.street

    safe = 1 - 0.6 * holding["board_paired"]
    straight = holding["nut_straight_outs"] + habits.weak_draw * (
        holding["straight_outs"] - holding["nut_straight_outs"]
    )
    flush = holding["nut_flush_outs"] + habits.weak_draw * (holding["flush_outs"] - holding["nut_flush_outs"])
    outs = safe * (flush + straight * (1 - 0.8 * holding["board_flush"])) + 0.85 * holding["full_house_outs"]
    # Cards to come can beat anything short of a full house, and give a backdoor to anything.
    made = holding["high_strength"] ** power * (1 - 0.1 * to_come * (holding["high_kind"].argmax(1) < 6))
    high = made + (1 - made) * np.minimum(_chance(outs, view) + 0.05 * to_come / power, 1)
    if view.rules.split != "hi-lo":
        return high

    low_outs = holding["nut_low_outs"] + habits.weak_draw * np.maximum(holding["low_outs"] - holding["nut_low_outs"], 0)
    made = holding["has_low"] * holding["low_strength"] ** power
    low = (made + (1 - made) * _chance(low_outs, view)) * (0.8 + 0.1 / opponents(view))  # lows are often shared
    missing = np.clip(3 - np.rint(holding["board_lows"] * 5), 0, 3).astype(int)
    their_low = _LOW_COMES[to_come, missing] * (1 - 0.45**power)
    return (low + high * (2 - np.maximum(their_low, low))) / 2


# The chance that the board allows a low, by cards to come and by low ranks that it still lacks.
_LOW_COMES = np.array([[1, 0, 0, 0], [1, 0.5, 0, 0], [1, 0.74, 0.28, 0]])


def _after_the_flop(view: View, habits: Habits) -> np.ndarray:
    worth = _worth(view, habits)
    even = 1 / (opponents(view) + 1)
    needed = np.where(view.to_call > 0, habits.raise_worth, habits.bet_worth) - (0.5 - even) / 2
    size = np.where(worth > habits.raise_worth, 1.0, habits.bet_size)
    return choose(view, worth > price(view) * habits.call_margin, worth > needed, size)

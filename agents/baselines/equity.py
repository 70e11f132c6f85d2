"""The `equity` agent: its simulated share of the pot against the price."""

from typing import NamedTuple

import numpy as np

from omaha_agents.baselines.betting import choose, opponents, own, price, raises_faced, with_certainty
from omaha_env import View
from omaha_env.analysis import estimate_equity

_SAMPLES = 200


class Temper(NamedTuple):
    """An edge is how far a share lies above an even one, on a scale where the whole pot is 1."""

    respect: float  # a bettor holds better than random cards: each bet on this street raises the share to a power
    size_respect: float  # and a large bet more so
    memory: float  # the same for each bet on earlier streets
    open_edge: float  # to raise before the flop
    bet_edge: float  # to bet after it
    raise_edge: float  # to raise a bet
    early_margin: float  # over the price, to call before the flop
    margin: float  # and on the flop and turn, where more bets will follow
    crowd_margin: float  # added before the flop at a full table
    small_bet: float  # of the pot, with the least edge
    size_slope: float  # added for each unit of edge


# Rounded from the last generations of `python -m benchmarks.tune_baselines`.
LIMIT = Temper(0.29, 0.02, 0.13, -0.01, 0.0, 0.14, -0.01, 0.01, -0.05, 1.0, 0.0)
BIG_BET = Temper(0.18, 0.4, 0.1, 0.08, 0.08, 0.12, -0.02, 0.1, -0.04, 0.89, 1.1)


class EquityAgent:
    """Bets when it expects more than an even share, more the more it expects, and calls when the price is right."""

    probabilities = with_certainty

    def __init__(self, limit: Temper = LIMIT, big_bet: Temper = BIG_BET) -> None:
        self._tempers = np.array([big_bet, limit])

    def act(self, view: View, rng: np.random.Generator | None = None) -> np.ndarray:
        temper = Temper(*self._tempers[(view.betting == "limit").astype(int)].T)
        now, earlier = raises_faced(view)
        cost, even, preflop = price(view), 1 / (opponents(view) + 1), view.street == 0
        pressure = temper.respect * now**0.5 + temper.size_respect * cost * (now > 0) + temper.memory * earlier**0.5
        share = _discount(estimate_equity(view, _SAMPLES)["equity"], even, pressure)
        edge = (share - even) / (1 - even)

        needed = np.where(now > 0, temper.raise_edge, np.where(preflop, temper.open_edge, temper.bet_edge))
        # Before the flop a full table's edges are all small.
        needed = needed * np.where(preflop, 2 * even, 1)
        margin = np.where(preflop, temper.early_margin + temper.crowd_margin * (1 - 2 * even), temper.margin)
        last_call = (view.street == 3) | (view.to_call == own(view, view.stacks))
        # The share is against every live seat, so the price counts the calls that are still to come.
        stays = share >= _price_if_all_call(view) + margin * ~last_call
        return choose(view, stays, stays & (edge > needed), temper.small_bet + temper.size_slope * np.maximum(edge, 0))


def _discount(share: np.ndarray, even: np.ndarray, pressure: np.ndarray) -> np.ndarray:
    """Leaves the nuts whole and takes most from middling hands, by the same proportion at any table size."""
    return share ** (1 + pressure * np.log(2) / -np.log(even))


def _price_if_all_call(view: View) -> np.ndarray:
    level = (own(view, view.bets) + view.to_call)[:, None]
    owed = np.clip(level - view.bets, 0, view.stacks) * ~view.folded
    out_of_reach = np.maximum(view.bets - level, 0)
    return view.to_call / np.maximum(view.pot + (owed - out_of_reach).sum(1), 1)

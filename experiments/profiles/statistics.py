"""The statistics that players know. Intervals take each hand as one sample."""

import math
from typing import Any

import numpy as np

from omaha_env import FOLD
from omaha_experiments.profiles.playing import Decisions, Results
from omaha_experiments.tournaments.estimates import Rates
from omaha_experiments.tournaments.standings import interval, position_names, rounded

STATISTICS = {
    "vpip": ("VPIP", "hands in which it puts chips in by choice before the flop"),
    "pfr": ("PFR", "hands in which it raises before the flop"),
    "three_bet": ("3-bet", "raises, when it can, over just one raise before the flop"),
    "continuation_bet": ("Continuation bet", "first bets on the flop, when it can, after it raised last before it"),
    "fold_to_bet": ("Fold to a bet", "folds when it faces a bet or raise after the flop is dealt"),
    "showdowns": ("Showdowns", "hands that it takes to a showdown"),
    "went_to_showdown": ("Went to showdown", "the same, of the flops that it sees"),
    "won_at_showdown": ("Won at showdown", "showdowns that it leaves with a profit"),
    "bb_per_100": ("Winnings", "in bb/100, luck and all"),
    "showdown_bb_per_100": ("With a showdown", "the part of those from its showdowns"),
    "no_showdown_bb_per_100": ("Without one", "the rest"),
}
ALL = "all"
_Z = 1.96


def _rates(hands: np.ndarray, values: np.ndarray) -> Rates:
    which, rates = np.unique(hands, return_inverse=True)[1], Rates()
    rates.add(np.bincount(which, values), np.bincount(which).astype(float))
    return rates


def mean(hands: np.ndarray, values: np.ndarray) -> dict[str, Any]:
    """Of some `values`, each from one of `hands`."""
    if not len(values):
        return {"value": None, "ci95": None, "samples": 0}
    rates = _rates(hands, values)
    return {"value": rounded(rates.mean), "ci95": interval(rates.mean, rates.margin), "samples": len(values)}


def share(hands: np.ndarray, flags: np.ndarray) -> dict[str, Any]:
    """By Wilson's interval, which keeps a width for what never happened, and counts a hand's cases for less."""
    if not len(flags):
        return mean(hands, flags) | {"cases": 0}
    rates = _rates(hands, flags)
    rate, variance = float(rates.mean), float(rates.margin / _Z) ** 2
    samples = min(rate * (1 - rate) / variance, len(flags)) if variance > 1e-12 else rates.samples
    centre = (rate * samples + _Z**2 / 2) / (samples + _Z**2)
    margin = _Z * math.sqrt(rate * (1 - rate) * samples + _Z**2 / 4) / (samples + _Z**2)
    return {
        "value": round(rate, 6),
        "ci95": [round(max(centre - margin, 0.0), 6), round(min(centre + margin, 1.0), 6)],
        "samples": len(flags),
        "cases": int(flags.sum()),
    }


def _statistics(made: Decisions, results: Results, seats: np.ndarray, has_preflop: bool) -> dict[str, Any]:
    made, hands = made[seats[made.hand, made.seat]], np.nonzero(seats)[0]
    preflop, raises, showdown = made.street == 0, made.move > 0, results.showdown

    def ever(rows: np.ndarray) -> np.ndarray:
        flags = np.zeros(seats.shape, bool)
        flags[made.hand[rows], made.seat[rows]] = True
        return flags

    def of_hands(flags: np.ndarray, among: Any = True) -> dict[str, Any]:
        return share(np.nonzero(seats & among)[0], flags[seats & among])

    def of_decisions(flags: np.ndarray, among: np.ndarray) -> dict[str, Any]:
        return share(made.hand[among], flags[among])

    return {
        "vpip": of_hands(ever(preflop & (made.move != FOLD) & (raises | (made.to_call > 0))), has_preflop),
        "pfr": of_hands(ever(preflop & raises), has_preflop),
        "three_bet": of_decisions(raises, preflop & (made.bets == 1) & made.can_raise),
        "continuation_bet": of_decisions(
            raises, (made.street == 1) & (made.bets == 0) & made.raised_last & made.can_raise
        ),
        "fold_to_bet": of_decisions(made.move == FOLD, ~preflop & (made.to_call > 0)),
        "showdowns": of_hands(showdown),
        "went_to_showdown": of_hands(showdown, results.saw_flop),
        "won_at_showdown": of_hands(results.won > 0, showdown),
        "bb_per_100": mean(hands, 100 * results.won[seats]),
        "showdown_bb_per_100": mean(hands, 100 * (results.won * showdown)[seats]),
        "no_showdown_bb_per_100": mean(hands, 100 * (results.won * ~showdown)[seats]),
    }


def statistics(made: Decisions, results: Results, has_preflop: bool) -> dict[str, dict[str, Any]]:
    """For `ALL` its seats, and by position."""
    names = position_names(results.position.shape[1])
    groups = {ALL: results.is_own} | {
        name: results.is_own & (results.position == place) for place, name in enumerate(names)
    }
    return {name: _statistics(made, results, seats, has_preflop) for name, seats in groups.items()}

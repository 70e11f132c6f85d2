"""What an agent does with each class of hand, and how much it bets."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from omaha_env import Rules
from omaha_env.analysis import HIGH_CLASSES, LOW_CLASSES, STARTING_CLASSES, SUITEDNESS, hand_classes, starting_classes
from omaha_env.game import RIVER, STREETS
from omaha_experiments.profiles.playing import Decisions
from omaha_experiments.tournaments.standings import position_names, rounded

SIZES = ("smallest", "under half pot", "half pot", "half to full pot", "pot", "over the pot", "all-in")
_LEAST_DECISIONS = 100  # for a chart


def _grid(
    made: Decisions, classes: tuple[np.ndarray, np.ndarray], names: tuple[Sequence[str], Sequence[str]]
) -> list[dict[str, Any]]:
    cells = classes[0].astype(int) * len(names[1]) + classes[1]
    counts, totals = np.bincount(cells), np.array([np.bincount(cells, own) for own in made.chances.T]).T
    return [
        {
            "row": names[0][cell // len(names[1])],
            "column": names[1][cell % len(names[1])],
            "decisions": int(counts[cell]),
        }
        | dict(zip(("fold", "call", "raise"), map(rounded, totals[cell] / counts[cell]), strict=True))
        for cell in np.flatnonzero(counts).tolist()
    ]


def starting_hands(made: Decisions, rules: Rules) -> list[dict[str, Any]]:
    """Its first decision of a hand, by position, with and without a raise before it."""
    first, names = made[made.is_first & (made.street == 0)], ((*STARTING_CLASSES[rules.split],), (*SUITEDNESS,))
    return [
        {"position": position, "facing": facing, "cells": _grid(own, starting_classes(own.hole, rules.split), names)}
        for place, position in enumerate(position_names(rules.seats))
        for raised, facing in enumerate(("no raise", "a raise"))
        if len(own := first[(first.position == place) & ((first.bets > 0) == raised)]) >= _LEAST_DECISIONS
    ]


def river_play(made: Decisions, rules: Rules) -> list[dict[str, Any]]:
    river, names = made[made.street == RIVER], (HIGH_CLASSES, LOW_CLASSES)
    return [
        {"facing": facing, "cells": _grid(own, hand_classes(own.hole, own.board, rules.split), names)}
        for bet, facing in enumerate(("no bet", "a bet"))
        if len(own := river[(river.to_call > 0) == bet])
    ]


def size_classes(made: Decisions) -> np.ndarray:
    """Each raise's place in `SIZES`, by its lift beside the pot after a call. Half a chip is rounding."""
    pot, lift = made.pot + made.to_call, made.lift
    tests = [made.all_in, made.smallest, 2 * lift < pot - 1, 2 * lift <= pot + 1, lift < pot, lift == pot]
    return np.select(tests, [6, 0, 1, 2, 3, 4], 5)


def bet_sizes(made: Decisions) -> list[dict[str, Any]]:
    """A row for the bets, and one for the raises, of each street. Limit has no sizes."""
    raises = made[(made.move > 0) & ~made.fixed_size]
    opens = (raises.bets == 0) & (raises.street > 0)
    return [
        {"street": street, "kind": kind, "count": len(own)}
        | {
            "shares": dict(
                zip(SIZES, map(rounded, np.bincount(size_classes(own), minlength=len(SIZES)) / len(own)), strict=True)
            )
        }
        for place, street in enumerate(STREETS)
        for kind, rows in (("bets", opens), ("raises", ~opens))
        if len(own := raises[rows & (raises.street == place)])
    ]

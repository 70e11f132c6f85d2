"""What a target gives away, by street, by the move that it makes, and by the move that would have been better."""

from typing import Any

import numpy as np

from omaha_env import CALL, FOLD
from omaha_env.game import STREETS
from omaha_experiments.tournaments.standings import interval, rounded

FOLDING, CALLING, RAISING, RAISING_LESS = range(4)
SHAPE = (len(STREETS), 2, 3, 4)  # the street, whether it faces a bet, its move, and the better one
_MOST_ROWS = 12


def no_leaks() -> np.ndarray:
    return np.zeros(SHAPE)


def add_leaks(leaks: np.ndarray, street: Any, to_call: Any, played: Any, better: Any, amounts: np.ndarray) -> None:
    """`better` has a move in chips for each of the `amounts`. The others may be the same for all."""
    made, instead = ((move != FOLD) * 1 + (move > CALL) for move in (played, better))
    instead = instead + ((better > CALL) & (better < played))
    cells = np.ravel_multi_index((street, (to_call > 0) * 1, made, instead), SHAPE)
    leaks += np.bincount(cells, amounts, leaks.size).reshape(SHAPE)


def _words(street: int, faces_a_bet: int, made: int, instead: int) -> dict[str, str]:
    names = ["fold", "call" if faces_a_bet else "check", "raise" if faces_a_bet or not street else "bet"]
    size = "" if made != RAISING or instead < RAISING else " less" if instead == RAISING_LESS else " more"
    return {"street": STREETS[street], "move": names[made], "better": names[min(instead, RAISING)] + size}


def leak_rows(means: np.ndarray, margins: np.ndarray) -> list[dict[str, Any]]:
    """The largest leaks whose intervals lie above zero, as plain data."""
    rows: list[dict[str, Any]] = [
        _words(*cell) | {"bb_per_100": rounded(means[*cell]), "ci95": interval(means[*cell], margins[*cell])}
        for cell in np.argwhere(means - margins > 1e-3).tolist()
    ]
    return sorted(rows, key=lambda row: -row["bb_per_100"])[:_MOST_ROWS]

"""A limit on the size of an agent's own bets."""

import numpy as np

from omaha_env import View
from omaha_env.analysis import largest_useful_raise


def overbets(view: View, moves: np.ndarray, largest_bet: float) -> np.ndarray:
    """Which of the (rows, moves) raise by more than that many pots, counting only chips that a rival can match."""
    matched = np.minimum(moves, largest_useful_raise(view)[:, None])
    called = view.bets[np.arange(len(view)), view.seat] + view.to_call
    return matched > (called + largest_bet * (view.pot + view.to_call))[:, None]

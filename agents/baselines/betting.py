"""What the baseline agents notice about the betting, and how they turn a plan into a legal move."""

from typing import Any

import numpy as np

from omaha_env import CALL, FOLD, View


def with_certainty(agent: Any, view: View) -> tuple[np.ndarray, np.ndarray]:
    """The `probabilities` method of an agent whose move follows from the view alone."""
    return agent.act(view, None)[:, None], np.ones((len(view), 1))


def opponents(view: View) -> np.ndarray:
    """How many other seats are live."""
    return np.maximum((view.dealt_in & ~view.folded).sum(1) - 1, 1)


def own(view: View, by_seat: np.ndarray) -> np.ndarray:
    return by_seat[np.arange(len(view)), view.seat]


def price(view: View) -> np.ndarray:
    """The share of the pot that a call must win to break even. Bets that the seat cannot cover are not in it."""
    out_of_reach = np.maximum(view.bets - (own(view, view.bets) + view.to_call)[:, None], 0).sum(1)
    return view.to_call / np.maximum(view.pot - out_of_reach + view.to_call, 1)


def raises_faced(view: View) -> tuple[np.ndarray, np.ndarray]:
    """How often the other seats have bet or raised: on this street, and on earlier ones."""
    streets, seats, moves, _ = np.moveaxis(view.history, 2, 0)
    theirs = (moves > 0) & (seats != view.seat[:, None])
    now = (theirs & (streets == view.street[:, None])).sum(1)
    return now, theirs.sum(1) - now


def pot_raise(view: View, fraction: np.ndarray | float) -> np.ndarray:
    """A raise by a fraction of the pot after calling, made legal; a call where there is no raise."""
    total = own(view, view.bets) + view.to_call + (fraction * (view.pot + view.to_call)).astype(np.int64)
    return np.clip(total, view.min_raise, view.max_raise)


def choose(view: View, stays: np.ndarray, raises: np.ndarray, fraction: np.ndarray | float) -> np.ndarray:
    """Raise, call or fold, but never fold when a check is free."""
    return np.where(raises, pot_raise(view, fraction), np.where(stays | (view.to_call == 0), CALL, FOLD))

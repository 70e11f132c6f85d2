"""The chips at stake in public states between two seats."""

from typing import NamedTuple

import numpy as np

from omaha_env import Actions, View
from omaha_env.game import RIVER

_OFF_TREE = 0.25  # the share of public states whose raises are resized, so that it learns to answer any size
_RESIZING = 0.4  # the logarithm of the most that they grow or shrink


class Betting(NamedTuple):
    """A row for each public state, in big blinds. `stakes` and `goes_on` have no column for the fold."""

    legal: np.ndarray
    moves: np.ndarray
    put_in: np.ndarray  # by the seat to act: what it loses by a fold
    stakes: np.ndarray  # what each seat has put in once the action is called
    goes_on: np.ndarray  # whether a decision follows the action


def read_betting(view: View, actions: Actions, opens_street: bool, rng: np.random.Generator) -> Betting:
    legal, moves = actions.mask_and_moves(view)
    bet, big_blind = view.bets[np.arange(len(view)), view.seat], view.rules.blinds[1]
    earlier, called = (view.pot - view.bets.sum(1)) / 2, (bet + view.to_call)[:, None]
    factors = np.exp(rng.uniform(-_RESIZING, _RESIZING, moves[:, 2:].shape) * (rng.random(called.shape) < _OFF_TREE))
    resized = called + np.rint((moves[:, 2:] - called) * factors)
    moves[:, 2:] = resized.clip(view.min_raise[:, None], view.max_raise[:, None])
    all_in = (view.bets + view.stacks).min(1, keepdims=True)
    matched, goes_on = np.maximum(moves[:, 1:], called).clip(max=all_in), legal[:, 1:].copy()
    goes_on[:, 0] = (matched < all_in)[:, 0] & (opens_street | (view.street < RIVER))
    put_in, stakes = ((chips / big_blind).astype(np.float32) for chips in (earlier + bet, earlier[:, None] + matched))
    return Betting(legal, moves, put_in, stakes, goes_on)

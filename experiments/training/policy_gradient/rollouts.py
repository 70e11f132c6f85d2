"""What the policy-gradient learner needs of a game, and what it makes of a round of hands."""

from typing import NamedTuple, Protocol

import numpy as np


class Turn(NamedTuple):
    """The decisions that wait, one for each table whose hand is not over."""

    table: np.ndarray
    seat: np.ndarray
    obs: np.ndarray
    hidden: np.ndarray  # for the critic alone
    mask: np.ndarray
    pot: np.ndarray  # what the decision is for
    stakes: np.ndarray  # by action, the scale of what it can still win or lose; 0 if nothing
    score: np.ndarray  # the seat's gain in this hand so far


class Game(Protocol):
    """Many tables, each of which plays one hand and waits for the others."""

    def deal(self) -> Turn: ...

    def play(self, actions: np.ndarray) -> Turn: ...

    def scores(self) -> np.ndarray:
        """(tables, seats), once every hand is over."""
        ...


def returns_of(
    turns: list[Turn], scores: np.ndarray, expected: np.ndarray, chosen: np.ndarray, trace: np.ndarray
) -> np.ndarray:
    """What each decision's own seat gained from then on. The other arrays have a row for each decision, in order.

    At each of the seat's later decisions, the critic's value of the `chosen` action is swapped for the value that its
    policy `expected`, which takes the luck of that draw out; the rest counts in proportion to `trace`.
    """
    returns, later, stop = np.empty_like(chosen), scores.astype(chosen.dtype), len(chosen)
    for turn in reversed(turns):
        rows = slice(stop - len(turn.table), stop)
        returns[rows] = later[turn.table, turn.seat] - turn.score
        later[turn.table, turn.seat] = turn.score + expected[rows] + trace[rows] * (returns[rows] - chosen[rows])
        stop = rows.start
    return returns

"""Shared by the tests of the environments."""

import numpy as np

from omaha_env import CALL, FOLD, CashSession, Freezeout, Rules

STRUCTURES = ("limit", "pot-limit", "no-limit")
ENCODINGS = (
    "cards",
    "strength",
    "tokens",
    "compact",
    "compact-v1",
    "cards-canonical",
    "strength-canonical",
    "tokens-canonical",
)
STEPPED = tuple(name for name in ENCODINGS if name != "compact-v1")  # each takes a compile for every interface
SESSIONS = (
    Rules("mixed", seats=3),
    Rules("mixed", seats=4, ante=1, session=CashSession(6)),
    Rules("no-limit", seats=3, stack=60, session=Freezeout([(3, 5, 10, 0), (3, 15, 30, 2)], (70, 30))),
)


def pick(mask, rng):
    """A random legal action for each row of a mask, or for one mask."""
    return (np.asarray(mask) * (1 + rng.random(np.shape(mask)))).argmax(-1)


def own_encoder(view):
    return np.stack([view.pot, view.to_call, *view.hole.T, *view.board.T], axis=1)


class Caller:
    def act(self, view, rng):
        return np.full(len(view), CALL)


class Folder:
    def act(self, view, rng):
        return np.where(view.can_fold, FOLD, CALL)


class Moody:
    """Varied play that follows from the view alone, so it is the same through every interface."""

    def act(self, view, rng):
        mood = (view.hole.sum(1) + view.pot) % 5
        return np.select(
            [(mood == 0) & view.can_fold, mood == 1, mood == 2], [FOLD, view.min_raise, view.max_raise], CALL
        )

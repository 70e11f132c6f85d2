"""Agents that never look at their cards."""

import numpy as np

from omaha_agents.table_sense import Deterministic, pot_raise
from omaha_env import CALL, View


class CallAgent(Deterministic):
    """Always checks or calls."""

    def act(self, view: View, rng: np.random.Generator | None = None) -> np.ndarray:
        return np.full(len(view), CALL)


class RaiseAgent(Deterministic):
    """Always raises by the pot, or as near to it as the rules allow."""

    def act(self, view: View, rng: np.random.Generator | None = None) -> np.ndarray:
        return pot_raise(view, 1.0)

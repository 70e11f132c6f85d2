"""Agents that never look at their cards."""

import numpy as np

from omaha_agents.baselines.betting import pot_raise, with_certainty
from omaha_env import CALL, View


class CallAgent:
    """Always checks or calls."""

    probabilities = with_certainty

    def act(self, view: View, rng: np.random.Generator | None = None) -> np.ndarray:
        return np.full(len(view), CALL)


class RaiseAgent:
    """Always raises by the pot, or as near to it as the rules allow."""

    probabilities = with_certainty

    def act(self, view: View, rng: np.random.Generator | None = None) -> np.ndarray:
        return pot_raise(view, 1.0)

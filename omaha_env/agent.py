"""What an agent is."""

from typing import Protocol, runtime_checkable

import numpy as np

from omaha_env.actions import Actions
from omaha_env.checks import brief
from omaha_env.view import View


@runtime_checkable
class Agent(Protocol):
    """A player. It may also have `probabilities(view)` and `hand_over(result)`: see docs/agents.md."""

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        """A move in chips for each row of the view."""
        ...


def check_agent(agent: object) -> Agent:
    if isinstance(agent, type) or not callable(getattr(agent, "act", None)):
        maker = f"load({brief(agent)})" if isinstance(agent, str) else "from_function, from_sb3 or from_torch"
        hint = " Pass an instance." if isinstance(agent, type) else f" omaha_agents.{maker} makes one."
        raise ValueError(f"An agent is an object with an act(view, rng) method, not {brief(agent)}.{hint}")
    return agent  # type: ignore[return-value]


def sample_moves(moves: np.ndarray, probs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw one move a row. A move of probability zero is never drawn."""
    bounds = probs.cumsum(1, dtype=np.float64)
    picks = (bounds <= rng.random((len(bounds), 1)) * bounds[:, -1:]).sum(1)
    return moves[np.arange(len(moves)), picks]


class RandomAgent:
    """Picks evenly among the legal actions of the default bet sizes."""

    _actions: Actions | None = None

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        if self._actions is None or self._actions.rules is not view.rules:
            self._actions = Actions(view.rules)
        mask, moves = self._actions._list(view, len(self._actions))
        return moves, mask / mask.sum(1, keepdims=True)

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        return sample_moves(*self.probabilities(view), rng)

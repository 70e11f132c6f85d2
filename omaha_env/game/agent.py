"""What an agent is."""

import copy
from typing import Any, Protocol, runtime_checkable

import numpy as np

from omaha_env.game.actions import Actions
from omaha_env.game.moves import IllegalMove
from omaha_env.game.view import View
from omaha_env.plumbing import brief, own_integers


@runtime_checkable
class Agent(Protocol):
    """A player. It may also have `probabilities(view)` and `hand_over(result)`: see docs/agents.md."""

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        """A move in chips for each row of the view."""
        ...


def check_agent(agent: object) -> Agent:
    """The agent, or a `ValueError` that says why it is none."""
    if isinstance(agent, type) or not callable(getattr(agent, "act", None)):
        maker = f"load({brief(agent)})" if isinstance(agent, str) else "from_function, from_sb3 or from_torch"
        hint = " Pass an instance." if isinstance(agent, type) else f" omaha_agents.{maker} makes one."
        raise ValueError(f"An agent is an object with an act(view, rng) method, not {brief(agent)}.{hint}")
    return agent  # type: ignore[return-value]


def has_memory(agent: Agent) -> bool:
    """Whether it has a `hand_over` method, and so needs a copy for each seat."""
    return callable(getattr(agent, "hand_over", None))


def check_copyable(agent: object) -> Agent:
    """An agent that can take any number of seats, or a `ValueError`."""
    player = check_agent(agent)
    try:
        if has_memory(player):
            copy.deepcopy(player)
    except Exception as error:
        name = type(player).__name__
        raise ValueError(
            f"{name} has memory, so each seat needs a copy of it, but it cannot be copied: {error}"
        ) from error
    return player


def gives_probabilities(agent: Agent) -> bool:
    """Whether it has `probabilities`. Not if it inherits them and overrides `act`, so plays otherwise."""
    for owner in (agent, *type(agent).__mro__):
        names = getattr(owner, "__dict__", {})
        if "probabilities" in names or "act" in names:
            return callable(getattr(agent, "probabilities", None)) and "probabilities" in names
    return False


def checked_probabilities(agent: Any, view: View) -> tuple[np.ndarray, np.ndarray]:
    """`agent.probabilities(view)`, with each row adding up to exactly one; or `IllegalMove` if they are none."""
    rows, answer = len(view), agent.probabilities(view)
    try:
        moves, probs = own_integers(answer[0], "Its moves"), np.array(answer[1], np.float64, order="C")
    except (ValueError, TypeError, LookupError) as error:
        raise IllegalMove(f"probabilities(view) must return (moves, probs). {error}") from None
    if moves.ndim != 2 or len(moves) != rows or probs.shape != moves.shape:
        raise IllegalMove(
            f"probabilities(view) must return two arrays of ({rows}, k), not {moves.shape}, {probs.shape}."
        )
    totals = np.einsum("rk->r", probs)[:, None]  # several times faster than sum along a short axis
    if not ((probs >= 0).all() and (np.abs(totals - 1) < 1e-3).all()):
        raise IllegalMove("Each row of probabilities must be numbers from 0 up that add up to 1.")
    return moves, probs / totals


def sample_moves(moves: np.ndarray, probs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw one move a row. A move of probability zero is never drawn."""
    bounds = probs.cumsum(1, dtype=np.float64)
    picks = (bounds <= rng.random((len(bounds), 1)) * bounds[:, -1:]).sum(1)
    return moves[np.arange(len(moves)), picks]


def distinct_moves(moves: np.ndarray, probs: np.ndarray) -> list[dict[int, float]]:
    """For each row of what `probabilities` returned, each move once with all of its probability.

    >>> distinct_moves(np.array([[-1, -1, 30, 30]]), np.array([[0, 0.25, 0.75, 0]]))
    [{-1: 0.25, 30: 0.75}]
    """
    rows: list[dict[int, float]] = [{} for _ in moves]
    for row, listed, chances in zip(rows, np.asarray(moves).tolist(), np.asarray(probs).tolist(), strict=True):
        for move, chance in zip(listed, chances, strict=True):
            row[move] = row.get(move, 0.0) + chance
    return rows


class RandomAgent:
    """Picks evenly among the legal actions of the default bet sizes."""

    _actions: Actions | None = None

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        if self._actions is None or self._actions.rules is not view.rules:
            self._actions = Actions(view.rules)
        mask, moves = self._actions.mask_and_moves(view)
        mask[:, 1] = True  # so that a finished table, where nothing is legal, has an answer too
        return moves, mask / mask.sum(1, keepdims=True)

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        return sample_moves(*self.probabilities(view), rng)

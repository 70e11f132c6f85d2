"""Any agent, as one that can be asked about any cards."""

import contextlib
import copy
from collections.abc import Iterator

import numpy as np

from omaha_env import CALL, FOLD, Agent, View, sample_moves
from omaha_env.game import checked_probabilities, gives_probabilities, has_memory
from omaha_env.plumbing import own_integers


class Policy:
    """An agent that gives no probabilities is asked for a move `draws` times. One with memory has played no hand."""

    def __init__(self, agent: Agent, rng: np.random.Generator, draws: int = 1) -> None:
        self.agent, self._rng, self._draws = copy.deepcopy(agent) if has_memory(agent) else agent, rng, draws

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Histories allow a fold where a check is free, which few agents ever met, so it is left out."""
        views = [view[row] for row in range(len(view))] if has_memory(self.agent) else [view]
        parts = [answer(self.agent, own, self._rng, self._draws) for own in views]
        width = max(moves.shape[1] for moves, _ in parts)
        moves, probs = parts[0] if len(parts) == 1 else _stacked(parts, width)
        if view.rules.free_fold:
            free = (moves == FOLD) & (view.to_call == 0)[:, None]
            moves, probs = np.where(free, CALL, moves), np.where(free, 1e-9 * probs, probs)
            probs /= probs.sum(1, keepdims=True)
        return moves, probs

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        return sample_moves(*self.probabilities(view), rng)


def answer(agent: Agent, view: View, rng: np.random.Generator, draws: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Its probabilities, or else so many of its moves, as equally likely."""
    if gives_probabilities(agent):
        return checked_probabilities(agent, view)
    answers = (agent.act(view[:], rng) for _ in range(draws))
    moves = np.column_stack([own_integers(own, "The moves from act(view, rng)", (len(view),)) for own in answers])
    return moves, np.full(moves.shape, 1 / draws)


def _stacked(parts: list[tuple[np.ndarray, np.ndarray]], width: int) -> tuple[np.ndarray, np.ndarray]:
    moves, probs = np.full((len(parts), width), CALL), np.zeros((len(parts), width))
    for row, (own, chances) in enumerate(parts):
        moves[row, : own.shape[1]], probs[row, : own.shape[1]] = own, chances
    return moves, probs


def caveats(label: str, agent: Agent) -> list[str]:
    notes = [f"{label} gives no probabilities, so they are estimated from its moves."] * (
        not gives_probabilities(agent)
    )
    return notes + [f"{label} has memory, and is asked as it is before its first hand."] * has_memory(agent)


@contextlib.contextmanager
def blaming(label: str) -> Iterator[None]:
    try:
        yield
    except OSError:
        raise
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
        raise ValueError(f"The agent {label} failed: {cause}") from error

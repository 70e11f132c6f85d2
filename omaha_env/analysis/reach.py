"""How an agent would have played with other cards."""

from typing import Any

import numpy as np

from omaha_env.analysis.holes import card_sets
from omaha_env.batch.tables import Tables
from omaha_env.game.agent import Agent, check_agent, checked_probabilities, gives_probabilities, has_memory
from omaha_env.game.view import View, checked
from omaha_env.plumbing import integers

_ROWS_AT_ONCE = 2048  # so that a network's activations fit a processor's cache


def probabilities_with(agent: Agent, view: View, rows: Any, holes: Any) -> tuple[np.ndarray, np.ndarray]:
    """The agent's `probabilities` in `view[rows]`, if the seat held `holes`, of the shape (len(rows), 4)."""
    rows = integers(rows, "rows")
    holes, parts = integers(holes, "holes", (len(rows), 4)), []
    for start in range(0, max(len(rows), 1), _ROWS_AT_ONCE):
        part = view[rows[start : start + _ROWS_AT_ONCE]]
        part.hole[:] = holes[start : start + _ROWS_AT_ONCE]
        checked(part)
        parts.append(checked_probabilities(agent, part))
    if len(parts) == 1:
        return parts[0]
    width = max(moves.shape[1] for moves, _ in parts)
    moves, probs = np.empty((len(rows), width), np.int64), np.zeros((len(rows), width))
    for start, (some, chances) in zip(range(0, len(rows), _ROWS_AT_ONCE), parts, strict=True):
        block = slice(start, start + len(some))
        moves[block] = some[:, :1]
        moves[block, : some.shape[1]], probs[block, : some.shape[1]] = some, chances
    return moves, probs


def likelihoods(moves: np.ndarray, probs: np.ndarray, move: int) -> np.ndarray:
    """From an agent's probabilities for many hands at one spot, how likely each hand is to make a move.

    A raise of a size that no hand makes counts as the sizes on either side of it, each by its nearness.
    """
    exactly = np.einsum("rk,rk->r", probs, moves == move)
    if move < 0 or exactly.any() or not len(sizes := np.unique(moves[(moves > 0) & (probs > 0)])):
        return exactly
    below, above = sizes.take(sizes.searchsorted(move) + np.array([-1, 0]), mode="clip")
    upper = (move - below) / (above - below) if above > below else 1.0
    return np.einsum("rk,rk->r", probs, upper * (moves == above) + (1 - upper) * (moves == below))


def earlier_decisions(view: View) -> View:
    """For a view of one row: the table before each move of its history, and then as it is. Hole cards mean nothing."""
    if len(checked(view)[0]) != 1:
        raise ValueError(f"Give one decision, such as view[0], and not {len(view)}.")
    tables, views = Tables.from_view(view, seed=0, encoding=None, copy=False, from_start=True), []
    for move in view.history[0, view.history[0, :, 1] >= 0, 2]:
        views.append(tables.view())
        tables.play(move[None])
    return View.concatenate([*views, tables.view()])


def reach_probabilities(agent: Agent, view: View, seats: Any, holes: Any) -> np.ndarray:
    """(rows, k): how likely the agent is to have made the moves of each row's one of `seats`, with each of `holes`.

    `holes` has the shape (rows, k, 4). One with a card of the board gets 0; the viewer's own cards play no part.
    """
    if not gives_probabilities(check_agent(agent)) or has_memory(agent):
        raise ValueError(
            f"{type(agent).__name__} has no probabilities(view), or has memory, so its range cannot be worked out."
        )
    seats, holes = integers(seats, "seats", (len(checked(view)[0]),)), integers(holes, "holes")
    if holes.ndim != 3 or holes.shape[::2] != (len(view), 4):
        raise ValueError(f"holes must have the shape ({len(view)}, k, 4), not {holes.shape}.")
    reach = (card_sets(holes) & card_sets(view.board)[:, None] == 0).astype(float)
    tables = Tables.from_view(view, seed=0, encoding=None, copy=False, from_start=True)  # its hidden cards play no part
    for _, actors, moves, _ in view.history.transpose(1, 2, 0):
        rows, theirs = np.flatnonzero(actors >= 0), np.flatnonzero(actors == seats)
        row, hand = np.nonzero(reach[theirs])
        if len(row):
            options, probs = probabilities_with(agent, tables.view(theirs), row, holes[theirs[row], hand])
            reach[theirs[row], hand] *= np.einsum("rk,rk->r", probs, options == moves[theirs[row], None])
        tables.play(moves[rows], rows)
    return reach

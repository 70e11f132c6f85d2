"""Agents from plain functions of one decision."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from omaha_env import IllegalMove, Rules, View
from omaha_env.game import Move
from omaha_env.plumbing import brief


@dataclass(frozen=True)
class Decision:
    """One row of a `View`, in plain Python values. The board holds only the cards dealt."""

    rules: Rules
    rng: np.random.Generator
    board: list[int]
    history: list[Move]
    table: int
    hand_number: int
    betting: str
    blinds: list[int]
    ante: int
    hole: list[int]
    street: int
    seat: int
    button: int
    pot: int
    to_call: int
    can_fold: bool
    can_raise: bool
    min_raise: int
    max_raise: int
    dealt_in: list[bool]
    folded: list[bool]
    stacks: list[int]
    bets: list[int]


_AS_IN_THE_VIEW = [field.name for field in fields(Decision)][4:]


class FunctionAgent:
    def __init__(self, decide: Callable[[Decision], int]) -> None:
        self.decide = decide

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        moves = []
        columns = [getattr(view, name).tolist() for name in ("board", "history", *_AS_IN_THE_VIEW)]
        for board, history, *rest in zip(*columns, strict=True):
            dealt, played = [card for card in board if card >= 0], [Move(*move) for move in history if move[0] >= 0]
            move = self.decide(Decision(view.rules, rng, dealt, played, *rest))
            if isinstance(move, bool) or not isinstance(move, int | np.integer):
                raise IllegalMove(f"A move is FOLD, CALL or a whole number of chips, not {brief(move)}.")
            moves.append(move)
        return np.array(moves, np.int64)


def from_function(decide: Callable[[Decision], int]) -> FunctionAgent:
    """An agent from a function that takes one `Decision` and returns a move."""
    if not callable(decide):
        raise ValueError(f"from_function takes a function of one decision, not {brief(decide)}.")
    return FunctionAgent(decide)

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

    def __getattr__(self, name: str) -> list[Move]:
        """A long `history` is listed only if it is read. Else a hand of many raises would take quadratic time."""
        if name != "history" or "_moves" not in vars(self):
            raise AttributeError(f"'Decision' object has no attribute {name!r}", name=name, obj=self)
        vars(self)[name] = _listed(vars(self).pop("_moves"))
        return self.history


def _listed(moves: np.ndarray) -> list[Move]:
    return [Move(*move) for move in moves.tolist() if move[0] >= 0]


_AS_IN_THE_VIEW = [field.name for field in fields(Decision)][4:]
_LONG_HISTORY = 32


class FunctionAgent:
    def __init__(self, decide: Callable[[Decision], int]) -> None:
        self.decide = decide

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        moves = []
        columns = [getattr(view, name).tolist() for name in ("board", *_AS_IN_THE_VIEW)]
        for history, board, *rest in zip(view.history, *columns, strict=True):
            is_long = len(history) > _LONG_HISTORY and history[_LONG_HISTORY, 0] >= 0
            played = [] if is_long else _listed(history[:_LONG_HISTORY])
            decision = Decision(view.rules, rng, [card for card in board if card >= 0], played, *rest)
            if is_long:
                del vars(decision)["history"]
                vars(decision)["_moves"] = history
            move = self.decide(decision)
            if isinstance(move, bool) or not isinstance(move, int | np.integer):
                raise IllegalMove(f"A move is FOLD, CALL or a whole number of chips, not {brief(move)}.")
            moves.append(move)
        return np.array(moves, np.int64)


def from_function(decide: Callable[[Decision], int]) -> FunctionAgent:
    """An agent from a function that takes one `Decision` and returns a move."""
    if not callable(decide):
        raise ValueError(f"from_function takes a function of one decision, not {brief(decide)}.")
    return FunctionAgent(decide)

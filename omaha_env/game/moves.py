"""Moves in chips: `FOLD`, `CALL`, or a total to raise to."""

from typing import NamedTuple

import numpy as np

from omaha_env.engine.state import CALL, FOLD, NOBODY
from omaha_env.plumbing import brief, whole

_ANY_MOVE = 2**62


class IllegalMove(ValueError):
    """A move or action that the rules do not allow now. Nothing has changed."""

    table: int | None = None
    """Of many tables, the one at which it was tried."""


class Legal(NamedTuple):
    """What the seat to act may do."""

    fold: bool
    call: int  # its cost; 0 is a check
    min_raise: int | None  # totals for this round
    max_raise: int | None

    def __str__(self) -> str:
        choices = ["fold"] * self.fold + [f"call {self.call}" if self.call else "check"]
        if self.min_raise is not None:
            span = "" if self.min_raise == self.max_raise else f" up to {self.max_raise}"
            choices.append(f"raise to {self.min_raise}{span}")
        return ", ".join(choices)


class Move(NamedTuple):
    """One entry of a hand's history."""

    street: int  # 0 before the flop, to 3 on the river
    seat: int
    move: int
    amount: int  # the chips that the move paid


def legal_at(table: np.void) -> Legal:
    raises = (int(table["min_raise"]), int(table["max_raise"])) if table["can_raise"] else (None, None)
    return Legal(bool(table["can_fold"]), int(table["to_call"]), *raises)


def whole_move(move: object, table: np.void) -> int:
    """A move that fits the engine's integers, legal or not. An agent's answer to one decision will do."""
    if isinstance(move, np.ndarray) and move.shape == (1,):
        move = move[0]
    try:
        return whole(move, "A move", -_ANY_MOVE, _ANY_MOVE)
    except ValueError:
        choices = "" if table["seat"] == NOBODY else f" Seat {table['seat']} may: {legal_at(table)}."
        raise IllegalMove(f"A move is FOLD, CALL or a whole number of chips, not {brief(move)}.{choices}") from None


def refusal(table: np.void, move: int, where: str = "") -> IllegalMove:
    error = _why_illegal(table, move, where)
    error.table = int(table["number"])
    return error


def _why_illegal(table: np.void, move: int, where: str = "") -> IllegalMove:
    """Why a move is illegal at a `Table` record."""
    if table["seat"] == NOBODY:
        return IllegalMove(f"The hand{where} is over, so there is no move to make.")
    wanted = "fold when a check is free" if move == FOLD else f"raise to {move}"
    message = f"Seat {table['seat']}{where} cannot {wanted}. It may: {legal_at(table)}."
    if move < 2 and move != FOLD:
        message += f" A move is FOLD ({FOLD}), CALL ({CALL}) or a total in chips, not an action number."
    return IllegalMove(message)

"""Numbered actions, for networks."""

import functools
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from omaha_env.engine.rules import actions as kernels
from omaha_env.engine.state import EXACT, FOLD, MAX_SIZES, ONE_RAISE, SIZED, Menu, records
from omaha_env.game.moves import IllegalMove, legal_at
from omaha_env.game.rules import Rules, check_rules
from omaha_env.game.view import View, checked
from omaha_env.plumbing import brief, one_of, own_integers

BetSizes = Iterable[float] | str
DEFAULT_BET_SIZES = (0.5, 1.0)
MAX_EXACT_STACK = 100_000
_LARGEST_SIZE = 100


def check_bet_sizes(bet_sizes: Any) -> tuple[float, ...] | str:
    """The word "exact" or a tuple of fractions of the pot, or else a `ValueError`."""
    if isinstance(bet_sizes, str) and bet_sizes.strip().lower() == "exact":
        return "exact"
    listed: list[Any] = list(bet_sizes) if isinstance(bet_sizes, list | tuple | np.ndarray) else [None]
    sound = all(isinstance(size, Real) and size is not True and 0 < float(size) <= _LARGEST_SIZE for size in listed)
    if not sound or len(listed) > MAX_SIZES:
        raise ValueError(
            f"bet_sizes must be 'exact' or a list of at most {MAX_SIZES} fractions of the pot, each above 0 and at "
            f"most {_LARGEST_SIZE}, such as (0.5, 1.0), not {brief(bet_sizes)}."
        )
    return tuple(float(size) for size in listed)


def is_nearest(illegal: str) -> bool:
    return one_of(illegal, ("raise", "nearest"), "illegal") == "nearest"


class Actions:
    """Action 0 folds, 1 checks or calls, 2 is the smallest raise, then come the `bet_sizes`, and last the largest.

    Limit has only the first three. With `bet_sizes="exact"`, action `k` from 2 on raises to `k - 1` chips.

    >>> Actions(Rules(), (0.5, 1.0)).names
    ['fold', 'call', 'min raise', '0.5 pot', '1 pot', 'max raise']
    """

    def __init__(self, rules: Rules, bet_sizes: BetSizes = DEFAULT_BET_SIZES) -> None:
        self.rules, self.bet_sizes = check_rules(rules), check_bet_sizes(bet_sizes)
        self._menus = records(Menu)
        menu = self._menus[0]
        if rules.betting == "limit":
            menu["kind"], menu["actions"] = ONE_RAISE, 3
        elif self.bet_sizes != "exact":
            menu["kind"], menu["actions"] = SIZED, len(self.bet_sizes) + 4
            menu["sizes"][: len(self.bet_sizes)] = self.bet_sizes
        elif rules.session is not None:
            raise ValueError("bet_sizes='exact' is for one-hand episodes: in a session, stacks outgrow the actions.")
        elif rules.starting_stack > MAX_EXACT_STACK:
            raise ValueError(f"bet_sizes='exact' has an action for each chip, so stack is at most {MAX_EXACT_STACK:,}.")
        else:
            menu["kind"], menu["actions"] = EXACT, rules.starting_stack + 2
        self._count = int(menu["actions"])

    def __len__(self) -> int:
        return self._count

    @functools.cached_property
    def names(self) -> list[str]:
        """Each action in words."""
        kind = self._menus["kind"][0]
        if kind == EXACT:
            return ["fold", "call", *(f"raise to {total}" for total in range(1, len(self) - 1))]
        raises = ["raise"] if kind == ONE_RAISE else ["min raise", *(f"{s:g} pot" for s in self.bet_sizes), "max raise"]
        return ["fold", "call", *raises]

    def mask(self, view: View) -> np.ndarray:
        """(rows, actions): which are legal. Each legal action is a different move."""
        return self._list(view, 0)[0]

    def moves(self, view: View) -> np.ndarray:
        """(rows, actions): the move of each action, or the nearest legal one where it is masked."""
        return self.mask_and_moves(view)[1]

    def mask_and_moves(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Both, in the time of one."""
        return self._list(view, len(self))

    def _list(self, view: View, columns: int) -> tuple[np.ndarray, np.ndarray]:
        tables = checked(view)[0]
        mask, moves = np.empty((len(tables), len(self)), np.bool_), np.empty((len(tables), columns), np.int64)
        kernels.list_moves(tables, self._menus, mask, moves)
        return mask, moves

    def to_moves(self, view: View, numbers: Any, illegal: str = "raise") -> np.ndarray:
        """Moves in chips for one action a row. A masked one raises, or with `illegal="nearest"` is made legal."""
        return self._choose(view, numbers, is_nearest(illegal))[0]

    def from_moves(self, view: View, moves: Any) -> np.ndarray:
        """The nearest legal action to one move a row: for a raise, the nearest in chips, or the smaller of two.

        A free fold that the rules forbid, and a raise where there is none, become a call.
        """
        tables = checked(view)[0]
        moves, numbers = own_integers(moves, "moves", tables.shape), np.empty(len(tables), np.int64)
        for row in np.flatnonzero((moves < FOLD) | (moves == 0))[:1]:
            raise ValueError(f"Row {row} of moves is {moves[row]}, but a move is FOLD, CALL or a total to raise to.")
        kernels.choose_actions(tables, self._menus, moves, numbers)
        return numbers

    def _choose(self, view: View, numbers: Any, nearest: bool) -> tuple[np.ndarray, np.ndarray]:
        """The moves, and which of the actions were legal."""
        tables = checked(view)[0]
        numbers = own_integers(numbers, "actions", tables.shape)
        sound = (numbers >= 0) & (numbers < len(self))
        allowed, moves = np.empty(len(tables), np.bool_), np.empty(len(tables), np.int64)
        kernels.choose_moves(tables, self._menus, numbers * sound, allowed, moves)
        refused = np.flatnonzero(~sound if nearest else ~(sound & allowed))
        if refused.size:
            raise self._refusal(view[refused[0]], numbers[refused[0]])
        return moves, allowed

    def _refusal(self, view: View, action: object) -> IllegalMove:
        """Why an action is refused in a view of one row."""
        legal = np.flatnonzero(self.mask(view)[0])
        shown = [f"{number} ({self.names[number]})" for number in legal]
        choices = ", ".join(shown if len(shown) <= 12 else [*shown[:3], "...", shown[-1]])
        if isinstance(action, int | np.integer) and 0 <= action < len(self):
            problem = f"Action {action} ({self.names[action]}) is masked"
        else:
            problem = f"Actions are whole numbers from 0 to {len(self) - 1}, so {brief(action)} is not one"
        error = IllegalMove(
            f"{problem} for seat {view.seat[0]} at table {view.table[0]}. The legal actions are {choices}; "
            f"in chips it may: {legal_at(view._tables[0])}."
        )
        error.table = int(view.table[0])
        return error

    def __reduce__(self) -> tuple[Any, ...]:
        return Actions, (self.rules, self.bet_sizes)

"""What agents are shown."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from omaha_env.engine.state import CALL, SEAT, STREET, Table, dtype_of, from_bytes
from omaha_env.engine.tables import revising, view_checks
from omaha_env.game.rules import BETTING, Rules, game_of
from omaha_env.plumbing import integers, suggest

_STRUCTURES = np.array(BETTING[:3])
_APART_FROM_BETTING = {"table", "hand_number", "hole", "board"}
_FAULTS = {
    view_checks.BAD_CARDS: "its cards must be different numbers from 0 to 51, and its board must fit its street",
    view_checks.BAD_SEAT: "its seat and button must be seats of the table",
    view_checks.BAD_ROUND: "its street must be from 0 to 3",
    view_checks.BAD_CHIPS: "its amounts of chips must be neither negative nor enormous, and its big blind not zero",
    view_checks.BAD_HISTORY: "its history must hold streets from 0 to 3, seats of the table, and no negative amounts",
    view_checks.OTHER_GAME: "its seats, cards and street must fit the seats, deck, board and first_street of its rules",
}


class _Column:
    """A field of the engine's `Table` record, as an array with a row for each decision."""

    def __init__(self, doc: str, by_seat: bool = False, field: str | None = None) -> None:
        self.__doc__, self.by_seat, self.field = doc, by_seat, field

    def __set_name__(self, owner: type, name: str) -> None:
        self.field = self.field or name

    def __get__(self, view: "View | None", owner: type) -> np.ndarray:
        if view is None:
            return self  # type: ignore[return-value]
        column = view._tables[self.field]
        column = column.view(np.bool_) if column.dtype == np.uint8 else column
        return column[:, : view.rules.seats] if self.by_seat else column

    def __set__(self, view: "View", value: object) -> None:
        raise AttributeError("A View's fields cannot be assigned; view.replace(...) makes a changed copy.")


class View:
    """A batch of decisions, one a row. It is a copy, and holds only what the seat to act may know.

    Seat numbers are absolute and amounts are in chips. `view[rows]` is a smaller batch.
    """

    table = _Column("The table's number.", field="number")
    hand_number = _Column("How many hands the table dealt before this one.")
    blinds = _Column("(rows, 2): the small and big blind in force.")
    ante = _Column("The ante in force.")
    hole = _Column("(rows, 4): the seat's cards; -1 where a recorded hand does not show them.")
    board = _Column("(rows, 5): -1 where undealt.")
    street = _Column("0 before the flop, to 3 on the river.")
    seat = _Column("The seat to act; -1 at a finished table, where no action is legal.")
    button = _Column("The seat with the button.")
    pot = _Column("All chips put in, this round's bets included.")
    to_call = _Column("The cost of a call; 0 is a check.")
    can_fold = _Column("Whether FOLD is legal.")
    can_raise = _Column("Whether any raise is legal.")
    min_raise = _Column("The smallest total to raise to, or CALL where there is no raise.")
    max_raise = _Column("The largest total to raise to, or CALL where there is no raise.")
    dealt_in = _Column("(rows, seats): false for seats that are out of a freezeout.", by_seat=True)
    folded = _Column("(rows, seats).", by_seat=True)
    stacks = _Column("(rows, seats): chips behind.", by_seat=True)
    bets = _Column("(rows, seats): chips put in during this round.", by_seat=True)

    __slots__ = ("_history", "_posted", "_rules", "_tables")

    def __init__(self, rules: Rules, tables: np.ndarray, history: np.ndarray, posted: np.ndarray | None = None) -> None:
        """Views come from `Hand.view`, `Tables.view` and the environments."""
        self._rules, self._tables, self._history, self._posted = rules, tables, history, posted

    @property
    def rules(self) -> Rules:
        """The game."""
        return self._rules

    @property
    def betting(self) -> np.ndarray:
        """The structure in force: "limit", "pot-limit" or "no-limit"."""
        return _STRUCTURES[self._tables["betting"]]

    @property
    def history(self) -> np.ndarray:
        """(rows, moves, 4): the street, seat, move and chips paid of each move so far, padded with (-1, -1, 0, 0)."""
        return self._history[:]

    def __len__(self) -> int:
        return len(self._tables)

    def __getitem__(self, rows: Any) -> "View":
        numbers = np.atleast_1d(np.arange(len(self))[rows])
        tables = self._tables.take(numbers)
        history = self._history[:, : tables["moves"].max(initial=0)].take(numbers, axis=0)
        return View(self._rules, tables, history, None if self._posted is None else self._posted[numbers])

    def _part(self, rows: slice) -> "View":
        """Neighbouring rows, not copied, for a holder that has no other use for them."""
        return View(self._rules, self._tables[rows], self._history[rows])

    def replace(self, **fields: Any) -> "View":
        """A copy with other values in some fields, to ask what an agent would do with, say, other `hole` cards.

        Unless they are given too, `pot` follows the `bets`, and the legal moves follow the chips. `history` stays.
        """
        copy = self[:]
        changed = copy._assign(fields)
        tables, history = checked(copy)
        if changed.any():
            given = "pot" in fields, "to_call" in fields
            revising.revise(tables, checked(self)[0], history, np.flatnonzero(changed), *given)
            copy._assign(fields)
            for name in {"min_raise", "max_raise"} - set(fields):
                getattr(copy, name)[~copy.can_raise] = CALL
        return copy

    def _assign(self, fields: dict[str, Any]) -> np.ndarray:
        """Returns the rows in which something changed that bears on the betting."""
        names = [name for name, column in vars(View).items() if isinstance(column, _Column)]
        changed = np.zeros(len(self), bool)
        for name, values in fields.items():
            if name not in names:
                raise ValueError(f"A View has no field {name!r} to replace. {suggest(name, names)}")
            column = getattr(self, name)
            before = None if name in _APART_FROM_BETTING else column.copy()
            values = np.asarray(values) if column.dtype == np.bool_ else integers(values, name)
            try:
                column[...] = values
            except ValueError as error:
                raise ValueError(f"{name} has the shape {column.shape}, which {values.shape} does not fit.") from error
            if before is not None:
                changed |= (column != before).any(tuple(range(1, column.ndim)))
        return changed

    @staticmethod
    def concatenate(views: Iterable["View"]) -> "View":
        """One batch of the decisions of several, at tables of the same size. It has the `rules` of the first."""
        views = list(views)
        if len({view.rules.seats for view in views}) != 1:
            raise ValueError("concatenate needs at least one View, and all of them with the same number of seats.")
        tables = from_bytes(Table, b"".join(view._tables.tobytes() for view in views))
        history = np.zeros((len(tables), max(view._history.shape[1] for view in views), 4), np.int64)
        history[..., [STREET, SEAT]] = -1
        start = 0
        for view in views:
            history[start : start + len(view), : view._history.shape[1]] = view._history
            start += len(view)
        if all(view._posted is None for view in views):
            return View(views[0].rules, tables, history)
        posted = [np.full(len(view), None) if view._posted is None else view._posted for view in views]
        return View(views[0].rules, tables, history, np.concatenate(posted))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._rules, self._tables.tobytes(), self._history, self._posted)

    def __repr__(self) -> str:
        return f"<View of {len(self)} decisions>"


def _restore(rules: Rules, tables: bytes, history: np.ndarray, posted: np.ndarray | None = None) -> View:
    return View(rules, from_bytes(Table, tables), history.copy(), posted)


def checked(view: View) -> tuple[np.ndarray, np.ndarray]:
    """A view's records and history, once they are known to be safe for compiled code."""
    if not isinstance(view, View):
        raise ValueError(f"Expected a View, as from hand.view() or tables.view(), not a {type(view).__name__}.")
    tables, history = view._tables, view._history
    if tables.dtype != dtype_of(Table) or history.dtype != np.int64 or history.shape[::2] != (len(tables), 4):
        raise ValueError("This View was not made by the engine: get one from hand.view() or tables.view().")
    row, fault = view_checks.first_fault(tables, history, game_of(view.rules))
    if row >= 0:
        raise ValueError(f"Row {row} of the View was changed into something impossible: {_FAULTS[fault]}.")
    return tables, history

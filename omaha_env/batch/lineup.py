"""Which agent sits where."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from omaha_env.game.agent import Agent, has_memory
from omaha_env.game.hand import Hand
from omaha_env.game.results import HandResult

EMPTY = -1  # a seat that none of the agents plays


class Lineup:
    """Agents at many tables. One without memory plays all its seats at once; one with it is copied for each."""

    seated: np.ndarray
    """(tables, seats): yours to fill with indices into `agents`, or -1 for a seat that none of them plays."""

    def __init__(self, agents: Sequence[Agent], tables: int, seats: int) -> None:
        self.agents, self.seated = list(agents), np.full((tables, seats), EMPTY)
        self._remembers = np.array([*map(has_memory, agents), False])  # the last entry answers for EMPTY
        self._copies: dict[tuple[int, int, int], Any] = {}

    def forget(self) -> None:
        """Drop the copies, with all that they remember."""
        self._copies.clear()

    def _player(self, row: int, seat: int) -> Any:
        """The copy of an agent with memory that plays one seat."""
        key = (int(row), int(seat), int(self.seated[row, seat]))
        if key not in self._copies:
            self._copies[key] = copy.deepcopy(self.agents[key[2]])
        return self._copies[key]

    def to_act(self, rows: np.ndarray, seats: np.ndarray) -> Iterator[tuple[int, Agent, np.ndarray]]:
        """Given the seat to act at each of `rows`: each agent's index, the object to ask, and the rows that wait.

        Finished tables, and seats that none of the agents plays, are passed over.
        """
        rows, seats = np.asarray(rows), np.asarray(seats)
        asked = (seats >= 0) & (self.seated[rows, seats] != EMPTY)
        rows, seats = rows[asked], seats[asked]
        indices = self.seated[rows, seats]
        order, stop = indices.argsort(kind="stable"), 0
        rows = rows[order]
        for index, count in enumerate(np.bincount(indices).tolist()):
            waiting = slice(stop, stop := stop + count)
            if count and self._remembers[index]:
                for row, seat in zip(rows[waiting], seats[order[waiting]], strict=True):
                    yield index, self._player(row, seat), np.array([row])
            elif count:
                yield index, self.agents[index], rows[waiting]

    def to_tell(self, rows: np.ndarray) -> Iterator[tuple[int, int]]:
        """The table and seat of each agent with memory at `rows`."""
        if self._remembers.any():
            for index, seat in np.argwhere(self._remembers[self.seated[rows]]).tolist():
                yield int(rows[index]), seat

    def tell(self, row: int, seat: int, hand: Hand) -> None:
        """Tell the agent with memory at a seat of a finished hand, if it was dealt in."""
        if hand.dealt_in[seat]:
            self._player(row, seat).hand_over(HandResult.of(hand, seat))

"""Which agent sits where."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from omaha_env.agent import Agent, check_agent
from omaha_env.dealer import Dealer
from omaha_env.hand import hand_at
from omaha_env.results import result_for

EMPTY = -1  # a seat that none of the agents plays


def has_memory(agent: Agent) -> bool:
    return callable(getattr(agent, "hand_over", None))


def check_copyable(agent: object) -> Agent:
    """An agent that can take any number of seats."""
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


class Lineup:
    """Agents at a dealer's seats. One without memory plays all its seats at once; one with it is copied for each."""

    def __init__(self, dealer: Dealer, agents: Sequence[Agent]) -> None:
        self.dealer, self.agents = dealer, list(agents)
        self.seated = np.full((len(dealer.rows), dealer.rules.seats), EMPTY)  # indices into `agents`
        self.remembers = np.array([*map(has_memory, agents), False])  # the last entry answers for EMPTY
        self._copies: dict[tuple[int, int, int], Any] = {}

    def forget(self) -> None:
        self._copies.clear()

    def player(self, row: int, seat: int) -> Any:
        """The copy of an agent with memory that plays one seat."""
        key = (int(row), int(seat), int(self.seated[row, seat]))
        if key not in self._copies:
            self._copies[key] = copy.deepcopy(self.agents[key[2]])
        return self._copies[key]

    def to_act(self, rows: np.ndarray) -> Iterator[tuple[int, Agent, np.ndarray]]:
        """For tables with a seat to act: each agent's index, the object to ask, and the rows that wait for it."""
        seats = self.dealer.seat[rows]
        indices = self.seated[rows, seats]
        order, stop = indices.argsort(kind="stable"), 0
        rows = rows[order]
        for index, count in enumerate(np.bincount(indices).tolist()):
            waiting = slice(stop, stop := stop + count)
            if count and self.remembers[index]:
                for row, seat in zip(rows[waiting], seats[order[waiting]], strict=True):
                    yield index, self.player(row, seat), np.array([row])
            elif count:
                yield index, self.agents[index], rows[waiting]

    def to_tell(self, rows: np.ndarray) -> Iterator[tuple[int, int]]:
        """The table and seat of each agent with memory that was dealt into the finished hands at `rows`."""
        if self.remembers.any():
            dealt_in = self.dealer.tables["dealt_in"][rows, : self.dealer.rules.seats] != 0
            for index, seat in np.argwhere(self.remembers[self.seated[rows]] & dealt_in).tolist():
                yield int(rows[index]), seat

    def tell(self, row: int, seat: int) -> None:
        self.player(row, seat).hand_over(result_for(hand_at(self.dealer, row), seat))

"""An agent as a referee meets it, in the process that runs its code."""

import copy
import time
import traceback
from typing import Any, NamedTuple

import numpy as np

from omaha_env import HandResult, IllegalMove, Rules, View
from omaha_env.game import check_copyable, checked_probabilities, gives_probabilities, has_memory
from omaha_env.plumbing import own_integers

Seat = tuple[int, int]  # a table, and a seat at it


class AgentError(Exception):
    """An agent's failure, in words. `row` is the decision of the view that caused it, if that is known."""

    def __init__(self, text: str, row: int | None = None) -> None:
        super().__init__(text, row)
        self.text, self.row = text, row

    def __str__(self) -> str:
        return self.text


def in_words(error: BaseException) -> str:
    if isinstance(error, AgentError):
        return error.text
    text = traceback.format_exception_only(error)[-1].strip().removeprefix(f"{type(error).__module__}.")
    frames = [] if isinstance(error, IllegalMove) else traceback.extract_tb(error.__traceback__)
    return text[:1000] + "".join(f" ({frame.filename}, line {frame.lineno})" for frame in frames[-1:])


class Answer(NamedTuple):
    moves: np.ndarray  # (rows, options), or (rows,) without probabilities
    probs: np.ndarray | None
    drew: bool  # it drew random numbers, so a row's move may depend on the other rows
    seconds: float


class Player:
    """An agent with memory has a copy for each `Seat`."""

    def __init__(self, agent: Any) -> None:
        self.agent, self.has_memory = agent, has_memory(agent)
        self._gives_probabilities, self._copies = gives_probabilities(agent), dict[Seat, Any]()
        self._rng: np.random.Generator | None = None

    def check_rules(self, rules: Rules) -> None:
        getattr(self.agent, "check_rules", lambda rules: None)(rules)

    def check_copyable(self) -> None:
        check_copyable(self.agent)

    def _at(self, seat: Seat | None) -> Any:
        if seat is not None and seat not in self._copies:
            self._copies[seat] = copy.deepcopy(self.agent)
        return self.agent if seat is None else self._copies[seat]

    def answer(self, view: View, seed: int | None, seat: Seat | None = None) -> Answer:
        """Without a `seed`, the random numbers go on from the last answer's."""
        agent, rows, start = self._at(seat), len(view), time.perf_counter()
        if self._gives_probabilities:
            return Answer(*checked_probabilities(agent, view), False, time.perf_counter() - start)
        self._rng = rng = np.random.default_rng(self._rng if seed is None else seed)
        before = rng.bit_generator.state
        answer = agent.act(view, rng)
        try:
            moves = own_integers(answer, "The moves from act(view, rng)", (rows,))
        except ValueError as error:
            raise IllegalMove(str(error)) from None
        return Answer(moves, None, rng.bit_generator.state != before, time.perf_counter() - start)

    def tell(self, seat: Seat, result: HandResult) -> None:
        self._at(seat).hand_over(result)

    def forget(self) -> None:
        self._copies.clear()

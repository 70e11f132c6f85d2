"""An agent as a referee meets it, in the process that runs its code."""

import copy
import itertools
import time
import traceback
from typing import Any, NamedTuple

import numpy as np

from omaha_env import CALL, HandResult, IllegalMove, Rules, View
from omaha_env.game import check_copyable, checked_probabilities, gives_probabilities, has_memory
from omaha_env.plumbing import own_integers

Seat = tuple[int, int]  # a table, and a seat at it
Calls = dict[int, int]  # the rows of a view at which separate calls begin, and the seed of each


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
    moves: np.ndarray  # (rows, options); an agent that gives no probabilities has one option
    probs: np.ndarray
    drew: bool  # it drew random numbers, so a row's move may depend on the other rows
    seconds: float

    @staticmethod
    def joined(parts: list["Answer"]) -> "Answer":
        if len(parts) == 1:
            return parts[0]
        shape, stop = (sum(len(part.moves) for part in parts), max(part.moves.shape[1] for part in parts)), 0
        moves, probs = np.full(shape, CALL), np.zeros(shape)
        for part in parts:
            place = slice(stop, stop := stop + len(part.moves)), slice(part.moves.shape[1])
            moves[place], probs[place] = part.moves, part.probs
        return Answer(moves, probs, any(part.drew for part in parts), sum(part.seconds for part in parts))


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

    def answer(self, view: View, calls: Calls, seat: Seat | None = None) -> Answer:
        """Rows before the first of the `calls` go on with the random numbers of the last answer."""
        agent, starts = self._at(seat), sorted({0, *calls})
        if len(starts) == 1:
            return self._call(agent, view, calls.get(0))
        parts = itertools.pairwise([*starts, len(view)])
        return Answer.joined([self._call(agent, view[start:stop], calls.get(start)) for start, stop in parts])

    def _call(self, agent: Any, view: View, seed: int | None) -> Answer:
        rows, start = len(view), time.perf_counter()
        if self._gives_probabilities:
            return Answer(*checked_probabilities(agent, view), False, time.perf_counter() - start)
        self._rng = rng = np.random.default_rng(self._rng if seed is None else seed)
        before, start = rng.bit_generator.state, time.perf_counter()
        answer, seconds = agent.act(view, rng), time.perf_counter() - start
        try:
            moves = own_integers(answer, "The moves from act(view, rng)", (rows,))
        except ValueError as error:
            raise IllegalMove(str(error)) from None
        return Answer(moves[:, None], np.ones((rows, 1)), rng.bit_generator.state != before, seconds)

    def tell(self, seat: Seat, result: HandResult) -> None:
        self._at(seat).hand_over(result)

    def forget(self) -> None:
        self._copies.clear()

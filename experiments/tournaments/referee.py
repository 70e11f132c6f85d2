"""Asks agents for their moves, and catches those that break the rules."""

import copy
import traceback
from typing import Any

import numpy as np

from omaha_env import CALL, FOLD, Agent, IllegalMove, Tables, View, format_cards, sample_moves
from omaha_env.game import checked_probabilities, gives_probabilities
from omaha_env.plumbing import own_integers

Options = tuple[np.ndarray, np.ndarray]  # moves and their probabilities


class FoulError(Exception):
    """An agent's failure, with the hand as arguments for `Hand` and the moves that led to it."""

    def __init__(self, agent: int, error: str, hand: dict[str, Any]) -> None:
        super().__init__(agent, error, hand)
        self.agent, self.error, self.hand = agent, error, hand


def foul(agent: int, error: BaseException, tables: Tables, row: int) -> FoulError:
    hand = tables.hand(row)
    described = {
        "seat": hand.actor,
        "betting": hand.betting,
        "blinds": list(hand.blinds),
        "ante": hand.ante,
        "stacks": hand.starting_stacks,
        "button": hand.button,
        "holes": [format_cards(hole) for hole in hand.holes],
        "board": format_cards(hand.board),
        "moves": [{FOLD: "fold", CALL: "call"}.get(entry.move, entry.move) for entry in hand.history],
    }
    text = traceback.format_exception_only(error)[-1].strip().removeprefix(f"{type(error).__module__}.")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    where = (
        f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames and not isinstance(error, IllegalMove) else ""
    )
    return FoulError(agent, text[:1000] + where, described)


class Referee:
    """Moves come from an agent's probabilities where it gives them, so that their luck can be taken out exactly."""

    def __init__(self, tables: Tables, rngs: list[np.random.Generator], dice: np.random.Generator) -> None:
        self.tables, self.rngs, self.dice = tables, rngs, dice
        self._rules = copy.deepcopy(tables.rules)

    def ask(self, index: int, agent: Agent, rows: np.ndarray) -> tuple[np.ndarray, Options | None]:
        """Moves for `rows`, or a `FoulError`."""
        try:
            moves, options = self._ask(index, agent, rows)
        except (Exception, SystemExit) as error:
            row, cause = self._culprit(index, agent, rows, error)
            raise foul(index, cause, self.tables, row) from None
        return moves, options

    def _ask(self, index: int, agent: Any, rows: np.ndarray) -> tuple[np.ndarray, Options | None]:
        view = self.tables.view(rows)
        try:
            return self._answer(index, agent, view)
        finally:
            if self.tables.rules != self._rules:  # frozen is only a courtesy, and the next agent is shown the same
                vars(self.tables.rules).update(vars(copy.deepcopy(self._rules)))

    def _answer(self, index: int, agent: Any, view: View) -> tuple[np.ndarray, Options | None]:
        if gives_probabilities(agent):
            options = checked_probabilities(agent, view)
            return sample_moves(*options, self.dice), options
        answer = agent.act(view, self.rngs[index])
        try:
            return own_integers(answer, "The moves from act(view, rng)", (len(view),)), None
        except ValueError as error:
            raise IllegalMove(str(error)) from None

    def _culprit(self, index: int, agent: Agent, rows: np.ndarray, error: BaseException) -> tuple[int, BaseException]:
        """A hand on which the agent fails by itself, or else the first of the batch."""
        while len(rows) > 1:
            for half in np.array_split(rows, 2):
                try:
                    self._ask(index, agent, half)
                except (Exception, SystemExit) as again:
                    rows, error = half, again
                    break
            else:
                break
        return int(rows[0]), error

"""Asks agents for their moves, and catches those that break the rules."""

import copy
from typing import Any

import numpy as np

from omaha_env import CALL, FOLD, HandResult, IllegalMove, Luck, Tables, format_cards
from omaha_experiments.tournaments.bot_process import BotProcess, OutOfTimeError
from omaha_experiments.tournaments.player import AgentError, Answer, Player, Seat, in_words

Seated = dict[int, Player | BotProcess]  # by their places among the tournament's entrants
MOST_MOVES = 1000  # in a hand; after them a raise is played as a call
_SPLIT_MIX = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


class FoulError(Exception):
    """An agent's failure, with the hand as arguments for `Hand` and the moves that led to it."""

    def __init__(self, agent: int, error: str, hand: dict[str, Any], hung: bool) -> None:
        super().__init__(agent, error, hand, hung)
        self.agent, self.error, self.hand, self.hung = agent, error, hand, hung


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
    return FoulError(agent, in_words(error), described, isinstance(error, OutOfTimeError))


def _random_bits(keys: np.ndarray, counters: np.ndarray) -> np.ndarray:
    """SplitMix64, so that a table's draws do not depend on which others are played beside it."""
    bits = keys + counters.astype(np.uint64) * _SPLIT_MIX[0]
    for shift, factor in zip((30, 27), _SPLIT_MIX[1:], strict=True):
        bits = (bits ^ bits >> np.uint64(shift)) * factor
    return bits ^ bits >> np.uint64(31)


class Referee:
    """Moves come from an agent's probabilities where it gives them, so that their luck can be taken out exactly.

    The tables are those of several replays of the same `rounds`, one after the other. An agent has a call for each, so
    it is never shown two replays of a deal together. `keys` seed their random draws, and `seated` is (tables, seats) of
    keys of `players`.
    """

    def __init__(
        self, tables: Tables, luck: Luck | None, players: Seated, seated: np.ndarray, keys: list[int], rounds: range
    ) -> None:
        self.tables, self.luck, self.players, self.seated = tables, luck, players, seated
        self._replay, self._keys = (
            np.arange(len(keys)).repeat(len(rounds)),
            np.array(keys, np.uint64).repeat(len(rounds)),
        )
        self._counters, self._moves = np.tile(rounds, len(keys)) << 40, np.zeros(len(tables), np.int64)
        self._rules = copy.deepcopy(tables.rules)
        self.effort, self.drew = np.zeros((*seated.shape, 2)), np.zeros(len(tables), bool)  # as in a `Score`
        self.capped = np.zeros(seated.shape, bool)  # in the present hand

    def move(self, rows: np.ndarray, seats: np.ndarray) -> None:
        """Play one move at each of `rows`, or raise a `FoulError`."""
        order = self.seated[rows, seats].argsort(kind="stable")
        rows, seats = rows[order], seats[order]
        self._counters[rows] += 1
        self._moves[rows] += 1
        bits, actors = _random_bits(self._keys[rows], self._counters[rows]), self.seated[rows, seats]
        answers, stop = [], 0
        for index, count in zip(*(column.tolist() for column in np.unique(actors, return_counts=True)), strict=True):
            size = 1 if self.players[index].has_memory else count
            for _ in range(count // size):
                own = slice(stop, stop := stop + size)
                answers.append(self._answer(index, rows[own], seats[own], bits[own]))
        try:
            self.tables.play(self._draw(Answer.joined(answers), rows, seats, bits), rows)
        except IllegalMove as error:
            [row], [index] = rows[rows == error.table], actors[rows == error.table]
            raise foul(int(index), error, self.tables, row) from None

    def _draw(self, answer: Answer, rows: np.ndarray, seats: np.ndarray, bits: np.ndarray) -> np.ndarray:
        moves, probs = answer.moves, answer.probs
        if (too_long := self._moves[rows] > MOST_MOVES).any():
            capped = (moves > 0) & too_long[:, None]
            self.capped[rows, seats] |= (capped & (probs > 0)).any(1)
            moves = np.where(capped, CALL, moves)
        if moves.shape[1] == 1:
            return moves[:, 0]
        bounds = probs.cumsum(1)
        picks = (bounds <= (bits[:, None] >> np.uint64(11)) * 2.0**-53 * bounds[:, -1:]).sum(1)
        drawn = moves[np.arange(len(rows)), picks]
        if self.luck is not None:
            self.luck.note_draws(moves, probs, drawn, rows)
        return drawn

    def _answer(self, index: int, rows: np.ndarray, seats: np.ndarray, bits: np.ndarray) -> Answer:
        seat = (int(rows[0]), int(seats[0])) if self.players[index].has_memory else None
        try:
            answer = self._ask(index, rows, bits, seat)
        except (Exception, SystemExit) as error:
            row, cause = self._culprit(index, rows, bits, error)
            raise foul(index, cause, self.tables, row) from None
        self.effort[rows, seats] += answer.seconds / len(rows), 1
        if answer.drew and seat is None:
            self.drew[rows] = True
        return answer

    def _ask(self, index: int, rows: np.ndarray, bits: np.ndarray, seat: Seat | None = None) -> Answer:
        replays = self._replay[rows]
        starts = [0, *(np.flatnonzero(replays[1:] != replays[:-1]) + 1).tolist()]
        try:
            return self.players[index].answer(self.tables.view(rows), {row: int(bits[row]) for row in starts}, seat)
        finally:
            if self.tables.rules != self._rules:  # frozen is only a courtesy, and the next agent is shown the same
                vars(self.tables.rules).update(vars(copy.deepcopy(self._rules)))

    def _culprit(
        self, index: int, rows: np.ndarray, bits: np.ndarray, error: BaseException
    ) -> tuple[int, BaseException]:
        """A hand on which the agent fails by itself, or else the first of the batch."""
        while len(rows) > 1:
            if isinstance(error, AgentError) and error.row is not None:
                return int(rows[error.row]), error
            for half in np.array_split(np.arange(len(rows)), 2):
                try:
                    self._ask(index, rows[half], bits[half])
                except (Exception, SystemExit) as again:
                    rows, bits, error = rows[half], bits[half], again
                    break
            else:
                break
        return int(rows[0]), error

    def end_hands(self, rows: np.ndarray) -> None:
        """Tell the agents with memory."""
        self._moves[rows], self.capped[rows] = 0, False
        remember = [index for index, player in self.players.items() if player.has_memory]
        for row in rows[np.isin(self.seated[rows], remember).any(1)].tolist() if remember else ():
            hand = self.tables.hand(row)
            for seat, index in enumerate(self.seated[row].tolist()):
                try:
                    if index in remember and hand.dealt_in[seat]:
                        self.players[index].tell((row, seat), HandResult.of(hand, seat))
                except (Exception, SystemExit) as error:
                    raise foul(index, error, self.tables, row) from None

    def end_sessions(self, rows: np.ndarray) -> None:
        """Drop the copies of the agents with memory."""
        for index, player in self.players.items():
            try:
                if player.has_memory:
                    player.forget()
            except AgentError as error:
                raise foul(index, error, self.tables, int(rows[0])) from None

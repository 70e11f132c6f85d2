"""Asks agents for their moves, and catches those that break the rules."""

import copy
from typing import Any

import numpy as np

from omaha_env import CALL, FOLD, HandResult, IllegalMove, Luck, Tables, format_cards
from omaha_env.plumbing import seed_key
from omaha_experiments.tournaments.bot_process import BotProcess
from omaha_experiments.tournaments.player import AgentError, Answer, Player, in_words

MOST_MOVES = 1000  # in a hand; after them a raise is played as a call
_SPLIT_MIX = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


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
    return FoulError(agent, in_words(error), described)


def _random_bits(key: int, counters: np.ndarray) -> np.ndarray:
    """SplitMix64, so that a table's draws do not depend on which others are played beside it."""
    bits = np.uint64(key) + counters.astype(np.uint64) * _SPLIT_MIX[0]
    for shift, factor in zip((30, 27), _SPLIT_MIX[1:], strict=True):
        bits = (bits ^ bits >> np.uint64(shift)) * factor
    return bits ^ bits >> np.uint64(31)


class Referee:
    """Moves come from an agent's probabilities where it gives them, so that their luck can be taken out exactly.

    `seated` is (tables, seats) of indices into `players`, and `key` seeds all the random draws. No table before the
    `first` is played.
    """

    def __init__(
        self,
        tables: Tables,
        luck: Luck | None,
        players: list[Player | BotProcess],
        seated: np.ndarray,
        key: int,
        first: int,
    ) -> None:
        self._first = first
        self.tables, self.luck, self.players, self.seated, self._key = tables, luck, players, seated, key
        self.effort, self.drew = np.zeros((len(players), 2)), False  # as in a `Score`
        self.capped = np.zeros(seated.shape, bool)  # in the present hand
        self._rules, self._steps = copy.deepcopy(tables.rules), 0
        self._counters, self._moves = np.arange(len(tables)) << 40, np.zeros(len(tables), np.int64)

    def move(self, rows: np.ndarray, seats: np.ndarray) -> None:
        """Play one move at each of `rows`, or raise a `FoulError`."""
        self._steps += 1
        self._counters[rows] += 1
        self._moves[rows] += 1
        bits, actors, chosen = _random_bits(self._key, self._counters[rows]), self.seated[rows, seats], 0 * rows
        for index in np.flatnonzero(np.bincount(actors)).tolist():
            own = np.flatnonzero(actors == index)
            for part in own[:, None] if self.players[index].has_memory else [own]:
                chosen[part] = self._choose(index, rows[part], seats[part], bits[part])
        try:
            self.tables.play(chosen, rows)
        except IllegalMove as error:
            [row], [index] = rows[rows == error.table], actors[rows == error.table]
            raise foul(int(index), error, self.tables, row) from None

    def _choose(self, index: int, rows: np.ndarray, seats: np.ndarray, bits: np.ndarray) -> np.ndarray:
        alone = self.players[index].has_memory
        seed = int(bits[0]) if alone else seed_key(self._key, f"{self._steps} {index} {self._first}")
        try:
            moves, probs, drew, seconds = self._ask(index, rows, seed, int(seats[0]))
        except (Exception, SystemExit) as error:
            row, cause = self._culprit(index, rows, seed, error)
            raise foul(index, cause, self.tables, row) from None
        self.effort[index] += seconds, len(rows)
        self.drew |= drew and not alone
        if self._steps > MOST_MOVES:
            capped = (moves.T > 0) & (self._moves[rows] > MOST_MOVES)
            self.capped[rows, seats] |= capped if probs is None else (capped.T & (probs > 0)).any(1)
            moves = np.where(capped.T, CALL, moves)
        if probs is None or probs.shape[1] == 1:
            return moves.reshape(-1)
        bounds = probs.cumsum(1)
        picks = (bounds <= (bits[:, None] >> np.uint64(11)) * 2.0**-53 * bounds[:, -1:]).sum(1)
        drawn = moves[np.arange(len(rows)), picks]
        if self.luck is not None:
            self.luck.note_draws(moves, probs, drawn, rows)
        return drawn

    def _ask(self, index: int, rows: np.ndarray, seed: int, seat: int | None = None) -> Answer:
        player = self.players[index]
        try:
            own = (int(rows[0]), seat) if player.has_memory and seat is not None else None
            return player.answer(self.tables.view(rows), seed, own)
        finally:
            if self.tables.rules != self._rules:  # frozen is only a courtesy, and the next agent is shown the same
                vars(self.tables.rules).update(vars(copy.deepcopy(self._rules)))

    def _culprit(self, index: int, rows: np.ndarray, seed: int, error: BaseException) -> tuple[int, BaseException]:
        """A hand on which the agent fails by itself, or else the first of the batch."""
        while len(rows) > 1:
            if isinstance(error, AgentError) and error.row is not None:
                return int(rows[error.row]), error
            for half in np.array_split(rows, 2):
                try:
                    self._ask(index, half, seed)
                except (Exception, SystemExit) as again:
                    rows, error = half, again
                    break
            else:
                break
        return int(rows[0]), error

    def end_hands(self, rows: np.ndarray) -> None:
        """Tell the agents with memory."""
        self._moves[rows], self.capped[rows] = 0, False
        remembers = np.array([player.has_memory for player in self.players])
        for row in rows[remembers[self.seated[rows]].any(1)].tolist():
            hand = self.tables.hand(row)
            for seat, index in enumerate(self.seated[row].tolist()):
                try:
                    if remembers[index] and hand.dealt_in[seat]:
                        self.players[index].tell((row, seat), HandResult.of(hand, seat))
                except (Exception, SystemExit) as error:
                    raise foul(index, error, self.tables, row) from None

    def end_sessions(self, rows: np.ndarray) -> None:
        """Drop the copies of the agents with memory."""
        for index, player in enumerate(self.players):
            try:
                if player.has_memory:
                    player.forget()
            except AgentError as error:
                raise foul(index, error, self.tables, int(rows[0])) from None

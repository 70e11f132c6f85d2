"""Owns the engine's arrays. `Hand`, `Tables`, the environments and tournaments all play through a `Dealer`."""

import hashlib
from typing import Any

import numpy as np

from omaha_env.checks import own_integers, seed_key
from omaha_env.engine import dealing
from omaha_env.engine.rank_tables import rank_tables
from omaha_env.engine.state import NOBODY, State, Table, dtype_of, from_bytes, records
from omaha_env.moves import refusal
from omaha_env.rules import Rules, check_rules, game_of
from omaha_env.view import View

STATE_LAYOUT = hashlib.sha256(str(dtype_of(State).descr).encode()).hexdigest()  # stored tables fit only this
_FIRST_ROOM = 23  # moves; an odd stride spreads the tables over the processor's cache


class Dealer:
    """Tables that wait, when a hand ends, until the next is asked for.

    It sees every card, so it is never handed to an agent. Its `rows` are trusted: distinct int64 table numbers.
    """

    def __init__(self, rules: Rules, count: int, seed: int | None) -> None:
        self.rules = check_rules(rules)
        self._adopt(records(State, count), np.zeros((count, _FIRST_ROOM, 4), np.int64))
        self.reseed(seed)

    def _adopt(self, states: np.ndarray, histories: np.ndarray) -> None:
        self.states, self.histories = states, histories
        self.games, self.ranks = game_of(self.rules), rank_tables()
        self.tables, self.sessions = states["table"], states["session"]
        self.seat = self.tables["seat"]  # to act at each table, or NOBODY
        self.session_over = self.sessions["over"]
        self.hand_rewards = self.sessions["rewards"][:, : self.rules.seats]
        self.rows = np.arange(len(states), dtype=np.int64)

    def reseed(self, seed: int | None) -> None:
        """Start every table's stream again. No hand is dealt yet."""
        dealing.open_tables(self.states, self.games, np.uint64(seed_key(seed)))

    def deal(self, rows: np.ndarray) -> None:
        """Deal the next hand of the session, or the first of a new one if it is over."""
        dealing.deal_rows(self.states, self.games, self.ranks, rows)

    def abandon_sessions(self, rows: np.ndarray) -> None:
        self.session_over[rows] = True

    def leave(self, rows: np.ndarray, seat: int) -> None:
        """End single hands in which `seat` has folded to a bet, so has lost all it put in. Only its reward is set."""
        rows = rows[self.seat[rows] != NOBODY]
        self.hand_rewards[rows, seat] = -self.tables["put_in"][rows, seat] / self.rules.blinds[1]
        self.seat[rows], self.session_over[rows] = NOBODY, True

    def check_moves(self, moves: np.ndarray, rows: np.ndarray) -> None:
        bad = dealing.first_illegal(self.states, rows, moves)
        if bad >= 0:
            where = f" at table {rows[bad]}" if len(self.states) > 1 else ""
            raise refusal(self.tables[rows[bad]], int(moves[bad]), where)

    def play(self, moves: Any, rows: np.ndarray) -> None:
        """Play one move at each of `rows`, or none at all if any is illegal."""
        moves = own_integers(moves, "moves", rows.shape)
        self.check_moves(moves, rows)
        self.make_room(dealing.play_rows(self.states, self.histories, self.games, self.ranks, rows, moves))

    def make_room(self, longest: int) -> None:
        """Keep room for one more move at every table: no rule bounds the length of a hand."""
        room = self.histories.shape[1]
        if longest >= room:
            self.histories = np.pad(self.histories, ((0, 0), (0, room // 4 * 2), (0, 0)))

    def view(self, rows: np.ndarray, seat: int = NOBODY) -> View:
        """What the seats to act know, or what `seat` knows."""
        tables = np.empty(len(rows), dtype_of(Table))
        longest = dealing.copy_tables(self.states, rows, seat, tables)
        history = np.zeros((len(rows), longest, 4), np.int64)
        dealing.copy_histories(self.states, self.histories, rows, history)
        return View(self.rules, tables, history)

    def payoffs(self, rows: np.ndarray) -> np.ndarray:
        """`hand_rewards` without a freezeout's prizes."""
        chips = self.tables["stacks"][rows] - self.states["result"]["starting_stacks"][rows]
        return chips[:, : self.rules.seats] / self.rules.blinds[1]

    def copy(self, rows: np.ndarray | list[int]) -> "Dealer":
        """A dealer with copies of some of the tables."""
        copy = Dealer.__new__(Dealer)
        copy.rules = self.rules
        copy._adopt(self.states.take(rows), self.histories.take(rows, axis=0))
        return copy

    def __getstate__(self) -> tuple[Rules, bytes, np.ndarray]:
        return self.rules, self.states.tobytes(), self.histories

    def __setstate__(self, state: tuple[Rules, bytes, np.ndarray]) -> None:
        self.rules, states, histories = state
        self._adopt(from_bytes(State, states), histories.copy())

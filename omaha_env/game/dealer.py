"""Owns the engine's arrays. `Hand`, `Tables` and the environments all play through a `Dealer`."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from omaha_env.engine.ranking.tables import rank_tables
from omaha_env.engine.state import NOBODY, State, Table, dtype_of, from_bytes, records
from omaha_env.engine.tables import dealing
from omaha_env.engine.tables.histories import START, Histories, copy_spans, read_padded, write_padded
from omaha_env.game.move_store import blank_histories, with_room
from omaha_env.game.moves import refusal
from omaha_env.game.rules import Rules, check_rules, game_of
from omaha_env.game.view import View
from omaha_env.plumbing import integers, own_integers, seed_key

STATE_LAYOUT = hashlib.sha256(str(dtype_of(State).descr).encode()).hexdigest()  # stored tables fit only this


class Dealer:
    """Tables that wait, when a hand ends, until the next is asked for.

    It sees every card, so it is never handed to an agent. Its `rows` are trusted: distinct int64 table numbers.
    """

    posted: np.ndarray | None = None  # a `Posted` or None for each table, if any holds a hand from a history
    streams: np.ndarray | None = None  # the random stream of each table, if that is not its row

    def __init__(self, rules: Rules, count: int, seed: int | None, streams: np.ndarray | None = None) -> None:
        self.rules, self.streams = check_rules(rules), streams
        self._adopt(records(State, count), blank_histories(np.zeros(count, np.int64), rules.seats))
        self.reseed(seed)

    def _adopt(self, states: np.ndarray, histories: Histories) -> None:
        self.states, self.histories = states, histories
        self.games, self.ranks = game_of(self.rules), rank_tables()
        self.tables, self.sessions = states["table"], states["session"]
        self.seat = self.tables["seat"]  # to act at each table, or NOBODY
        self.session_over = self.sessions["over"]
        self.hand_rewards = self.sessions["rewards"][:, : self.rules.seats]
        self.rows = np.arange(len(states), dtype=np.int64)

    @staticmethod
    def of(rules: Rules, states: np.ndarray, history: np.ndarray, copies: int = 1) -> "Dealer":
        """A dealer of these states, with each row of a padded `history` for `copies` of them in a row."""
        dealer = Dealer.__new__(Dealer)
        dealer.rules = rules
        dealer._adopt(states, blank_histories(states["table"]["moves"], rules.seats))
        write_padded(states, history, copies, dealer.histories)
        return dealer

    def reseed(self, seed: int | None) -> None:
        """Start every table's stream again. No hand is dealt yet."""
        opened = self.states if self.streams is None else records(State, self.streams.max() + 1)
        dealing.open_tables(opened, self.games, np.uint64(seed_key(seed)))
        if self.streams is not None:
            opened.take(self.streams, out=self.states, mode="clip")

    def deal(self, rows: np.ndarray) -> None:
        """Deal the next hand of the session, or the first of a new one if it is over."""
        dealing.deal_rows(self.states, self.games, self.ranks, rows)

    def start(self) -> None:
        """Post the forced bets of the hands that are set up at every table."""
        recorded = np.zeros(len(self.rows), bool) if self.posted is None else self.posted.astype(bool)
        dealing.start_rows(self.states, self.games, self.ranks, self.rows[~recorded])
        for row in self.rows[recorded]:
            posted = self.posted[row]  # type: ignore[index]
            blinds = posted.paid, int(posted.posts.big_blind_seat), posted.missing_blinds
            dealing.start_posted(self.states[row : row + 1], self.games, self.ranks, *blinds)

    def abandon_sessions(self, rows: np.ndarray) -> None:
        self.session_over[rows] = True

    def leave(self, rows: np.ndarray, seat: int) -> None:
        """End single hands in which `seat` has folded to a bet, so has lost all it put in. Only its reward is set."""
        rows = rows[self.seat[rows] != NOBODY]
        self.hand_rewards[rows, seat] = -self.tables["put_in"][rows, seat] / self.rules.blinds[1]
        self.seat[rows], self.session_over[rows] = NOBODY, True

    def check_moves(self, moves: np.ndarray, rows: np.ndarray, skip_finished: bool = False) -> None:
        bad = dealing.first_illegal(self.states, rows, moves, skip_finished)
        if bad >= 0:
            where = f" at table {rows[bad]}" if len(self.states) > 1 else ""
            error = refusal(self.tables[rows[bad]], int(moves[bad]), where)
            error.table = int(rows[bad])
            raise error

    def play(self, moves: Any, rows: np.ndarray) -> None:
        """Play one move at each of `rows`, or none at all if any is illegal."""
        moves = own_integers(moves, "moves", rows.shape)
        self.check_moves(moves, rows)
        dealing.play_rows(self.states, self.writable_histories(), self.games, self.ranks, rows, moves)

    def play_recorded(self, claims: np.ndarray) -> int:
        """At the first table, play moves for as long as they are legal and as a history claims. Returns how many."""
        return dealing.play_claims(self.states, self.writable_histories(), self.games, self.ranks, claims)

    def writable_histories(self) -> Histories:
        """With room for one more move at every table. Any kernel that plays a move must be given these."""
        if self.histories.full[0]:
            self.histories = with_room(self.histories, self.states, self.rules.seats)
        return self.histories

    def history(self, row: int) -> np.ndarray:
        start = self.histories.spans[row, START]
        return self.histories.moves[start : start + self.tables["moves"][row]]

    def _padded_history(self, rows: np.ndarray, longest: int) -> np.ndarray:
        history = np.zeros((len(rows), longest, 4), np.int64)
        read_padded(self.states, self.histories, rows, history)
        return history

    def view(self, rows: np.ndarray, seat: int = NOBODY) -> View:
        """What the seats to act know, or what `seat` knows."""
        tables = np.empty(len(rows), dtype_of(Table))
        history = self._padded_history(rows, dealing.copy_tables(self.states, rows, seat, tables))
        return View(self.rules, tables, history, None if self.posted is None else self.posted[rows])

    def payoffs(self, rows: np.ndarray) -> np.ndarray:
        """What each seat has gained so far. At the end, that is `hand_rewards` without a freezeout's prizes."""
        chips = self.tables["stacks"][rows] - self.states["result"]["starting_stacks"][rows]
        return chips[:, : self.rules.seats] / self.tables["unit"][rows, None]

    def copy(self, rows: np.ndarray) -> "Dealer":
        """A dealer with copies of some of the tables. Here `rows` may repeat."""
        copy, states = Dealer.__new__(Dealer), self.states.take(rows)
        copy.rules, copy.posted = self.rules, None if self.posted is None else self.posted[rows]
        copy._adopt(states, blank_histories(states["table"]["moves"], self.rules.seats))
        copy_spans(self.states, self.histories, rows, copy.histories)
        return copy

    def state_dict(self) -> dict[str, Any]:
        history = self._padded_history(self.rows, self.tables["moves"].max(initial=0))
        return {
            "layout": STATE_LAYOUT,
            "rules": self.rules.to_dict(),
            "states": self.states.view(np.uint8).copy(),
            "histories": history,
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        if state.get("layout") != STATE_LAYOUT:
            raise ValueError(
                "This is no `state_dict` of tables, or is from a release whose engine kept them otherwise."
            )
        if "rules" in state and Rules(**state["rules"]) != self.rules:
            raise ValueError("The stored tables play another game than these.")
        states = from_bytes(State, state["states"].tobytes())
        if len(states) != len(self.rows) or (states["table"]["seats"] != self.rules.seats).any():
            raise ValueError(f"The stored tables are not {len(self.rows):,} of {self.rules.seats} seats, as these are.")
        history = own_integers(state.get("histories", np.zeros((len(states), 0, 4), int)), "histories")
        missing = max(states["table"]["moves"].max(initial=0) - history.shape[1], 0)  # left out for finished hands
        history = integers(
            np.pad(history, ((0, 0), (0, missing), (0, 0))), "histories", (len(states), history.shape[1] + missing, 4)
        )
        vars(self).update(vars(Dealer.of(self.rules, states, history)))

    def __reduce__(self) -> tuple[Any, ...]:
        state = self.state_dict()
        return _restore, (self.rules, state["states"].tobytes(), state["histories"], self.posted)


def _restore(rules: Rules, states: bytes, history: np.ndarray, posted: np.ndarray | None) -> Dealer:
    dealer = Dealer.of(rules, from_bytes(State, states), history.copy())
    dealer.posted = posted
    return dealer

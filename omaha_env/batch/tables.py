"""Thousands of tables, stepped in one compiled call."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from omaha_env.batch.hand_stats import HandStats, stats_at
from omaha_env.batch.stepper import Settings, Step, Stepper
from omaha_env.encodings.encoders import Encoding
from omaha_env.encodings.privileged import privileged_state
from omaha_env.engine.state import NOBODY
from omaha_env.engine.tables.stepping import ACTIONS, DEAL, LOOK, MOVES
from omaha_env.game.actions import DEFAULT_BET_SIZES, Actions, BetSizes
from omaha_env.game.dealer import Dealer
from omaha_env.game.hand import Hand, hand_at
from omaha_env.game.resampling import resample
from omaha_env.game.rules import Rules
from omaha_env.game.view import View, checked
from omaha_env.plumbing import flag, integers, own_integers, row_numbers, whole

MAX_TABLES = 2**22


class Tables:
    """`count` tables of one game. Each has its own random stream, so play and `threads` never change the deals.

    `encoding=None` leaves observations out. With `copy=False` every step returns the same `Step`, rewritten in place.
    With `deal_on=False` a finished table waits for `deal`: its `seat` is -1, its mask is empty, and it ignores actions.
    `streams` numbers each table's stream, and is its `view.table`: tables with the same number get the same deals.

    >>> tables = Tables(Rules(), 1000, seed=0)
    >>> step = tables.reset()
    >>> step = tables.step(np.zeros(1000, int))  # every button folds its small blind
    >>> bool(step.done.all()), float(step.rewards.min())
    (True, -0.5)
    """

    def __init__(
        self,
        rules: Rules,
        count: int,
        seed: int | None = None,
        encoding: Encoding | None = "cards",
        bet_sizes: BetSizes = DEFAULT_BET_SIZES,
        threads: int = 1,
        *,
        copy: bool = True,
        deal_on: bool = True,
        streams: Any = None,
    ) -> None:
        count = whole(count, "The number of tables", 1, MAX_TABLES)
        settings = Settings.of(rules, encoding, bet_sizes, threads, copy, deal_on)
        if streams is not None:
            streams = own_integers(streams, "streams", (count,))
            for number in (streams.min(), streams.max()):
                whole(number, "A stream's number", 0, MAX_TABLES - 1)
        self._begin(Dealer(rules, count, seed, streams), settings, dealt=False)

    def _begin(self, dealer: Dealer, settings: Settings, dealt: bool = True, in_session: bool = True) -> "Tables":
        self._dealer, self._stepper = dealer, Stepper(dealer, settings)
        self._dealt, self._in_session = dealt, in_session
        self._choices = np.zeros(len(dealer.rows), np.int64)
        self._followers: list[Callable[[np.ndarray, int], None]] = []  # told of each task; LOOK is a jump
        return self

    @staticmethod
    def from_view(
        view: View,
        copies: int = 1,
        seed: int | None = None,
        holes: Any = None,
        encoding: Encoding | None = "cards",
        bet_sizes: BetSizes = DEFAULT_BET_SIZES,
        threads: int = 1,
        *,
        copy: bool = True,
        from_start: bool = False,
    ) -> "Tables":
        """Tables that do not deal on, in which copy `j` of decision `i` is row `i * copies + j`.

        All that the seat cannot see is dealt anew from `seed`, differently in each copy. `holes`, of the shape
        (len(view) * copies, seats, 4), fixes other seats' cards, with -1 where they are to be drawn. `from_start` takes
        the hands back to their forced bets, so that the view's `history` can be played again.
        """
        decisions = len(checked(view)[0])
        copies = whole(
            copies,
            f"For {decisions:,} decisions and at most {MAX_TABLES:,} tables, copies",
            1,
            MAX_TABLES // max(decisions, 1),
        )
        settings = Settings.of(view.rules, encoding, bet_sizes, threads, copy, deal_on=False)
        dealer = resample(view, copies, seed, holes)
        if flag(from_start, "from_start"):
            dealer.tables["stacks"] = dealer.states["result"]["starting_stacks"]
            dealer.start()
        return Tables.__new__(Tables)._begin(dealer, settings, in_session=False)

    def take(self, rows: Any) -> "Tables":
        """Copies of some tables, hidden cards and all, that do not deal on. `rows` may repeat."""
        rows = self._rows(rows)
        whole(len(rows), "The number of rows to take", 0, MAX_TABLES)
        dealer, settings = self._dealer.copy(rows), self._stepper.settings._replace(deal_on=False)
        dealer.tables["number"] = dealer.rows
        return Tables.__new__(Tables)._begin(dealer, settings, in_session=self._in_session)

    @property
    def rules(self) -> Rules:
        """The game."""
        return self._dealer.rules

    @property
    def actions(self) -> Actions:
        """What the numbers that `step` takes stand for."""
        return self._stepper.settings.actions

    def __len__(self) -> int:
        return len(self._choices)

    # Playing

    def reset(self, seed: int | None = None) -> Step:
        """Abandon the hands in progress and deal new ones. A seed starts the streams again."""
        if seed is not None:
            self._dealer.reseed(seed)
        self._dealer.abandon_sessions(self._dealer.rows)
        self._dealt, self._in_session, self._dealer.posted = True, True, None
        return self._advance(DEAL, self._dealer.rows, self._choices)

    def deal(self, rows: Any = None) -> Step:
        """Deal the next hand at every finished table, or at `rows`. One that the blinds decide is `done` at once."""
        finished = self._dealer.seat == NOBODY
        rows = self._distinct(finished if rows is None else rows)
        if not self._in_session:
            raise ValueError(
                "Tables from a View know of one hand only, so there is no next one: reset() starts afresh."
            )
        for row in rows[~finished[rows]][:1]:
            raise ValueError(f"The hand at table {row} is not over, so the next cannot be dealt.")
        return self._advance(DEAL, rows, self._choices)

    def step(self, actions: Any, rows: Any = None) -> Step:
        """Take one action at each table, or at each of `rows` while the others wait."""
        rows, actions = self._accept(actions, rows, "actions")
        bad = self._stepper.first_masked(rows, actions)
        if bad >= 0:
            error = self.actions._refusal(self._dealer.view(rows[bad : bad + 1]), actions[bad])
            error.table = int(rows[bad])
            raise error
        return self._advance(ACTIONS, rows, actions)

    def play(self, moves: Any, rows: Any = None) -> Step:
        """The same as `step`, in chips."""
        rows, moves = self._accept(moves, rows, "moves")
        self._dealer.check_moves(moves, rows, skip_finished=True)
        return self._advance(MOVES, rows, moves)

    # Looking

    def observe(self) -> Step:
        """The `Step` as things stand. Nothing moves, so it reports no results."""
        return self._stepper.advance(LOOK, self._rows(None), self._choices)

    def view(self, rows: Any = None, seat: int | None = None) -> View:
        """What the seats to act are shown, or what `seat` is."""
        seat = NOBODY if seat is None else whole(seat, "seat", 0, self.rules.seats - 1)
        return self._dealer.view(self._rows(rows), seat)

    def hand(self, row: int) -> Hand:
        """A copy of the hand at one table, hidden cards and all."""
        return hand_at(self._dealer, int(self._rows([row])[0]))

    def state(self, rows: Any = None) -> np.ndarray:
        """For critics: the AEC environment's `state()`, with every hidden card, a row for each table."""
        return privileged_state(self._dealer, self._rows(rows))

    def payoffs(self, rows: Any = None) -> np.ndarray:
        """(rows, seats): what each seat has gained in this hand so far, in the unit of rewards. It counts no prizes."""
        return self._dealer.payoffs(self._rows(rows))

    def stats(self, rows: Any = None) -> HandStats:
        """How each seat played the hand on the table, and with `deal_on=False` how a finished one ended."""
        return stats_at(self._dealer, self._rows(rows))

    # Checkpoints

    def state_dict(self) -> dict[str, Any]:
        """The hands in progress and the random streams, as arrays and text."""
        self._rows(None)
        return self._dealer.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go back to the `state_dict` of tables made alike. One that does not fit is a `ValueError`."""
        self._dealer.load_state_dict(state)
        self._dealt, self._stepper = True, Stepper(self._dealer, self._stepper.settings)
        for follow in self._followers:
            follow(self._dealer.rows, LOOK)

    def _rows(self, rows: Any) -> np.ndarray:
        if not self._dealt:
            raise RuntimeError("No hands are dealt: call reset() first.")
        return self._dealer.rows if rows is None else row_numbers(rows, len(self))

    def _distinct(self, rows: Any) -> np.ndarray:
        numbers = self._rows(rows)
        if rows is not None and (numbers[1:] <= numbers[:-1]).any() and np.bincount(numbers).max() > 1:
            raise ValueError(f"Table {np.bincount(numbers).argmax()} is in rows twice; a step plays each table once.")
        return numbers

    def _accept(self, choices: Any, rows: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
        numbers = self._distinct(rows)
        own = self._choices[: len(numbers)]
        np.copyto(own, integers(choices, name, numbers.shape), casting="unsafe")
        return numbers, own

    def _advance(self, task: int, rows: np.ndarray, choices: np.ndarray) -> Step:
        step = self._stepper.advance(task, rows, choices)
        for follow in self._followers:
            follow(rows, task)
        return step

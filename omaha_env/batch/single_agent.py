"""One learning seat at each table, with agents in the others. The Gymnasium and SB3 environments are views of this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from omaha_env.batch.lineup import EMPTY, Lineup
from omaha_env.batch.skipping import play_to_decision
from omaha_env.encodings.encoders import Encoder, FunctionEncoder
from omaha_env.encodings.privileged import privileged_state
from omaha_env.engine.rules.actions import CALL_ACTION
from omaha_env.engine.state import FOLD
from omaha_env.game.actions import Actions, is_nearest
from omaha_env.game.agent import Agent, RandomAgent, check_copyable, has_memory
from omaha_env.game.dealer import Dealer
from omaha_env.game.hand import hand_at
from omaha_env.game.moves import IllegalMove
from omaha_env.game.rules import Freezeout
from omaha_env.game.view import View
from omaha_env.plumbing import integers, seed_key, shares_of, whole


@dataclass
class Outcome:
    """What became of the learner at each table since it was last asked to act."""

    rewards: np.ndarray  # from the hand in which it acted
    ended: np.ndarray
    skipped_hands: np.ndarray
    skipped_rewards: np.ndarray
    illegal_action: np.ndarray
    place: np.ndarray
    total: np.ndarray  # of an episode that ended, its skipped hands included
    final_obs: np.ndarray | None = None  # for the rows that ended, where a new episode has begun
    at_the_end: dict[str, np.ndarray] = field(default_factory=dict)  # there, the counts that the new one adds to

    INFO_KEYS = ("skipped_hands", "skipped_rewards", "illegal_action", "place")

    @classmethod
    def empty(cls, count: int) -> "Outcome":
        columns: list[Any] = [np.zeros(count, kind) for kind in (float, bool, int, float, int, float, float)]
        return cls(*columns)

    def info(self) -> dict[str, np.ndarray]:
        return {key: getattr(self, key) for key in self.INFO_KEYS}


class SingleAgentTables:
    """Plays the other seats, and every hand in which the learner has no say, until the learner is to act."""

    def __init__(
        self,
        dealer: Dealer,
        actions: Actions,
        encoder: Encoder,
        opponents: Sequence[Agent] | None,
        weights: Sequence[float] | None,
        seat: int,
        illegal: str,
    ) -> None:
        listed: Sequence[Any] = opponents if isinstance(opponents, list | tuple) else [opponents]
        agents = [RandomAgent()] if opponents is None or not listed else [check_copyable(agent) for agent in listed]
        self.dealer, self.actions, self.encoder = dealer, actions, encoder
        self.lineup, self.chances = (
            Lineup(agents, len(dealer.rows), dealer.rules.seats),
            shares_of(weights, len(agents), "opponents"),
        )
        self.seat, self.nearest = whole(seat, "seat", 0, dealer.rules.seats - 1), is_nearest(illegal)
        self.rng = np.random.default_rng(seed_key(None))
        self.on_hand_over: Callable[[], None] | None = None
        self.view: View | None = None
        self.hands, self.winnings = 0, 0.0  # the learner's, skipped hands included
        self.played = 0  # decisions, by all seats
        self.leaves_after_fold = False

    def skip_after_fold(self) -> None:
        """Stop playing a hand once the learner has folded, if nothing that follows can matter to anyone."""
        rules = self.dealer.rules
        remembered = any(map(has_memory, self.lineup.agents))
        self.leaves_after_fold = rules.session is None and not rules.free_fold and not remembered

    def reseed(self, seed: int) -> None:
        self.dealer.reseed(seed)
        self.rng = np.random.default_rng(seed_key(seed, "opponents"))
        self.lineup.forget()

    def reset(self, rows: np.ndarray | None = None) -> Outcome:
        """Begin new episodes."""
        outcome, rows = Outcome.empty(len(self.dealer.rows)), self.dealer.rows if rows is None else rows
        self._begin(rows)
        self._advance(rows, outcome, played=rows[:0], restart=False)
        return outcome

    def step(self, actions: Any, restart: bool = False, idle: np.ndarray | None = None) -> Outcome:
        """Take an action at each table.

        With `restart`, a table whose episode ends begins the next at once. Tables flagged `idle` ignore their action
        and begin a new episode.
        """
        if self.view is None:
            raise RuntimeError("No hand is dealt: call reset() first.")
        outcome, rows = Outcome.empty(len(self.dealer.rows)), self.dealer.rows
        played = rows if idle is None else rows[~idle]
        if (self.dealer.seat[played] != self.seat).any():
            raise RuntimeError("The episode is over: call reset() first.")
        view, chosen = (self.view, actions) if idle is None else (self.view[played], actions[played])
        moves, allowed = self.actions._choose(view, chosen, self.nearest)
        outcome.illegal_action[played] = ~allowed
        self.dealer.play(moves, played)
        self.played += len(played)
        if self.leaves_after_fold:
            self.dealer.leave(played[moves == FOLD], self.seat)
        if idle is not None:
            self._begin(rows[idle])
        self._advance(rows, outcome, played, restart)
        return outcome

    def observe(self) -> np.ndarray:
        assert self.view is not None
        return self.encoder(
            self.view[:] if isinstance(self.encoder, FunctionEncoder) else self.view
        )  # it may change its copy

    def masks(self) -> np.ndarray:
        """Never all false, which learners read as all true: after the end of an episode, a call is left."""
        if self.view is None:
            raise RuntimeError("No hand is dealt: call reset() first.")
        masks = self.actions.mask(self.view)
        masks[:, CALL_ACTION] = True
        return masks

    def state(self) -> np.ndarray:
        if self.view is None:
            raise RuntimeError("No hand is dealt: call reset() first.")
        return privileged_state(self.dealer, self.dealer.rows)

    def state_dict(self) -> dict[str, Any]:
        return self.dealer.state_dict() | {"seated": self.lineup.seated.copy(), "random": self.rng.bit_generator.state}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.dealer.load_state_dict(state)
        self.lineup.seated[:], self.rng.bit_generator.state = state["seated"], state["random"]
        self.view = self.dealer.view(self.dealer.rows, self.seat)

    def _begin(self, rows: np.ndarray) -> None:
        shape = (len(rows), self.dealer.rules.seats)
        seated = self.chances.cumsum()[:-1].searchsorted(self.rng.random(shape), side="right")
        seated[:, self.seat] = EMPTY
        self.lineup.seated[rows] = seated
        self.dealer.abandon_sessions(rows)
        self.dealer.deal(rows)

    def _advance(self, rows: np.ndarray, outcome: Outcome, played: np.ndarray, restart: bool) -> None:
        dealer, self.view = self.dealer, None
        in_episode = np.zeros(len(dealer.rows), bool)  # the learner has acted in the episode
        in_episode[played] = True
        in_hand = in_episode.copy()
        finals: list[tuple[np.ndarray, View]] = []

        def deal_on(finished: np.ndarray) -> np.ndarray:
            closed = self._close_hands(finished, outcome, in_hand, in_episode)
            dealer.deal(finished[~closed])
            ended = finished[closed & in_episode[finished]]
            outcome.ended[ended], in_episode[ended] = True, False
            outcome.place[ended] = dealer.sessions["places"][ended, self.seat]
            outcome.total[ended] = dealer.sessions["totals" if dealer.rules.session else "rewards"][ended, self.seat]
            if restart and len(ended):
                finals.append((ended, dealer.view(ended, self.seat)))
                for key in ("skipped_hands", "skipped_rewards"):
                    counts = getattr(outcome, key)
                    outcome.at_the_end.setdefault(key, np.zeros_like(counts))[ended] = counts[ended]
            again = closed if restart else closed & ~outcome.ended[finished]
            self._begin(finished[again])
            return finished[again | ~closed]

        play_to_decision(dealer, rows, deal_on, self.seat, self._play_opponents)
        if finals:
            order = np.concatenate([ended for ended, _ in finals]).argsort()
            outcome.final_obs = self.encoder(View.concatenate([view for _, view in finals]))[order]
        self.view = dealer.view(dealer.rows, self.seat)

    def _play_opponents(self, rows: np.ndarray) -> None:
        """All the opponents share one view and one play, since late in a step each has only a few tables."""
        groups = list(self.lineup.to_act(rows, self.dealer.seat[rows]))
        rows = np.concatenate([waiting for _, _, waiting in groups])
        view, moves, start = self.dealer.view(rows), np.empty(len(rows), np.int64), 0
        self.played += len(rows)
        for index, agent, waiting in groups:
            part = slice(start, start := start + len(waiting))
            try:
                moves[part] = integers(agent.act(view._part(part), self.rng), "Its moves", waiting.shape)
            except Exception as error:
                raise self._failed(index, error) from error
        try:
            self.dealer.play(moves, rows)
        except IllegalMove as error:
            index = int(self.lineup.seated[error.table, self.dealer.seat[error.table]])
            name = type(self.lineup.agents[index]).__name__
            raise IllegalMove(f"Opponent {index} ({name}) broke the rules. {error}") from None

    def _failed(self, index: int, error: Exception) -> ValueError:
        name = type(self.lineup.agents[index]).__name__
        return ValueError(f"Opponent {index} ({name}) failed with {type(error).__name__}: {error}")

    def _close_hands(
        self, rows: np.ndarray, outcome: Outcome, in_hand: np.ndarray, in_episode: np.ndarray
    ) -> np.ndarray:
        """Book the finished hands. Returns which of them end the learner's session."""
        if self.on_hand_over is not None:
            self.on_hand_over()
        for row, seat in self.lineup.to_tell(rows):
            try:
                self.lineup.tell(row, seat, hand_at(self.dealer, row))
            except Exception as error:
                raise self._failed(self.lineup.seated[row, seat], error) from error
        sessions = self.dealer.sessions
        rewards, acted = sessions["rewards"][rows, self.seat], in_hand[rows]
        skipped = rewards * ~acted
        if isinstance(self.dealer.rules.session, Freezeout):  # a prize is the episode's, whichever hand settles it
            skipped = np.where(in_episode[rows], self.dealer.payoffs(rows)[:, self.seat] * ~acted, skipped)
        outcome.rewards[rows] += rewards - skipped
        outcome.skipped_rewards[rows] += skipped
        outcome.skipped_hands[rows] += ~acted
        in_hand[rows] = False
        self.hands, self.winnings = self.hands + len(rows), self.winnings + float(rewards.sum())
        return sessions["over"][rows] | (sessions["places"][rows, self.seat] > 0)

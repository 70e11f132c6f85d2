"""Omaha tables as a learner meets them: opponents play until one of its own seats is to act."""

import numpy as np

from omaha_env import FOLD, Actions, Agent, IllegalMove, Lineup, Luck, Step, Tables, View
from omaha_env.analysis import largest_useful_raise
from omaha_env.encodings import Encoding, encoder_for
from omaha_env.plumbing import flag, integers, one_of
from omaha_experiments.training.trajectories import Turn

_LEARNER = -1  # in a lineup
_RUNOUTS = 24  # fewer than a tournament's: here time is worth more than the last of the luck


class LearnerTables:
    """The `Game` of a `Collector`."""

    def __init__(
        self,
        tables: Tables,
        seed: int | None,
        rng: np.random.Generator,
        actions: Actions,
        encoding: Encoding,
        remove_luck: bool,
        privileged: str | None,
    ) -> None:
        self.tables, self._rng, self._actions, self.dealt = tables, rng, actions, False
        self.encoder, self._compact = encoder_for(encoding, tables.rules), encoder_for("compact")
        self._privileged = None if privileged is None else one_of(privileged, ("strengths", "cards"), "privileged")
        self._remove_luck, self._luck = flag(remove_luck, "remove_luck"), Luck(tables, seed, _RUNOUTS)
        self.lineup, self.played = Lineup([], len(tables), tables.rules.seats), 0
        sample = Tables(tables.rules, 1, 0, None)
        sample.reset()
        self.encoder(sample.view())  # builds its look-up tables before any clock runs
        sizes = {None: 0, "strengths": self._compact.shape[0] + Luck.FEATURES, "cards": sample.state().shape[1]}
        self.privileged_size = sizes[self._privileged]

    def seat_pool(self, pool: list[Agent | None], shares: np.ndarray) -> None:
        """`shares`, by seat, say how often each is drawn. Sessions under way keep their places in the pool."""
        agents = [agent for agent in pool if agent is not None]
        before, self.lineup = self.lineup, Lineup(agents, *self.lineup.seated.shape)
        self.lineup.seated[:] = np.where(before.seated < len(agents), before.seated, _LEARNER)
        is_agent = np.array([agent is not None for agent in pool])
        self._indices, self._bounds = np.where(is_agent, is_agent.cumsum() - 1, _LEARNER), shares.cumsum(1)

    def deal(self) -> Turn:
        if self.lineup.agents:
            fresh = self.tables.stats().session_over if self.dealt else np.ones(len(self.tables), bool)
            draws = self._rng.random((*self.lineup.seated[fresh].shape, 1)) * self._bounds[:, -1:]
            self.lineup.seated[fresh] = self._indices[(self._bounds <= draws).sum(2)]
        step, self.dealt = self.tables.deal() if self.dealt else self.tables.reset(), False  # until the hands end
        return self._turn(step)

    def play(self, actions: np.ndarray) -> Turn:
        self.played += len(actions)
        return self._turn(self.tables.play(self._moves[np.arange(len(actions)), actions], self._rows))

    def scores(self, rows: np.ndarray | None = None) -> np.ndarray:
        return self.tables.payoffs(rows) - (self._luck.total(rows) if self._remove_luck else 0)

    def _turn(self, step: Step) -> Turn:
        step = self._play_opponents(step) if self.lineup.agents else step
        self._rows = rows = np.flatnonzero(step.seat >= 0)
        if not len(rows):
            self._end_round()
            return Turn(*[rows] * len(Turn._fields))
        view, own = self.tables.view(rows), (np.arange(len(rows)), step.seat[rows])
        mask, self._moves = self._actions.mask_and_moves(view)
        pot, unit = view.pot + view.to_call, np.float32(self.tables.rules.blinds[1])
        matched = np.minimum(self._moves, largest_useful_raise(view)[:, None])
        raised = np.maximum(matched - (view.bets[own] + view.to_call)[:, None], 0)
        stakes = (self._moves != FOLD) * (pot[:, None] + 2 * raised)
        obs = self.encoder(view)
        pot, stakes = pot.astype(np.float32) / unit, stakes.astype(np.float32) / unit
        return Turn(rows, own[1], obs, mask, self._for_critic(view, obs), pot, stakes, self.scores(rows)[own])

    def _for_critic(self, view: View, obs: np.ndarray) -> np.ndarray:
        if self._privileged == "strengths":
            compact = obs if self.encoder is self._compact else self._compact(view)
            return np.hstack([compact, self._luck.privileged_features(self._rows)])
        return self.tables.state(self._rows) if self._privileged else np.empty((len(obs), 0), np.float32)

    def _play_opponents(self, step: Step) -> Step:
        seated, every = self.lineup.seated, np.arange(len(self.tables))
        while len(rows := every[(step.seat >= 0) & (seated[every, step.seat] != _LEARNER)]):
            moves = np.empty(len(every), np.int64)
            self.played += len(rows)
            for index, agent, waiting in self.lineup.to_act(rows, step.seat[rows]):
                try:
                    moves[waiting] = integers(
                        agent.act(self.tables.view(waiting), self._rng), "Its moves", waiting.shape
                    )
                except Exception as error:
                    raise self._failed(index, error) from error
            try:
                step = self.tables.play(moves[rows], rows)
            except IllegalMove as error:
                raise self._failed(int(seated[error.table, step.seat[error.table]]), error) from None
        return step

    def _end_round(self) -> None:
        self.dealt = True
        for row, seat in self.lineup.to_tell(np.arange(len(self.tables))):
            try:
                self.lineup.tell(row, seat, self.tables.hand(row))
            except Exception as error:
                raise self._failed(self.lineup.seated[row, seat], error) from error

    def _failed(self, index: int, error: Exception) -> ValueError:
        return ValueError(
            f"The opponent {type(self.lineup.agents[index]).__name__} failed with {type(error).__name__}: {error}"
        )

"""Collects each seat's trajectories from `Tables`."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from omaha_env import Actions, Agent, Rules, Tables
from omaha_env.encodings import Encoding
from omaha_env.game import DEFAULT_BET_SIZES, BetSizes, check_copyable
from omaha_env.plumbing import brief, seed_key, shares_of, whole
from omaha_experiments.training.learner_tables import LearnerTables
from omaha_experiments.training.trajectories import Policy, Trajectories, play_round

Opponents = Sequence[Agent | None] | Mapping[int, Agent]
_MAX_IDLE_ROUNDS = 1000


class Collector:
    """Plays hands at `tables` tables with a policy, and returns the decisions of each of its seats.

    The policy plays every seat unless there are `opponents`: see `set_opponents`. `bet_sizes` may be the `Actions` of
    another game, so that one network serves several. `remove_luck` takes the luck of the cards out of the rewards.
    `privileged` is what a critic is given: "strengths" is the `compact` observation and `Luck.privileged_features`,
    "cards" is `Tables.state`, and None is nothing.
    """

    actions: Actions
    """What the policy's outputs stand for."""
    shape: tuple[int, ...]
    """Of one observation."""
    privileged_size: int
    """The width of `Trajectories.privileged`."""

    def __init__(
        self,
        rules: Rules,
        tables: int = 2048,
        seed: int | None = None,
        encoding: Encoding = "compact",
        bet_sizes: BetSizes | Actions = DEFAULT_BET_SIZES,
        *,
        opponents: Opponents = (),
        weights: Sequence[float] | None = None,
        remove_luck: bool = True,
        privileged: str | None = "strengths",
        device: str | torch.device = "cpu",
    ) -> None:
        Tables(rules, 1, seed, None).reset()  # refuses a game in which nobody ever has a decision
        self.actions = bet_sizes if isinstance(bet_sizes, Actions) else Actions(rules, bet_sizes)
        self._device, self._rng = torch.device(device), np.random.default_rng(seed_key(seed, "collector"))
        self._game = LearnerTables(
            Tables(rules, tables, seed, None, copy=False, deal_on=False),
            seed,
            self._rng,
            self.actions,
            encoding,
            remove_luck,
            privileged,
        )
        self.shape, self.privileged_size = self._game.encoder.shape, self._game.privileged_size
        self.set_opponents(opponents, weights)

    def set_opponents(
        self, opponents: Opponents, weights: Sequence[float] | None = None, seats: Sequence[int] = (0,)
    ) -> None:
        """Fixed agents by seat, as in `{1: agent}`, with the policy in the other seats; or a pool, as a list.

        With a pool the policy has `seats`, and for each hand or session every other seat draws from the pool by
        `weights`. None in the pool is the policy itself, whose decisions are collected there too.
        """
        count = self._game.tables.rules.seats
        if isinstance(opponents, Mapping):
            if weights is not None:
                raise ValueError("weights are for a pool of opponents, and these have fixed seats.")
            pool, shares = [*opponents.values(), None], np.zeros((count, len(opponents) + 1))
            shares[[whole(seat, "An opponent's seat", 0, count - 1) for seat in opponents], range(len(opponents))] = 1
            shares[:, -1] = 1 - shares.sum(1)
        elif isinstance(opponents, list | tuple):
            pool, shares = [*opponents, None], np.zeros((count, len(opponents) + 1))
            shares[:, :-1] = shares_of(weights, len(opponents), "opponents") if opponents else 0
            own = [whole(seat, "A seat of the policy's", 0, count - 1) for seat in seats] if opponents else slice(None)
            shares[own] = np.arange(len(pool)) == len(opponents)
        else:
            raise ValueError(f"opponents are a list of agents, or a dictionary by seat, not {brief(opponents)}.")
        if not shares[:, [agent is None for agent in pool]].any():
            raise ValueError("The opponents leave the policy no seat.")
        self._game.seat_pool([None if agent is None else check_copyable(agent) for agent in pool], shares)

    def collect(self, policy: Policy, exploration: float = 0.0) -> Trajectories:
        """One whole hand at every table. `policy` maps a tensor of observations to logits, and is masked for you.

        A share `exploration` of its moves is made at random. A torch module plays in evaluation mode.
        """
        if not 0 <= exploration <= 1:
            raise ValueError(f"exploration is a share from 0 to 1, not {brief(exploration)}.")
        with _evaluating(policy):
            for _ in range(_MAX_IDLE_ROUNDS):
                if (batch := play_round(self._game, policy, exploration, self._rng, self._device)) is not None:
                    return batch
        raise ValueError(f"The policy had no decision in {_MAX_IDLE_ROUNDS:,} hands a table: give it a deeper stack.")

    @property
    def played(self) -> int:
        """The decisions made at its tables so far, the opponents' too."""
        return self._game.played

    def payoffs(self) -> np.ndarray:
        """(tables, seats): the big blinds that each seat won in the hands just collected, less any luck removed."""
        return self._game.scores()

    def state_dict(self) -> dict[str, Any]:
        """For a checkpoint: the sessions and the random state. What opponents remember is not in it."""
        game = self._game
        tables = game.tables.state_dict() if game.dealt else None
        return {"tables": tables, "seated": game.lineup.seated.copy(), "random": self._rng.bit_generator.state}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go back to a `state_dict`."""
        game, self._rng.bit_generator.state = self._game, state["random"]
        game.lineup.seated[:], game.dealt = state["seated"], state["tables"] is not None
        try:
            if game.dealt:
                game.tables.load_state_dict(state["tables"])
        except ValueError:  # another release's tables: deal new hands, and not those of the start again
            game.tables.reset(int(self._rng.integers(2**63)))
            game.dealt = False


@contextlib.contextmanager
def _evaluating(policy: Policy) -> Iterator[None]:
    training = [part for part in policy.modules() if part.training] if isinstance(policy, torch.nn.Module) else []
    for part in training:
        part.training = False
    try:
        yield
    finally:
        for part in training:
            part.training = True

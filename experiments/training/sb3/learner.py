"""An SB3 learner at one seat of many tables, against baselines and its own earlier selves."""

from collections import deque
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import torch

from omaha_agents import from_sb3
from omaha_agents.networks import NetworkAgent, sb3_network
from omaha_env import Agent, Rules
from omaha_env.plumbing import seed_key
from omaha_env.sb3 import make_vec_env
from omaha_experiments.config.schema import LATEST, PAST, TrainSection
from omaha_experiments.training.checkpoints import Tensors, load_moments, moments_of, prefixed, under
from omaha_experiments.training.head_start import give_head_start
from omaha_experiments.training.sb3.models import make_model, read_losses


class _Self:
    """A seat for one of the learner's selves. The tables are made before the learner is."""

    agent: NetworkAgent

    def act(self, view: Any, rng: np.random.Generator) -> np.ndarray:
        return self.agent.act(view, rng)


class SB3Learner:
    """`others` are the opponents, other than `latest` and `past`, that `settings.opponents` names."""

    def __init__(
        self, rules: Rules, settings: TrainSection, others: Mapping[str, Agent], seed: int, resuming: bool = False
    ) -> None:
        self.rules, self.settings, self.done = rules, settings, 0.0
        self._encoding = settings.find_encoding()
        self._selves = {LATEST: _Self(), PAST: _Self()}
        self.env = make_vec_env(
            settings.tables,
            rules,
            opponents=[{**others, **self._selves}[name] for name in settings.opponents],
            weights=list(settings.opponents.values()),
            encoding=self._encoding,
            skip_after_fold=True,
            bet_sizes=settings.bet_sizes,
        )
        self.model = make_model(self.env, settings, seed_key(seed, "training") % 2**32, lambda: self.done)
        if settings.start is not None and not resuming:
            give_head_start(sb3_network(self.model), rules, settings)
        for seat in self._selves.values():
            seat.agent = self.agent()
        self._pool = deque([self._weights()], settings.pool)
        self._rng = np.random.default_rng(seed_key(seed, "pool"))

    @property
    def decisions(self) -> int:
        return self.model.num_timesteps

    def agent(self, greedy: bool | None = None) -> NetworkAgent:
        return cast(
            NetworkAgent, from_sb3(self.model, self._encoding, self.settings.bet_sizes, rules=self.rules, greedy=greedy)
        )

    def _weights(self) -> Tensors:
        return {name: tensor.cpu().clone() for name, tensor in sb3_network(self.model).state_dict().items()}

    def take_snapshot(self) -> None:
        self._pool.append(self._weights())

    def learn(self, done: float) -> dict[str, float]:
        """Play one rollout and learn from it. `done`, the share of the budget spent, drives the schedules."""
        self.done = done
        self._selves[LATEST].agent.network.load_state_dict(self._weights())
        self._selves[PAST].agent.network.load_state_dict(self._pool[self._rng.integers(len(self._pool))])
        self.model.learn(self.settings.tables * self.settings.rollout, log_interval=None, reset_num_timesteps=False)
        hands, winnings = self.env.pop_totals()
        played = {"hands": hands, "bb_per_100": 100 * winnings / max(hands, 1)}
        return played | read_losses(self.model)

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        """All that `restore` needs to go on as if nothing had happened."""
        tensors = prefixed("policy.", self.model.policy.state_dict())
        tensors |= prefixed("optimizer.", moments_of(self.model.policy.optimizer))
        for index, weights in enumerate(self._pool):
            tensors |= prefixed(f"pool.{index}.", weights)
        tables = self.env.state_dict()
        arrays = {name: tables.pop(name) for name, value in list(tables.items()) if isinstance(value, np.ndarray)}
        tensors |= {f"tables.{name}": torch.from_numpy(array) for name, array in arrays.items()}
        tensors["torch_random"] = torch.get_rng_state()
        kind, key, *rest = np.random.get_state()  # noqa: NPY002 (SB3 shuffles with the global generator)
        numpy_random = [kind, np.asarray(key).tolist(), *rest]
        data = {"decisions": self.decisions, "pool": len(self._pool), "pool_random": self._rng.bit_generator.state}
        return tensors, data | {"tables": tables, "numpy_random": numpy_random}

    def restore(self, tensors: Tensors, data: dict[str, Any]) -> None:
        model = self.model
        model.policy.load_state_dict(under("policy.", tensors))
        load_moments(model.policy.optimizer, under("optimizer.", tensors))
        self._pool.clear()
        self._pool.extend(under(f"pool.{index}.", tensors) for index in range(data["pool"]))
        model.num_timesteps, self._rng.bit_generator.state = data["decisions"], data["pool_random"]
        arrays = {name: tensor.numpy() for name, tensor in under("tables.", tensors).items()}
        try:
            model._last_obs = self.env.load_state_dict(arrays | data["tables"])
            model._last_episode_starts = np.zeros(self.env.num_envs, bool)
        except ValueError:  # another release's tables: deal new hands, and not those of the start again
            self.env.seed(int(self._rng.integers(2**32)))
        torch.set_rng_state(tensors["torch_random"])
        np.random.set_state(tuple(data["numpy_random"]))  # noqa: NPY002

"""An SB3 learner at one seat of many tables, against baselines and its own earlier selves."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from omaha_agents import from_sb3, load
from omaha_agents.networks import NetworkAgent, sb3_network
from omaha_env import Agent
from omaha_env.plumbing import seed_key
from omaha_env.sb3 import make_vec_env
from omaha_experiments.config.algorithms import LATEST, PAST
from omaha_experiments.training.head_start import give_head_start
from omaha_experiments.training.job import TrainingJob
from omaha_experiments.training.learner import Learner
from omaha_experiments.training.pool import Pool, weights_of
from omaha_experiments.training.sb3.models import make_model, read_losses
from omaha_experiments.training.states import load_moments


class _Self:
    """A seat for one of the learner's selves. The tables are made before the learner is."""

    agent: NetworkAgent

    def act(self, view: Any, rng: np.random.Generator) -> np.ndarray:
        return self.agent.act(view, rng)


class SB3Learner(Learner):
    def __init__(self, job: TrainingJob, opponents: Mapping[str, Agent] | None = None) -> None:
        """`opponents` stand for names in the settings that are not to be loaded."""
        super().__init__(job)
        settings, self.done, self._selves = job.settings, 0.0, {LATEST: _Self(), PAST: _Self()}
        known = {**(opponents or {}), **self._selves}
        self.env = make_vec_env(
            settings.tables,
            job.rules,
            opponents=[known[name] if name in known else load(name) for name in settings.opponents],
            weights=list(settings.opponents.values()),
            encoding=job.encoding,
            bet_sizes=settings.bet_sizes,
            skip_after_fold=True,
        )
        self.model = make_model(self.env, settings, seed_key(job.seed, "training") % 2**32, lambda: self.done)
        self.policy = self.model.policy
        if settings.start is not None and not job.resuming:
            give_head_start(sb3_network(self.model), job.rules, settings)
        for seat in self._selves.values():
            seat.agent = self.agent()
        self._pool, self._rng = (
            Pool(sb3_network(self.model), settings.pool),
            np.random.default_rng(seed_key(job.seed, "pool")),
        )

    def agent(self, greedy: bool | None = None) -> NetworkAgent:
        job = self.job
        return cast(
            NetworkAgent, from_sb3(self.model, job.encoding, job.settings.bet_sizes, rules=job.rules, greedy=greedy)
        )

    def played(self) -> int:
        return self.env.played

    def take_snapshot(self) -> None:
        self._pool.add(sb3_network(self.model))

    def learn(self, done: float) -> dict[str, float]:
        self.done, settings = done, self.job.settings
        self._selves[LATEST].agent.network.load_state_dict(weights_of(sb3_network(self.model)))
        self._selves[PAST].agent.network.load_state_dict(self._pool.draw(self._rng))
        self.model.learn(settings.tables * settings.rollout, log_interval=None, reset_num_timesteps=False)
        self.decisions, (hands, winnings) = self.model.num_timesteps, self.env.pop_totals()
        return {"hands": hands, "bb_per_100": 100 * winnings / max(hands, 1)} | read_losses(self.model)

    def state_dict(self) -> dict[str, Any]:
        return {
            "decisions": self.decisions,
            "policy": self.policy.state_dict(),
            "moments": self.policy.optimizer.state_dict()["state"],
            "pool": self._pool.state_dict(),
            "random": self._rng.bit_generator.state,
            "env": self.env.state_dict(),
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.policy.load_state_dict(state["policy"])
        load_moments(self.policy.optimizer, state["moments"])
        self._pool.load_state_dict(state["pool"])
        self.decisions = self.model.num_timesteps = state["decisions"]
        self._rng.bit_generator.state = state["random"]
        try:
            self.model._last_obs = self.env.load_state_dict(state["env"])
            self.model._last_episode_starts = np.zeros(self.env.num_envs, bool)
        except ValueError:  # another release's tables: deal new hands, and not those of the start again
            self.env.seed(int(self._rng.integers(2**32)))

"""The regularised policy gradient at Omaha tables, as a run drives it."""

import dataclasses
import functools
import math
from collections.abc import Mapping
from typing import Any

import torch

from omaha_agents.networks import NetworkAgent
from omaha_env import Luck
from omaha_experiments.config.algorithms import LATEST, PAST
from omaha_experiments.training.averaging import agent_for_games
from omaha_experiments.training.collector import Collector
from omaha_experiments.training.job import TrainingJob
from omaha_experiments.training.learner import Learner
from omaha_experiments.training.networks import mlp
from omaha_experiments.training.policy_gradient.algorithm import PolicyGradient
from omaha_experiments.training.pool import Pool
from omaha_experiments.training.trajectories import Policy, Trajectories


class PolicyGradientLearner(Learner):
    """The agent is the average of the weights, and so are the snapshots that `past` draws from."""

    parallel = True

    def __init__(self, job: TrainingJob) -> None:
        super().__init__(job)
        settings, self._games, policy = job.settings, job.settings.games_from(job.rules), job.make_network()
        self._pool, self._past = Pool(policy, settings.pool), agent_for_games(policy, job, self._games)
        selves = {LATEST: None, PAST: self._past}
        opponents = [selves[name] if name in selves else job.opponent(name) for name in settings.opponents]
        self.collectors = [
            job.make_collector(
                rules=game,
                tables=max(settings.tables // len(self._games), 1),
                seed=job.own_seed(f"game {index}"),
                opponents=opponents,
                weights=list(settings.opponents.values()),
            )
            for index, game in enumerate(self._games)
        ]
        first, actions = self.collectors[0], len(self.collectors[0].actions)
        if settings.critic is None:
            critic = mlp([math.prod(first.shape) + Luck.FEATURES, *settings.widths, actions])
        else:
            critic = mlp([first.privileged_size, *settings.critic, actions])
        self.algorithm = PolicyGradient(
            policy, critic.to(job.device), actions, settings, job.own_seed("batches"), job.workers
        )

    def agent(self) -> NetworkAgent:
        return agent_for_games(self.algorithm.average, self.job, self._games)

    def take_snapshot(self) -> None:
        if PAST in self.job.settings.opponents:
            self._pool.add(self.algorithm.average)

    def _collect(self, collector: Collector, policy: Policy, exploration: float) -> Trajectories:
        batch = collector.collect(policy, exploration)
        if self.job.settings.critic is not None:
            return batch
        seen = torch.hstack([batch.obs.flatten(1).float(), batch.privileged[:, -Luck.FEATURES :]])
        return dataclasses.replace(batch, privileged=seen)

    def learn(self, done: float) -> dict[str, float]:
        if PAST in self.job.settings.opponents:
            self._past.network.load_state_dict(self._pool.draw(self.algorithm.rng))
        decisions, row = self.algorithm.learn(
            [functools.partial(self._collect, each) for each in self.collectors], done
        )
        self.decisions += decisions
        return row

    def state_dict(self) -> dict[str, Any]:
        state = {"decisions": self.decisions, "algorithm": self.algorithm.stored(), "pool": self._pool.state_dict()}
        return state | {"collectors": [collector.state_dict() for collector in self.collectors]}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.decisions = state["decisions"]
        self.algorithm.restore(state["algorithm"])
        self._pool.load_state_dict(state["pool"])
        for collector, stored in zip(self.collectors, state["collectors"], strict=True):
            collector.load_state_dict(stored)

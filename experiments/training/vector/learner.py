"""Regularised policy gradient in vector form, for two seats.

A sampled hand tells little of how often a rival bluffs or folds on its board. So each table follows a whole sample of
hands through its betting, as public chance sampling does for CFR (Johanson et al., 2012), and values every action of
every hand against the rival's range. An entropy bonus and a KL penalty are as in `regularised-pg`.
"""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from omaha_agents.networks import NetworkAgent, TwoTower
from omaha_env import Rules, Tables, View
from omaha_env.game import RIVER
from omaha_experiments.config.algorithms import TWO_TOWER, VECTOR
from omaha_experiments.config.train import TrainSection
from omaha_experiments.training.averaging import agent_for_games, newest_share, update_average
from omaha_experiments.training.job import TrainingJob
from omaha_experiments.training.learner import Learner
from omaha_experiments.training.policy_gradient.muon import Muon
from omaha_experiments.training.states import load_moments
from omaha_experiments.training.vector.deals import Deals
from omaha_experiments.training.vector.lookahead import changes_after_step
from omaha_experiments.training.vector.towers import StreetNetwork, Towers
from omaha_experiments.training.vector.tree import ACTOR, TreeSampler
from omaha_experiments.training.vector.values import Valued, value_streets

_MOMENTUM = 0.5  # more makes the seats chase each other in wider circles
_SLOW_SHARE = 0.3  # of the learning rate, for the heads and the biases
_WARM_UP = 20  # updates
_SHORTEST_AVERAGE = 100  # updates; a reference that moves faster joins the seats' circles instead of damping them
_FIRST_RECENCY = 4  # until there have been enough updates for that
_CRITIC_ALONE = 60  # updates in which a new critic catches up with a policy from `start`
_UNSCALED, _FLOOR = 0.05, -6  # a probability, and the log probability below which that part only lifts an action
_OFF_RANGE = 0.1  # added to each hand's weight, so that one learns to play where it seldom comes
_CRITIC_WEIGHT = 0.1
_MOST_PAIRS = 2**27  # of hands, over all the tables


class VectorPolicyGradient(Learner):
    """A decision is one public state, with all its hands. The agent is the average of the weights."""

    parallel = True

    @staticmethod
    def check(rules: Rules, settings: TrainSection) -> None:
        if settings.network != TWO_TOWER:
            raise ValueError(f"{VECTOR} takes only {TWO_TOWER} as its network; network_options set its size.")
        if settings.bet_sizes == "exact":
            raise ValueError(f"{VECTOR} needs bet_sizes that are fractions of the pot.")
        if settings.tables * settings.range_size**2 > _MOST_PAIRS:
            raise ValueError(f"tables times the square of range_size must be at most {_MOST_PAIRS:,}.")
        for game in settings.games_from(rules):
            if game.seats != 2:
                raise ValueError(f"{VECTOR} is for two seats, not {game.seats}: use regularised-pg.")
            if game.session is not None or game.betting == "mixed":
                raise ValueError(
                    f"{VECTOR} plays single hands of one structure. List structures and stacks in train.games instead."
                )
            Tables(game, 1, 0, None).reset()  # refuses a game in which nobody ever has a decision

    def __init__(self, job: TrainingJob) -> None:
        super().__init__(job)
        settings, policy = job.settings, job.make_network()
        assert isinstance(policy, TwoTower)
        self._games, self._rng = settings.games_from(job.rules), np.random.default_rng(job.own_seed("deals"))
        actions, dtype = settings.actions_for(job.rules), getattr(torch, settings.precision)
        self._sampler = TreeSampler(
            actions, settings.tree_width, settings.exploration, self._rng, job.device, settings.largest_bet
        )
        self.towers, self.updates = Towers(policy), 0
        self._working = copy.deepcopy(self.towers).to(dtype)
        learned, heads = (
            [*policy.parameters(), *self.towers.critic.parameters()],
            {policy.head.weight, self.towers.critic.weight},
        )
        self._optimizers = {
            Muon((part for part in learned if part.ndim == 2 and part not in heads), _MOMENTUM, dtype): 1.0,
            Muon((part for part in learned if part in heads), _MOMENTUM, dtype): _SLOW_SHARE,
            torch.optim.Adam([part for part in learned if part.ndim != 2], fused=True): _SLOW_SHARE,
        }

    def agent(self) -> NetworkAgent:
        return agent_for_games(self.towers.average, self.job, self._games)

    def _first_decisions(self, rules: Rules) -> View:
        tables = Tables(rules, self.job.settings.tables, int(self._rng.integers(2**63)), None)
        tables.reset()
        return tables.view()

    @torch.no_grad()
    def learn(self, done: float) -> dict[str, float]:
        settings, workers = self.job.settings, self.job.workers
        for exact, working in zip(self.towers.parameters(), self._working.parameters(), strict=True):
            working.copy_(exact).grad = None
        rules = self._games[(self.updates * workers.count + workers.rank) % len(self._games)]
        deals = Deals(rules, settings.tables, settings.range_size, self._rng, self.job.device)
        streets = self._sampler.sample(
            self._first_decisions(rules), deals, lambda cards: StreetNetwork(self._working, self.towers.policy, cards)
        )
        entropy, figures = settings.entropy * settings.last_entropy**done, []
        for street, levels in value_streets(streets):
            if settings.lookahead and street.levels[0].states.view.street[0] == RIVER:
                for valued, change in zip(levels, changes_after_step(street, settings.lookahead), strict=True):
                    valued.action_values.add_(change)
            of_values = [_CRITIC_WEIGHT * valued.critic_gradient for valued in levels]
            street.network.backward([self._policy_gradient(valued, entropy) for valued in levels], of_values)
            self.decisions += sum(int(np.count_nonzero(level.states.weight)) for level in street.levels)
            figures.append(_entropy_and_kl(levels[0]))
        rate = settings.learning_rate * (1 - 0.97 * done) * min((self.updates + 1) / _WARM_UP, 1)
        self._step(rate)
        spread, kl = torch.stack(figures).mean(0).tolist()
        return {"learning_rate": rate, "entropy": spread, "reference_kl": kl}

    def _policy_gradient(self, valued: Valued, entropy: float) -> Tensor:
        """Of the loss, by the logits."""
        level, pull, probs = valued.level, self.job.settings.pull, valued.level.probs
        gains = valued.action_values.div_(level.unit).sub_(level.log_probs, alpha=entropy + pull)
        gains.add_(level.reference, alpha=pull).sub_((gains * probs).sum(1, keepdim=True))
        # As in neural replicator dynamics (Hennes et al., 2020), part of the step does not shrink with the probability.
        unscaled = gains.clamp(-1, 1).mul_(torch.where(gains > 0, 1, (level.log_probs - _FLOOR).sigmoid_()))
        slopes = probs
        if level.overbets is not None:  # each is a choice of its own: whether it would beat the policy's play
            chances = level.log_probs.sigmoid()
            slopes = torch.where(level.overbets, chances * (1 - chances), probs)
            unscaled.mul_(torch.where(level.overbets & (gains > 0), 1 - chances, 1))
        gains.mul_(slopes).addcmul_(unscaled, level.legal, value=_UNSCALED)
        ascent = gains.addcmul_(probs, gains.sum(1, keepdim=True), value=-1)
        weight = torch.from_numpy(level.states.weight).to(probs)[:, None, None] * (level.unit / level.pot).sqrt()
        return ascent.mul_((level.states.ranges[:, ACTOR, None] + _OFF_RANGE) * -weight)

    def _step(self, rate: float) -> None:
        for exact, working in zip(self.towers.parameters(), self._working.parameters(), strict=True):
            exact.grad = None if working.grad is None else working.grad.float()
        self.job.workers.average_gradients(self.towers.parameters())
        if self.job.settings.start is not None and self.updates < _CRITIC_ALONE:
            self.towers.policy.zero_grad()
        for optimizer, share in self._optimizers.items():
            optimizer.param_groups[0]["lr"] = rate * share
            optimizer.step()
        self.updates += 1
        update_average(self.towers.average, self.towers.policy, self._newest_share())

    def _newest_share(self) -> float:
        settings = self.job.settings
        at_first = newest_share(self.updates, _FIRST_RECENCY) if settings.start is None else 0
        return min(newest_share(self.updates, settings.recency), max(at_first, 1 / _SHORTEST_AVERAGE))

    def state_dict(self) -> dict[str, Any]:
        moments = [optimizer.state_dict()["state"] for optimizer in self._optimizers]
        counts = {"decisions": self.decisions, "updates": self.updates, "random": self._rng.bit_generator.state}
        return counts | {"towers": self.towers.state_dict(), "moments": moments}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.decisions, self.updates = state["decisions"], state["updates"]
        self._rng.bit_generator.state = state["random"]
        self.towers.load_state_dict(state["towers"])
        for optimizer, moments in zip(self._optimizers, state["moments"], strict=True):
            load_moments(optimizer, moments)


def _entropy_and_kl(valued: Valued) -> Tensor:
    """At the first decisions of a street."""
    level = valued.level
    reach = level.probs * level.states.ranges[:, ACTOR, None]
    return torch.stack([(reach * part).sum(1).mean() for part in (-level.log_probs, level.log_probs - level.reference)])

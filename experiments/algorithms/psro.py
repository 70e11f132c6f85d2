"""Policy-space response oracles (Lanctot et al., 2017; arXiv 1711.00832).

A population of policies grows by one in each epoch. The oracle learns a best response to the meta-strategy, which is a
mixture of the population. Matches with the newcomer complete the table of payoffs, and the meta-solver finds the next
mixture in that table.

Where it departs from the paper:
- Positions rotate, so the game is symmetric and one population serves both seats.
- The meta-solver is Nash, as in the double oracle, or uniform, as in fictitious play, with no added exploration.
- The oracle is Q-learning on fresh hands, with values in pots. It goes on from the last epoch's, and not from scratch.
- A response is a sharp softmax of those values, so it mixes where they are close.
- A full population drops its lightest policy.
- The agent is one network, distilled from the mixture, so that it gives its probabilities in one pass.
"""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from omaha_agents import from_torch
from omaha_env import Agent, Rules
from omaha_experiments import Learner, TrainingJob, Trajectories, nash_mix

_MASKED = -1e9
_TEMPERATURE = 0.01  # of a response, in pots
_DISTILLED = 0.5  # decisions, for each that the oracle learns from
_UNUSED = 1e-4  # a weight in the meta-strategy


def _log_policy(network: nn.Module, obs: Tensor, mask: Tensor) -> Tensor:
    return network(obs).masked_fill(~mask, _MASKED).log_softmax(1)


class Response(nn.Module):
    """A policy of the population, from a frozen copy of a Q-network."""

    def __init__(self, q_network: nn.Module) -> None:
        super().__init__()
        self.q_network = copy.deepcopy(q_network).eval().requires_grad_(False)

    def forward(self, obs: Tensor) -> Tensor:
        return self.q_network(obs) / _TEMPERATURE


class PSRO(Learner):
    @staticmethod
    def check(rules: Rules, settings: Any) -> None:
        if rules.seats != 2 or rules.session is not None:
            raise ValueError(
                "psro is for single hands between two players: it needs rules.seats: 2 and no rules.session."
            )
        if settings.pool < 2:
            raise ValueError("psro needs room for a population: set train.pool to 2 or more.")

    def __init__(self, job: TrainingJob) -> None:
        super().__init__(job)
        self.training = job.make_collector(opponents=[], privileged=None)
        self.simulation = job.make_collector(opponents=[], privileged=None, seed=job.own_seed("meta-game"))
        self.oracle, self.distilled = job.make_network(), job.make_network()
        self.oracle_optimizer = torch.optim.Adam(self.oracle.parameters(), fused=True)
        self.distilling_optimizer = torch.optim.Adam(self.distilled.parameters(), fused=True)
        self.population: list[nn.Module] = [Response(self.oracle)]
        self.payoffs, self.meta_strategy = np.zeros((1, 1)), np.ones(1)
        self.epoch, self.epoch_began = 1, 0
        self._seat_meta_strategy()

    def learn(self, done: float) -> dict[str, float]:
        settings = self.job.settings
        for optimizer in (self.oracle_optimizer, self.distilling_optimizer):
            optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - 0.9 * done)
        row = self._train_oracle(epsilon=settings.exploration * (1 - 0.7 * done))
        if self.decisions - self.epoch_began >= settings.response_decisions:
            self._add_to_population(Response(self.oracle))
            self._seat_meta_strategy()
            self._distil()
            self.epoch, self.epoch_began = self.epoch + 1, self.decisions
        return row | {"epoch": self.epoch, "support": len(self._support())}

    def _support(self) -> np.ndarray:
        return np.flatnonzero(self.meta_strategy > _UNUSED)

    def _seat_meta_strategy(self) -> None:
        """The oracle's opponent is drawn from it for each hand."""
        opponents = [self.job.make_agent(self.population[index]) for index in self._support()]
        self.training.set_opponents(opponents, self.meta_strategy[self._support()].tolist())

    def _minibatches(self, batch: Trajectories) -> tuple[Tensor, ...]:
        order = torch.randperm(len(batch)).to(self.job.device)
        return order.tensor_split(max(len(batch) // self.job.settings.batch_size, 1))

    def _train_oracle(self, epsilon: float) -> dict[str, float]:
        batch = self.training.collect(lambda obs: self.oracle(obs) / _TEMPERATURE, epsilon)
        with torch.no_grad():
            best = self.oracle(batch.obs).masked_fill(~batch.mask, _MASKED).amax(1) * batch.pot
        targets = (batch.reward + best[batch.next] * (batch.next >= 0)) / batch.pot
        for rows in (rows for _ in range(self.job.settings.epochs) for rows in self._minibatches(batch)):
            values = self.oracle(batch.obs[rows]).gather(1, batch.action[rows, None])[:, 0]
            (loss := nn.functional.mse_loss(values, targets[rows])).backward()
            nn.utils.clip_grad_norm_(self.oracle.parameters(), 1.0)  # an all-in can be worth many pots
            self.oracle_optimizer.step()
            self.oracle_optimizer.zero_grad()
        self.decisions += len(batch)
        return {"value_loss": loss.item()}

    def _add_to_population(self, response: nn.Module) -> None:
        """Complete the table of payoffs, and solve it."""
        settings, kept = self.job.settings, np.arange(len(self.population))
        if len(kept) >= settings.pool:
            kept = np.delete(kept, self.meta_strategy.round(6).argmin())
        self.population = [*(self.population[index] for index in kept), response]
        self.payoffs = np.pad(self.payoffs[np.ix_(kept, kept)], (0, 1))
        for index, policy in enumerate(self.population[:-1]):
            self.payoffs[-1, index] = self._simulate(response, policy)
            self.payoffs[index, -1] = -self.payoffs[-1, index]
        uniform = np.full(len(self.population), 1 / len(self.population))
        self.meta_strategy = nash_mix(self.payoffs) if settings.meta_solver == "nash" else uniform

    def _simulate(self, policy: nn.Module, opponent: nn.Module) -> float:
        self.simulation.set_opponents({1: self.job.make_agent(opponent)})
        means = []
        for _ in range(-(-self.job.settings.meta_hands // self.job.settings.tables)):
            self.simulation.collect(policy)
            means.append(self.simulation.payoffs()[:, 0].mean())
        return float(np.mean(means))

    @torch.no_grad()
    def mixture(self, batch: Trajectories) -> Tensor:
        """The meta-strategy as one behaviour strategy: each policy counts by its weight and its own reach."""
        support = self._support()
        log_probs = torch.stack([_log_policy(self.population[index], batch.obs, batch.mask) for index in support])
        taken = log_probs.gather(2, batch.action.expand(len(support), -1)[..., None])[..., 0]
        log_reach, earlier = torch.zeros_like(taken), (batch.next >= 0).nonzero()[:, 0]
        while len(earlier):  # each pass reaches one decision further
            log_reach[:, batch.next[earlier]] = log_reach[:, earlier] + taken[:, earlier]
            earlier = batch.next[earlier][batch.next[batch.next[earlier]] >= 0]
        weights = (log_reach + taken.new_tensor(self.meta_strategy[support]).log()[:, None]).softmax(0)
        return (weights[..., None] * log_probs.exp()).sum(0)

    def _distil(self) -> None:
        self.simulation.set_opponents([])
        wanted = _DISTILLED * self.job.settings.response_decisions
        while wanted > 0:
            batch = self.simulation.collect(self.distilled, exploration=0.05)
            targets, wanted = self.mixture(batch), wanted - len(batch)
            for rows in self._minibatches(batch):
                log_probs = _log_policy(self.distilled, batch.obs[rows], batch.mask[rows])
                (-(targets[rows] * log_probs).sum(1).mean()).backward()
                self.distilling_optimizer.step()
                self.distilling_optimizer.zero_grad()

    def agent(self) -> Agent:
        job = self.job
        if self.epoch == 1:  # nothing is distilled yet
            return from_torch(self.oracle, job.encoding, job.settings.bet_sizes, rules=job.rules, greedy=True)
        return job.make_agent(self.distilled)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.population = [Response(self.oracle) for _ in state["population"]]
        super().load_state_dict(state)
        self._seat_meta_strategy()

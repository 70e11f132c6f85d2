"""Regularised policy gradient: one policy plays its seats, and learns from each seat's own return.

Plain self-play circles around an equilibrium. Three things make it settle: an entropy bonus (Rudolph et al., 2025), a
KL penalty towards a reference policy (as in NashPG, 2025), and an average of the weights. The average is both the
reference and the agent that plays in the end. Nothing here knows which game it is playing.
"""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from omaha_experiments.config.train import TrainSection
from omaha_experiments.training.averaging import newest_share, update_average
from omaha_experiments.training.generators import flushing_denormals
from omaha_experiments.training.policy_gradient.muon import Muon, split_for_muon
from omaha_experiments.training.states import load_moments
from omaha_experiments.training.trajectories import MASKED, Policy, Trajectories, forward
from omaha_experiments.training.workers import Workers

Collect = Callable[[Policy, float], Trajectories]  # a round of hands, from a policy and its share of exploration
Minibatch = tuple[Tensor, Tensor]  # rows, and their weights

_LOG_BARRIER = 0.4  # of the entropy's weight
_OVERBET_PENALTY = 0.2  # of the chips beyond a pot-sized raise, at the start
_OVER_THE_LARGEST = 0.25  # pots, to the end: such a bet stays rare, but is made often enough to learn its answer
_CRITIC_SCALE = 0.3  # values are a small part of the stakes, and must be finer than logits
_ADAM_SHARE = 0.3  # of the learning rate: a last layer's inputs are all positive, so its steps add up
_MAX_RATIO = 2.0
_WARM_UP = 0.1  # of the budget, in which a policy with a head start waits for its critic


class Schedule(NamedTuple):
    """The settings that change in the course of training."""

    learning_rate: float
    entropy: float
    exploration: float
    overbet_penalty: float
    policy_learns: bool


class Targets(NamedTuple):
    """What is learned from each decision. Advantages are in pots, or more where the policy often overbets."""

    advantages: Tensor  # of every action, by the critic
    residual: Tensor  # what the action played gained beyond the critic's value of it
    value: Tensor  # for the critic: the return as a share of the action's stakes
    weight: Tensor


def schedule_at(done: float, settings: TrainSection) -> Schedule:
    fresh = settings.start is None
    return Schedule(
        learning_rate=settings.learning_rate * (1 - 0.97 * done),
        entropy=settings.entropy * settings.last_entropy**done,
        exploration=settings.exploration * (1 - 0.7 * done),
        # Beginners pay off any all-in, and two who only shove or fold never learn the rest of the game.
        overbet_penalty=_OVERBET_PENALTY * max(1 - 4 * done, 0) ** 2 * fresh,
        policy_learns=fresh or done >= _WARM_UP,
    )


def lambda_returns(batch: Trajectories, expected: Tensor, chosen: Tensor, trace: Tensor) -> Tensor:
    """Returns as in Retrace (Munos et al., 2016).

    At each of the seat's later decisions, the critic's value of the `chosen` action is swapped for the value that its
    policy `expected`, which takes the luck of that draw out; the rest counts in proportion to `trace`.
    """
    bootstrap = (expected - trace * chosen)[batch.next] * (batch.next >= 0)
    return batch.sum_ahead(batch.reward + bootstrap, trace[batch.next])


def _by_action(rows: Tensor) -> Tensor:
    """(actions, rows). Sums along a short last axis are several times slower on a CPU."""
    return rows.T.contiguous()


class PolicyGradient(nn.Module):
    def __init__(
        self, policy: nn.Module, critic: nn.Module, actions: int, settings: TrainSection, seed: int, workers: Workers
    ) -> None:
        """The `critic` gives a value for each action from `Trajectories.privileged`."""
        super().__init__()
        self.policy, self.critic, self.average = policy, critic, copy.deepcopy(policy).eval().requires_grad_(False)
        self.settings, self.workers, self.rng, self.updates = settings, workers, np.random.default_rng(seed), 0
        matrices, others = split_for_muon([policy, critic], actions)
        self.optimizers = [
            Muon(matrices, dtype=getattr(torch, settings.precision)),
            torch.optim.Adam(others, fused=True),
        ]

    @flushing_denormals()
    def learn(self, games: Sequence[Collect], done: float) -> tuple[int, dict[str, float]]:
        """Play one rollout and learn from it. `done`, the share of the budget spent, drives the schedule."""
        settings, now, workers = self.settings, schedule_at(done, self.settings), self.workers
        with self._precision():
            parts, mean_size = list[Trajectories](), 0.0
            while mean_size < settings.tables * settings.rollout:
                parts += [collect(self.policy, now.exploration) for collect in games]
                mean_size = workers.sum(sum(map(len, parts)))[0] / workers.count
            batch = Trajectories.concatenate(parts)
            targets = self._targets(batch, now)

        for optimizer, share in zip(self.optimizers, (1, _ADAM_SHARE), strict=True):
            optimizer.param_groups[0]["lr"] = now.learning_rate * share
        steps, minibatches = max(int(mean_size * settings.sample_share) // settings.batch_size, 1), list[Minibatch]()
        for _ in range(settings.epochs):
            chosen, weights = self._sample(batch, targets, at_least=steps)
            minibatches += zip(chosen.tensor_split(steps), weights.tensor_split(steps), strict=True)
        figures = self._descend(batch, targets, minibatches, now)
        self.updates += 1
        update_average(self.average, self.policy, newest_share(self.updates, settings.recency))
        entropy, kl, loss = torch.stack(figures).mean(0).tolist()
        return len(batch), {
            "learning_rate": now.learning_rate,
            "entropy": entropy,
            "reference_kl": kl,
            "value_loss": loss,
        }

    def _precision(self) -> torch.autocast:
        device = next(self.critic.parameters()).device.type
        return torch.autocast(device, torch.bfloat16, enabled=self.settings.precision == "bfloat16")

    def _targets(self, batch: Trajectories, now: Schedule) -> Targets:
        """The critic values every action, played or not; what the played one really gained corrects it."""
        probs, stakes, action = _by_action(batch.probs), _by_action(batch.stakes), batch.action[None]
        values = _by_action(forward(self.critic, batch.privileged)) * stakes * _CRITIC_SCALE
        expected, chosen, gae_lambda = (probs * values).sum(0), values.gather(0, action)[0], self.settings.gae_lambda
        trace = (probs.gather(0, action)[0] / batch.log_prob.exp()).clamp(max=1)
        # The critic learns from whole returns: where pots grow fast, learning from its own values runs away.
        returns, smoothed = (lambda_returns(batch, expected, chosen, trace * share) for share in (1, gae_lambda))

        scale = torch.maximum(batch.pot, (probs * stakes).sum(0) / 3)
        penalty = now.overbet_penalty * (stakes - 3 * batch.pot).clamp(min=0)
        if (largest := self.settings.largest_bet) is not None:
            penalty += _OVER_THE_LARGEST * batch.pot * (stakes > (1 + 2 * largest) * batch.pot)
        weight = batch.pot.sqrt()  # large pots matter more, but are noisier
        return Targets(
            advantages=((values - penalty - expected) * batch.mask.T / scale).T.contiguous(),
            residual=gae_lambda * (smoothed - chosen) / scale,
            value=returns / torch.maximum(stakes.gather(0, action)[0], batch.pot),
            weight=weight / weight.mean(),
        )

    def _sample(self, batch: Trajectories, targets: Targets, at_least: int) -> tuple[Tensor, Tensor]:
        """A shuffled `sample_share` of the decisions, and their weights.

        Those with most to teach are likeliest, and count for less in proportion, so the gradient keeps its mean.
        """
        share, weight = self.settings.sample_share, targets.weight
        if share == 1 or len(batch) * share < 8 * at_least:
            order = np.resize(self.rng.permutation(len(batch)), max(len(batch), at_least))
            return (rows := torch.from_numpy(order).to(weight.device)), weight[rows]
        priority = (batch.probs * targets.advantages.abs()).sum(1) + targets.residual.abs()
        priority = weight * (priority + 0.5 * priority.mean() + 1e-6)
        chance = (priority * share / priority.mean()).clamp(max=1)
        kept = np.flatnonzero(self.rng.random(len(batch)) < chance.cpu().numpy())
        rows = torch.from_numpy(self.rng.permutation(kept)).to(weight.device)
        return rows, (weight / chance)[rows] * len(rows) / len(batch)

    def _descend(
        self, batch: Trajectories, targets: Targets, minibatches: list[Minibatch], now: Schedule
    ) -> list[Tensor]:
        """The networks take turns, so that the workers average the gradient of each while they work out the other's."""
        figures, policy_gradient = [], None
        for rows, weight in minibatches:
            value_loss = self._value_loss(batch, targets, rows)
            (weight * value_loss).mean().backward()
            critic_gradient = self.workers.start_averaging(self.critic.parameters())
            self._step(policy_gradient)
            objective, entropy, kl = self._objective(batch, targets, rows, now)
            if now.policy_learns:
                (-weight * objective).mean().backward()
                policy_gradient = self.workers.start_averaging(self.policy.parameters())
            self._step(critic_gradient)
            plain = weight / targets.weight[rows]  # undoes the sampling alone
            figures.append((torch.stack([entropy, kl, value_loss]).detach() * plain).sum(1) / plain.sum())
        self._step(policy_gradient)
        return figures

    def _step(self, gradient: Callable[[], None] | None) -> None:
        """Only the network whose `gradient` this puts in place moves."""
        if gradient is not None:
            gradient()
            for optimizer in self.optimizers:
                optimizer.step()
                optimizer.zero_grad()

    def _value_loss(self, batch: Trajectories, targets: Targets, rows: Tensor) -> Tensor:
        with self._precision():
            values = self.critic(batch.privileged.index_select(0, rows))
        return (values.float().gather(1, batch.action[rows, None])[:, 0] * _CRITIC_SCALE - targets.value[rows]) ** 2

    def _objective(self, batch: Trajectories, targets: Targets, rows: Tensor, now: Schedule) -> tuple[Tensor, ...]:
        """What the policy maximises at each row, and its entropy and KL divergence there."""
        obs, action, legal = batch.obs.index_select(0, rows), batch.action[rows][None], _by_action(batch.mask[rows])
        with self._precision():
            logits, reference = self.policy(obs), forward(self.average, obs)
        masked = MASKED * ~legal
        log_probs = (_by_action(logits.float()) + masked).log_softmax(0)
        probs = log_probs.exp() * legal
        ratio = (log_probs.gather(0, action)[0] - batch.log_prob[rows]).exp().clamp(max=_MAX_RATIO)
        gain = (probs * _by_action(targets.advantages[rows])).sum(0) + ratio * targets.residual[rows]
        entropy = -(probs * log_probs).sum(0)
        # The entropy bonus alone lets a move die out before the policy has learned when it is good.
        log_barrier = (log_probs * legal).sum(0)
        kl = (probs * (log_probs - (_by_action(reference) + masked).log_softmax(0))).sum(0)
        return gain + now.entropy * (entropy + _LOG_BARRIER * log_barrier) - self.settings.pull * kl, entropy, kl

    def stored(self) -> dict[str, Any]:
        networks = {name: network.state_dict() for name, network in self.named_children()}
        moments = [optimizer.state_dict()["state"] for optimizer in self.optimizers]
        return networks | {"moments": moments, "updates": self.updates, "random": self.rng.bit_generator.state}

    def restore(self, state: Mapping[str, Any]) -> None:
        for name, network in self.named_children():
            network.load_state_dict(state[name])
        for optimizer, moments in zip(self.optimizers, state["moments"], strict=True):
            load_moments(optimizer, moments)
        self.updates, self.rng.bit_generator.state = state["updates"], state["random"]

"""Regularised policy gradient: one policy plays every seat, and learns from each seat's own return.

Plain self-play circles around an equilibrium. Three things make it settle: an entropy bonus (Rudolph et al., 2025), a
pull towards a reference policy (as in NashPG, 2025), and an average of the weights. The average is both the reference
and the agent that plays in the end. Nothing here knows which game it is playing.
"""

import copy
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from omaha_env import sample_moves
from omaha_experiments.config.schema import TrainSection
from omaha_experiments.training.policy_gradient.muon import Muon
from omaha_experiments.training.policy_gradient.rollouts import Game, Turn, returns_of

_MASKED = -1e4  # a logit; minus infinity would turn gradients into NaN
_RECENCY = 16  # the average weighs update n by n to this power, so it is mostly the last tenth of training so far
_BARRIER = 0.4  # of the entropy's weight
_OVERBET_TOLL = 0.2  # of the chips beyond a pot-sized raise, at the start
_CRITIC_SCALE = 0.3  # values are a small part of the stakes, and must be finer than logits
_ADAM_SHARE = 0.3  # of the learning rate: a last layer's inputs are all positive, so its steps add up
_MOST_RATIO = 2.0
_WARM_UP = 0.1  # of the budget, in which a policy with a head start waits for its critic
_AT_ONCE = 2048  # rows whose activations fit the processor's cache


class Schedule(NamedTuple):
    """The settings that change in the course of training."""

    learning_rate: float
    entropy: float
    exploration: float
    toll: float
    policy_learns: bool


class Batch(NamedTuple):
    """Decisions to learn from. Gains are in swings: the pot, or more where the policy often bets beyond it."""

    sight: Tensor  # the observation, and then what is hidden
    masked: Tensor  # added to the logits
    action: Tensor
    chance: Tensor  # that the action had of being played
    reference: Tensor  # log-probabilities
    advantages: Tensor  # of every action, by the critic
    surprise: Tensor  # what the action gained beyond the critic's value of it
    target: Tensor  # for the critic: the gain as a share of the action's stakes
    weight: Tensor


def schedule_at(done: float, settings: TrainSection) -> Schedule:
    fresh = settings.start is None
    return Schedule(
        learning_rate=settings.learning_rate * (1 - 0.97 * done),
        entropy=settings.entropy * settings.last_entropy**done,
        exploration=settings.exploration * (1 - 0.7 * done),
        # Beginners pay off any all-in, and two who only shove or fold never learn the rest of the game.
        toll=_OVERBET_TOLL * max(1 - 4 * done, 0) ** 2 * fresh,
        policy_learns=fresh or done >= _WARM_UP,
    )


def network(widths: Sequence[int]) -> nn.Sequential:
    linears = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths)]
    for linear in linears:
        nn.init.orthogonal_(linear.weight, 2**0.5)
        nn.init.zeros_(linear.bias)
    return nn.Sequential(*[layer for linear in linears for layer in (linear, nn.ReLU(inplace=True))][:-1])


class PolicyGradient:
    def __init__(self, sizes: tuple[int, int, int], settings: TrainSection, seed: int) -> None:
        """`sizes` are the widths of a `Turn`'s `obs`, `hidden` and `mask`."""
        self.seen, hidden, actions = sizes
        self.settings, self.rng, self.device = settings, np.random.default_rng(seed), torch.device(settings.device)
        self.decisions = self.updates = 0
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(int(self.rng.integers(2**63)))
            self.policy = network([self.seen, *settings.network, actions]).to(self.device)
            self.critic = network([self.seen + hidden, *settings.network, actions]).to(self.device)
        self.average = copy.deepcopy(self.policy).requires_grad_(False)
        inner = [part for net in (self.policy, self.critic) for part in net[:-1].parameters()]
        rest = [*(part for part in inner if part.ndim == 1), *self.policy[-1].parameters()]
        self.optimizers = [
            Muon(part for part in inner if part.ndim == 2),
            torch.optim.Adam([*rest, *self.critic[-1].parameters()]),
        ]

    def learn(self, games: Sequence[Game], done: float) -> dict[str, float]:
        """Play one rollout and learn from it. `done`, the share of the budget spent, drives the schedule."""
        settings, now = self.settings, schedule_at(done, self.settings)
        parts: list[Batch] = []
        while sum(len(part.action) for part in parts) < settings.tables * settings.rollout:
            parts += [self._play(game, now) for game in games]
        batch = Batch(*map(torch.cat, zip(*parts, strict=True))) if len(parts) > 1 else parts[0]

        for optimizer, share in zip(self.optimizers, (1, _ADAM_SHARE), strict=True):
            optimizer.param_groups[0]["lr"] = now.learning_rate * share
        size, figures = len(batch.action), []
        for _ in range(settings.epochs):
            order = self._tensor(self.rng.permutation(size))
            for rows in order.tensor_split(max(size // settings.batch_size, 1)):
                figures.append(self._step(Batch(*(part.index_select(0, rows) for part in batch)), now))

        self.decisions, self.updates = self.decisions + size, self.updates + 1
        for mean, weights in zip(self.average.parameters(), self.policy.parameters(), strict=True):
            mean.lerp_(weights.detach(), (_RECENCY + 1) / (_RECENCY + self.updates))
        entropy, drift, loss = torch.stack(figures).mean(0).tolist()
        return {"learning_rate": now.learning_rate, "entropy": entropy, "reference_kl": drift, "value_loss": loss}

    @torch.no_grad()
    def _play(self, game: Game, now: Schedule) -> Batch:
        """One hand at every table. A few moves are made at random, so that no line of play goes unseen."""
        turns, draws, turn = [], [], game.deal()
        while len(turn.table):
            logits = self._run(self.policy, self._tensor(turn.obs)) + _MASKED * ~turn.mask
            probs = np.exp(logits - logits.max(1, keepdims=True))
            probs /= probs.sum(1, keepdims=True)
            chances = (1 - now.exploration) * probs + now.exploration * turn.mask / turn.mask.sum(1, keepdims=True)
            actions = sample_moves(np.broadcast_to(np.arange(probs.shape[1]), probs.shape), chances, self.rng)
            turns.append(turn)
            draws.append((probs, actions, chances[np.arange(len(actions)), actions]))
            turn = game.play(actions)
        return self._judge(turns, game.scores(), now, *map(np.concatenate, zip(*draws, strict=True)))

    def _judge(
        self,
        turns: list[Turn],
        scores: np.ndarray,
        now: Schedule,
        probs: np.ndarray,
        actions: np.ndarray,
        chance: np.ndarray,
    ) -> Batch:
        """The critic values every action, played or not; what the played one really gained corrects it."""
        whole, played = Turn(*map(np.concatenate, zip(*turns, strict=True))), (np.arange(len(actions)), actions)
        sight, masked = self._tensor(np.hstack([whole.obs, whole.hidden])), self._tensor(_MASKED * ~whole.mask)
        values = self._run(self.critic, sight) * whole.stakes * _CRITIC_SCALE
        expected, chosen, trust = (probs * values).sum(1), values[played], self.settings.gae_lambda
        trace = np.minimum(probs[played] / chance, 1)
        # The critic learns from whole returns: where pots grow fast, learning from its own values runs away.
        returns, smoothed = (returns_of(turns, scores, expected, chosen, trace * share) for share in (1, trust))

        swing = np.maximum(whole.pot, (probs * whole.stakes).sum(1) / 3)
        toll = now.toll * np.maximum(whole.stakes - 3 * whole.pot[:, None], 0)
        weight = np.sqrt(whole.pot)  # large pots matter more, but are noisier
        return Batch(
            sight=sight,
            masked=masked,
            action=self._tensor(actions),
            chance=self._tensor(chance),
            reference=(self._tensor(self._run(self.average, sight[:, : self.seen])) + masked).log_softmax(1),
            advantages=self._tensor((values - toll - expected[:, None]) * whole.mask / swing[:, None]),
            surprise=self._tensor(trust * (smoothed - chosen) / swing),
            target=self._tensor(returns / np.maximum(whole.stakes[played], whole.pot)),
            weight=self._tensor(weight / weight.mean()),
        )

    def _step(self, batch: Batch, now: Schedule) -> Tensor:
        action = batch.action[:, None]
        log_probs = (self.policy(batch.sight[:, : self.seen]) + batch.masked).log_softmax(1)
        probs = log_probs.exp()
        ratio = (probs.gather(1, action)[:, 0] / batch.chance).clamp(max=_MOST_RATIO)
        gain = (probs * batch.advantages).sum(1) + ratio * batch.surprise
        entropy = -(probs * log_probs).sum(1)
        # The entropy bonus alone lets a move die out before the policy has learned when it is good.
        barrier = (log_probs * (batch.masked == 0)).sum(1)
        drift = (probs * (log_probs - batch.reference)).sum(1)
        objective = gain + now.entropy * (entropy + _BARRIER * barrier) - self.settings.pull * drift
        error = (self.critic(batch.sight).gather(1, action)[:, 0] * _CRITIC_SCALE - batch.target) ** 2

        for optimizer in self.optimizers:
            optimizer.zero_grad()
        (batch.weight * (error - objective if now.policy_learns else error)).mean().backward()
        for optimizer in self.optimizers:
            optimizer.step()
        return torch.stack([entropy, drift, error]).detach().mean(1)

    def _run(self, net: nn.Module, inputs: Tensor) -> np.ndarray:
        return torch.cat([net(part) for part in inputs.split(_AT_ONCE)]).cpu().numpy()

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32 if array.dtype.kind == "f" else None, device=self.device)

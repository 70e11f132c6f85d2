"""Deep counterfactual regret minimisation (Brown, Lerer, Gross and Sandholm, 2019; arXiv 1811.00164).

Each iteration traverses the game by external sampling. An advantage network, fitted to a reservoir of sampled regrets,
gives the next strategy by regret matching. A strategy network, fitted to a reservoir of those strategies, is the
agent. Both weigh iteration t by t, as in linear CFR.

Where it departs from the paper:
- One advantage network serves both seats, so they are updated together, and not in turn.
- The networks are trained on from where they were, for a few steps an iteration, and never from scratch.
- All the traversals of an iteration advance together, and the branches of one share its cards to come.
- Of several raise sizes the traverser follows one at random, with the call's value as a baseline for the rest.
  Following all of them would grow a no-limit tree without bound.
- Regrets are in pots, and the strategy network's loss is cross-entropy.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from omaha_env import Agent, Rules, Tables, sample_moves
from omaha_experiments import Learner, ReservoirBuffer, TrainingJob

_TRAVERSER = 0  # the button falls at random, so one seat meets both positions
_CALL, _FIRST_RAISE = 1, 2  # actions
_MASKED = -1e9
_DECISIONS_A_TABLE = 8  # where traversals are longer, an iteration has fewer of them


class Level(NamedTuple):
    """The decisions at one depth of all the traversals, and the branches that are followed from them."""

    obs: Tensor
    mask: np.ndarray
    strategy: np.ndarray
    pot: np.ndarray
    is_traverser: np.ndarray
    followed: np.ndarray  # (decisions, actions)
    payoffs: np.ndarray  # the traverser's, by branch; NaN where the hand goes on


def regret_matching(advantages: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """In proportion to the positive advantages, or the best action if there are none."""
    legal = np.where(mask, advantages, -np.inf)
    weights = np.where((best := legal.max(1, keepdims=True)) > 0, np.maximum(legal, 0), legal == best)
    return weights / weights.sum(1, keepdims=True)


class DeepCFR(Learner):
    @staticmethod
    def check(rules: Rules, settings: Any) -> None:
        if rules.seats != 2 or rules.session is not None:
            raise ValueError(
                "deep-cfr is for single hands between two players: it needs rules.seats: 2 and no rules.session."
            )
        Tables(rules, 1, 0, None).reset()  # refuses a game in which nobody ever has a decision

    def __init__(self, job: TrainingJob) -> None:
        super().__init__(job)
        self.advantage_network, self.strategy_network = job.make_network(), job.make_network()
        self.optimizer = torch.optim.Adam(
            [*self.advantage_network.parameters(), *self.strategy_network.parameters()], fused=True
        )
        self.advantage_memory = ReservoirBuffer(job.settings.memory, job.own_seed("advantages"))
        self.strategy_memory = ReservoirBuffer(job.settings.memory, job.own_seed("strategies"))
        self.rng, self.iteration = np.random.default_rng(job.own_seed("traversals")), 0
        self.traversals = min(job.settings.tables, 64)

    def learn(self, done: float) -> dict[str, float]:
        settings, self.iteration = self.job.settings, self.iteration + 1
        levels = self._traverse()
        self._remember(levels)
        self.decisions += (count := sum(len(level.mask) for level in levels))
        fitting = _DECISIONS_A_TABLE * settings.tables * self.traversals // max(count, 1)
        self.traversals = min(max(fitting, 1), settings.tables)

        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - 0.9 * done)
        losses = []
        for _ in range(settings.epochs * count // (2 * settings.batch_size) + 1):  # each memory got about half
            both = torch.stack([self._advantage_loss(), self._strategy_loss()])
            both.sum().backward()
            torch.nn.utils.clip_grad_norm_(self.advantage_network.parameters(), 1.0)
            self.optimizer.step()
            self.optimizer.zero_grad()
            losses.append(both.detach())
        value_loss, policy_loss = torch.stack(losses).mean(0).tolist()
        return {"iteration": self.iteration, "value_loss": value_loss, "policy_loss": policy_loss}

    @torch.no_grad()
    def _traverse(self) -> list[Level]:
        """External sampling: the traverser tries its actions, and the opponent draws one from its strategy."""
        job, seed = self.job, int(self.rng.integers(2**63))
        tables = Tables(job.rules, self.traversals, seed, job.encoding, job.settings.bet_sizes, deal_on=False)
        step, levels = tables.reset(), []
        self.advantage_network.eval()
        while len(rows := np.flatnonzero(step.seat >= 0)):
            obs, mask = torch.from_numpy(step.obs[rows]).to(job.device), step.mask[rows].astype(bool)
            strategy = regret_matching(self.advantage_network(obs).cpu().numpy(), mask)
            view, is_traverser = tables.view(rows), step.seat[rows] == _TRAVERSER
            followed = np.where(is_traverser[:, None], self._to_try(mask), self._draw(strategy))
            parents, actions = np.nonzero(followed)
            tables = tables.take(rows[parents])
            step = tables.step(actions)
            payoffs = np.where(step.seat < 0, tables.payoffs()[:, _TRAVERSER], np.nan)
            pot = (view.pot + view.to_call) / job.rules.blinds[1]
            levels.append(Level(obs, mask, strategy, pot, is_traverser, followed, payoffs))
        self.advantage_network.train()
        return levels

    def _draw(self, weights: np.ndarray) -> np.ndarray:
        """True for one action a row, or for none where no action has any weight."""
        actions = np.broadcast_to(np.arange(weights.shape[1]), weights.shape)
        padded = weights + (weights.sum(1, keepdims=True) == 0)
        return (actions == sample_moves(actions, padded, self.rng)[:, None]) & (weights > 0)

    def _to_try(self, mask: np.ndarray) -> np.ndarray:
        return np.hstack([mask[:, :_FIRST_RAISE], self._draw(mask[:, _FIRST_RAISE:])])

    def _remember(self, levels: list[Level]) -> None:
        """Values come back up. The traverser's regrets go to one memory, and the opponent's strategy to the other."""
        values = np.empty(0)
        for level in reversed(levels):
            by_branch, by_action = level.payoffs.copy(), np.zeros(level.mask.shape)
            by_branch[np.isnan(by_branch)] = values
            by_action[level.followed] = by_branch
            sampled = by_action.sum(1)  # the opponent followed one action
            call, raises = by_action[:, [_CALL]], np.s_[:, _FIRST_RAISE:]
            sizes = level.mask[raises].sum(1, keepdims=True)
            by_action[raises] = call + level.followed[raises] * sizes * (by_action[raises] - call)
            values = np.where(level.is_traverser, (level.strategy * by_action).sum(1), sampled)
            regrets = (by_action - values[:, None]) / level.pot[:, None]
            self._store(self.advantage_memory, level, level.is_traverser, regrets)
            self._store(self.strategy_memory, level, ~level.is_traverser, level.strategy)

    def _store(self, memory: ReservoirBuffer, level: Level, rows: np.ndarray, targets: np.ndarray) -> None:
        obs = level.obs[rows]
        memory.add(
            obs=obs.half() if obs.is_floating_point() else obs,
            mask=torch.from_numpy(level.mask[rows]).to(obs.device),
            target=torch.from_numpy(targets[rows]).float().to(obs.device),
            iteration=torch.full((len(obs),), float(self.iteration), device=obs.device),
        )

    def _advantage_loss(self) -> Tensor:
        if not len(self.advantage_memory):
            return torch.zeros((), device=self.job.device, requires_grad=True)
        rows = self.advantage_memory.sample(self.job.settings.batch_size)
        errors = (self.advantage_network(rows["obs"]) - rows["target"]) * rows["mask"]
        return (rows["iteration"] * errors.square().sum(1)).sum() / rows["iteration"].sum()

    def _strategy_loss(self) -> Tensor:
        if not len(self.strategy_memory):
            return torch.zeros((), device=self.job.device, requires_grad=True)
        rows = self.strategy_memory.sample(self.job.settings.batch_size)
        log_probs = self.strategy_network(rows["obs"]).masked_fill(~rows["mask"], _MASKED).log_softmax(1)
        return -(rows["iteration"] * (rows["target"] * log_probs).sum(1)).sum() / rows["iteration"].sum()

    def played(self) -> int:
        return self.decisions

    def agent(self) -> Agent:
        return self.job.make_agent(self.strategy_network)

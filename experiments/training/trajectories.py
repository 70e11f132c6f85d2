"""Each seat's decisions in a round of hands, and how a policy plays such a round of any game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

Policy = Callable[[Tensor], Tensor]  # from observations to a logit for each action
MASKED = -1e4  # a logit; minus infinity would turn gradients into NaN
_AT_ONCE = 2048  # rows whose activations fit a processor's cache


@dataclass
class Trajectories:
    """Tensors with a row for each decision of the learner's seats, in the order of play. Amounts are in big blinds."""

    table: Tensor
    seat: Tensor
    obs: Tensor
    mask: Tensor  # (rows, actions): which were legal
    privileged: Tensor  # for a critic alone
    pot: Tensor  # after a call
    stakes: Tensor  # (rows, actions): the pot if the action is called, as far as stacks allow; 0 for a fold
    probs: Tensor  # (rows, actions): the policy's
    action: Tensor
    log_prob: Tensor  # of the action as it was drawn, exploration included
    reward: Tensor  # what the seat gained from here to its next decision, or to the end of the hand
    next: Tensor  # the row of that decision, or -1

    def __len__(self) -> int:
        return len(self.action)

    @property
    def returns(self) -> Tensor:
        """What the seat gained from each decision to the end of the hand. Chips that it put in before do not count."""
        return self.sum_ahead(self.reward)

    def sum_ahead(self, values: Tensor, decay: Tensor | float = 1.0) -> Tensor:
        """Each row's value plus `decay` times this same sum at its `next`, as for discounted returns or GAE."""
        total, factor, ahead = values, decay * (self.next >= 0), self.next
        while bool((ahead >= 0).any()):  # each pass doubles the reach
            total, factor = total + factor * total[ahead], factor * factor[ahead]
            ahead = torch.where(ahead >= 0, ahead[ahead], ahead)
        return total

    @staticmethod
    def concatenate(parts: Sequence["Trajectories"]) -> "Trajectories":
        """One batch of several."""
        if len(parts) == 1:
            return parts[0]
        joined = {
            field.name: torch.cat([getattr(part, field.name) for part in parts]) for field in fields(Trajectories)
        }
        starts = np.cumsum([0, *map(len, parts)]).tolist()
        ahead = [part.next + start * (part.next >= 0) for part, start in zip(parts, starts, strict=False)]
        return Trajectories(**joined | {"next": torch.cat(ahead)})


class Turn(NamedTuple):
    """The learner's decisions that wait, at most one a table."""

    table: np.ndarray
    seat: np.ndarray
    obs: np.ndarray
    mask: np.ndarray
    privileged: np.ndarray
    pot: np.ndarray
    stakes: np.ndarray
    score: np.ndarray  # the seat's gain in this hand so far


class Game(Protocol):
    """Many tables, each of which plays one hand and waits for the others."""

    def deal(self) -> Turn: ...

    def play(self, actions: np.ndarray) -> Turn: ...

    def scores(self) -> np.ndarray:
        """(tables, seats), once every hand is over."""
        ...


@torch.no_grad()
def forward(network: Policy, inputs: Tensor) -> Tensor:
    """A GPU takes the whole batch at once."""
    if len(inputs) <= _AT_ONCE or inputs.device.type != "cpu":
        return network(inputs).float()
    return torch.cat([network(part) for part in inputs.tensor_split(-(-len(inputs) // _AT_ONCE))]).float()


def _draw(logits: np.ndarray, mask: np.ndarray, exploration: float, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The policy's probabilities, the actions, and how likely each was."""
    if logits.shape != mask.shape:
        raise ValueError(f"The policy must return a logit for each action, the shape {mask.shape}, not {logits.shape}.")
    legal = np.ascontiguousarray(mask.T)  # sums along a short last axis are slow
    scores = np.where(legal, np.ascontiguousarray(logits.T), -np.inf)
    if not np.isfinite(best := scores.max(0)).all():
        raise ValueError("The policy's logits are not finite numbers: its training may have diverged.")
    probs = np.exp(scores - best)
    probs /= probs.sum(0)
    behaviour = (1 - exploration) * probs + legal * (exploration / legal.sum(0)).astype(np.float32)
    bounds = behaviour.cumsum(0, dtype=np.float64)
    actions = (bounds <= rng.random(len(mask)) * bounds[-1]).sum(0)
    return probs.T, actions, np.log(behaviour[actions, np.arange(len(mask))])


def _link(turns: list[Turn], scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each decision's reward and its seat's next decision."""
    stop = sum(len(turn.table) for turn in turns)
    rewards, following = np.empty(stop, np.float32), np.empty(stop, np.int64)
    later_score, later_row = scores.astype(np.float32), np.full(scores.shape, -1)
    for turn in reversed(turns):
        rows, seats = slice(stop - len(turn.table), stop), (turn.table, turn.seat)
        rewards[rows], following[rows] = later_score[seats] - turn.score, later_row[seats]
        later_score[seats], later_row[seats], stop = turn.score, np.arange(rows.start, stop), rows.start
    return rewards, following


def play_round(
    game: Game, policy: Policy, exploration: float, rng: np.random.Generator, device: torch.device
) -> Trajectories | None:
    """One hand at every table; None if the learner had no decision."""
    turns, draws, observed, turn = [], [], [], game.deal()
    while len(turn.table):
        observed.append(torch.from_numpy(turn.obs).to(device))
        draws.append(_draw(forward(policy, observed[-1]).cpu().numpy(), turn.mask, exploration, rng))
        turns.append(turn)
        turn = game.play(draws[-1][1])
    if not turns:
        return None
    names = ("table", "seat", "mask", "privileged", "pot", "stakes")
    arrays = {name: np.concatenate([getattr(turn, name) for turn in turns]) for name in names}
    arrays |= zip(("probs", "action", "log_prob"), map(np.concatenate, zip(*draws, strict=True)), strict=True)
    arrays["reward"], arrays["next"] = _link(turns, game.scores())
    return Trajectories(
        obs=torch.cat(observed), **{name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
    )

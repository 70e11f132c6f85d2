"""Counterfactual values of every hand, from the leaves of a sampled tree up, in big blinds.

What goes up the tree is a state's *excess*: its value less that of calling and checking the hand down. The luck of
the next card is mostly in that part, which the parent knows on average from the hands' equities, so it drops out.
Where the tree stops short, the critic gives the excess.
"""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from omaha_experiments.training.vector.deals import Cards
from omaha_experiments.training.vector.tree import ACTOR, RIVAL, Level, Street

_FOLD, _CALL = range(2)
_WORST_ERROR = 4  # stakes


class Valued(NamedTuple):
    level: Level
    action_values: Tensor  # (states, actions, hands), for the actor
    stakes: Tensor  # those of `Betting`
    critic_gradient: Tensor  # of a Huber loss, wherever a child has told it the excess


class _Ahead:
    """The excess after each action of a level: the critic's, until a child replaces it."""

    def __init__(self, level: Level) -> None:
        device, ranges = level.probs.device, level.states.ranges
        self.stakes, goes_on = (
            torch.from_numpy(part).to(device) for part in (level.betting.stakes, level.betting.goes_on)
        )
        self.excess = level.critic * (self.stakes * goes_on)[:, None, :, None]
        # What one seat wins the other loses. Without this, a critic that learns from its own values runs away.
        own = (self.excess[:, ACTOR] * level.probs[:, _CALL:] * ranges[:, ACTOR, None]).mean(2)
        rival = (self.excess[:, RIVAL] * ranges[:, RIVAL, None]).mean(2)
        self.excess -= ((own / (level.frequency[:, _CALL:] + 1e-20) + rival) / 2)[:, None, :, None]
        self.gradient = torch.zeros_like(self.excess)


def _times(ranges: list[Tensor], matrix: Tensor) -> tuple[Tensor, ...]:
    stacked = torch.stack(ranges, 1)
    return stacked.view(len(matrix), -1, stacked.shape[2]).bmm(matrix).view_as(stacked).unbind(1)


def _values(level: Level, ahead: _Ahead, cards: Cards) -> tuple[Tensor, Tensor]:
    """The actor's action values, and both seats' excess."""
    probs, stakes, (own, rival) = level.probs, ahead.stakes, level.states.ranges.unbind(1)
    put_in, called = torch.from_numpy(level.betting.put_in).to(probs.device)[:, None], stakes[:, :1]
    added = (stakes[..., None] * probs[:, _CALL:]).sum(1) - called
    met, folds = _times([rival, own * probs[:, _FOLD]], cards.unblocked)
    showdown, rival_showdown = _times([rival, own * added], cards.showdown)
    played = torch.addcmul(ahead.excess[:, ACTOR], stakes[..., None], showdown[:, None])
    action_values = torch.cat([(-put_in * met)[:, None], played], 1)
    later = (level.frequency[:, _CALL:, None] * ahead.excess[:, RIVAL]).sum(1)
    excess = [(probs * action_values).sum(1) - called * showdown, rival_showdown + put_in * folds + later]
    return action_values, torch.stack(excess, 1)


def value_streets(streets: list[Street]) -> Iterator[tuple[Street, list[Valued]]]:
    """The last street first."""
    aheads = {id(level): _Ahead(level) for street in streets for level in street.levels}
    for street in reversed(streets):
        valued = []
        for level in reversed(street.levels):
            ahead, states = aheads[id(level)], level.states
            action_values, excess = _values(level, ahead, street.cards)
            valued.append(Valued(level, action_values, ahead.stakes, ahead.gradient))
            weight = torch.from_numpy(states.weight).to(excess)
            for parent, rows, actions, children in states.edges:
                above, found, edge = aheads[id(parent)], excess[children], (rows, slice(None), actions - _CALL)
                above.excess[edge] = found = torch.where(states.swapped[children], found.flip(1), found)
                errors = parent.critic[edge] - found / above.stakes[rows, actions - _CALL, None, None]
                above.gradient[edge] = errors.clamp_(-_WORST_ERROR, _WORST_ERROR) * weight[children, None, None]
        yield street, valued[::-1]

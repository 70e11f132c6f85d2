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
Reach = tuple[Tensor, Tensor]  # both seats' ranges, and the part of the actor's that takes each action


class Valued(NamedTuple):
    level: Level
    action_values: Tensor  # (states, actions, hands), for the actor
    critic_gradient: Tensor  # of a Huber loss, wherever a child has told it the excess


def critics_excess(level: Level) -> Tensor:
    """(states, 2, actions - 1, hands): both seats' after each action."""
    ranges, goes_on = level.states.ranges, torch.from_numpy(level.betting.goes_on).to(level.stakes)
    excess = level.critic * (level.stakes * goes_on)[:, None, :, None]
    # What one seat wins the other loses. Without this, a critic that learns from its own values runs away.
    own = (excess[:, ACTOR] * level.probs[:, _CALL:] * ranges[:, ACTOR, None]).mean(2)
    rival = (excess[:, RIVAL] * ranges[:, RIVAL, None]).mean(2)
    return excess.sub_(((own / (level.frequency[:, _CALL:] + 1e-20) + rival) / 2)[:, None, :, None])


def _times(ranges: list[Tensor], matrix: Tensor) -> tuple[Tensor, ...]:
    stacked = torch.stack(ranges, 1)
    return stacked.view(len(matrix), -1, stacked.shape[2]).bmm(matrix).view_as(stacked).unbind(1)


def level_values(level: Level, cards: Cards, ahead: Tensor, reach: Reach | None = None) -> tuple[Tensor, Tensor]:
    """The actor's action values and both seats' excess, given the excess `ahead`. They are linear in the `reach`."""
    probs, stakes, ranges = level.probs, level.stakes, level.states.ranges
    ranges, flows = reach or (ranges, ranges[:, ACTOR, None] * probs)
    put_in, called = torch.from_numpy(level.betting.put_in).to(stakes)[:, None], stakes[:, :1]
    added = (stakes[..., None] * flows[:, _CALL:]).sum(1) - called * ranges[:, ACTOR]
    met, folds = _times([ranges[:, RIVAL], flows[:, _FOLD]], cards.unblocked)
    showdown, rival_showdown = _times([ranges[:, RIVAL], added], cards.showdown)
    played = torch.addcmul(ahead[:, ACTOR], stakes[..., None], showdown[:, None])
    action_values = torch.cat([(-put_in * met)[:, None], played], 1)
    later = (level.frequency[:, _CALL:, None] * ahead[:, RIVAL]).sum(1)
    excess = [(probs * action_values).sum(1) - called * showdown, rival_showdown + put_in * folds + later]
    return action_values, torch.stack(excess, 1)


def pass_up(level: Level, excess: Tensor, ahead: dict[Level, Tensor]) -> None:
    """Tell those of its parents that are in `ahead`."""
    for parent, rows, actions, children in level.states.edges:
        if parent in ahead:
            ahead[parent][rows, :, actions - _CALL] = level.states.turned(excess[children], children)


def value_streets(streets: list[Street]) -> Iterator[tuple[Street, list[Valued]]]:
    """The last street first."""
    ahead = {level: critics_excess(level) for street in streets for level in street.levels}
    gradients = {level: torch.zeros_like(excess) for level, excess in ahead.items()}
    for street in reversed(streets):
        valued = []
        for level in reversed(street.levels):
            action_values, excess = level_values(level, street.cards, ahead[level])
            valued.append(Valued(level, action_values, gradients[level]))
            pass_up(level, excess, ahead)
            weight = torch.from_numpy(level.states.weight).to(excess)
            for parent, rows, actions, children in level.states.edges:
                edge, stakes = (rows, slice(None), actions - _CALL), parent.stakes[rows, actions - _CALL, None, None]
                errors = (parent.critic[edge] - ahead[parent][edge] / stakes).clamp_(-_WORST_ERROR, _WORST_ERROR)
                gradients[parent][edge] = errors * weight[children, None, None]
        yield street, valued[::-1]

"""How the river's action values change if the rival takes a step towards its best response.

A policy gradient hardly moves an action that is seldom taken. So a rival that has given up bluff-raising is slow to
punish folding too much, and the leak stays. Learning against a rival that has already moved closes it, as in
exploitability descent (Lockhart et al., 2019). On an earlier street the step would see the cards to come.
"""

import torch
from torch import Tensor

from omaha_experiments.training.vector.deals import Cards
from omaha_experiments.training.vector.tree import ACTOR, Level, Street
from omaha_experiments.training.vector.values import Reach, critics_excess, level_values, pass_up

_UNUSED = 0.1  # the probability that an action counts as having, when it would gain
_MOST_CHANGE = 4  # units


def _one_way(cards: Cards) -> Cards:
    """Each hand meets half of the others, and none that meets it, so no rival's step answers the very hand it faces."""
    hands = torch.arange(cards.unblocked.shape[1], device=cards.unblocked.device)
    apart = (hands[:, None] - hands) % len(hands)
    half = 2.0 * ((apart > 0) & (2 * apart < len(hands)))
    return cards._replace(unblocked=cards.unblocked * half, showdown=cards.showdown * half)


def _action_values(cards: Cards, ahead: dict[Level, Tensor], reach: dict[Level, Reach]) -> list[Tensor]:
    found = []
    for level in reversed(ahead):
        action_values, excess = level_values(level, cards, ahead[level], reach.get(level))
        pass_up(level, excess, ahead)
        found.append(action_values)
    return found[::-1]


def _step(level: Level, action_values: Tensor) -> Tensor:
    """A change of probabilities. It may leave some negative, which keeps the values linear in it."""
    advantages = (action_values - (level.probs * action_values).sum(1, keepdim=True)) * level.legal / level.unit
    step = level.probs * advantages + _UNUSED * advantages.clamp(0, 1)
    return step - level.probs * step.sum(1, keepdim=True)


def changes_after_step(river: Street, size: float) -> list[Tensor]:
    """For each level, to first order."""
    cards, levels, changes = _one_way(river.cards), river.levels, dict[Level, Reach]()
    values = _action_values(cards, {level: critics_excess(level) for level in levels}, {})
    for level, action_values in zip(levels, values, strict=True):
        ranges = torch.zeros_like(level.states.ranges)
        for parent, rows, actions, children in level.states.edges if level is not levels[0] else ():
            before, flows = changes[parent]
            reach = before[rows]
            reach[:, ACTOR] = flows[rows, actions] / parent.frequency[rows, actions, None]
            ranges[children] = level.states.turned(reach, children)
        stepped = size * level.states.ranges[:, ACTOR, None] * _step(level, action_values)
        changes[level] = ranges, stepped + ranges[:, ACTOR, None] * level.probs
    values = _action_values(cards, {level: torch.zeros_like(level.critic) for level in levels}, changes)
    limits = (_MOST_CHANGE * level.unit for level in levels)
    return [(change - change[:, 1:2]).clamp(-most, most) for change, most in zip(values, limits, strict=True)]

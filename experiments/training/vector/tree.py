"""A sample of the public tree at each table, with both seats' ranges followed down it.

Every table has the same number of public states at each depth, so that one matrix product serves them all. A table
with too few fills up with copies that have no weight.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from omaha_agents.networks import overbets
from omaha_env import Actions, Tables, View
from omaha_env.encodings import encode_betting
from omaha_env.game import STREETS
from omaha_experiments.training.vector.betting import Betting, read_betting
from omaha_experiments.training.vector.deals import Cards, Deals
from omaha_experiments.training.vector.towers import StreetNetwork

ACTOR, RIVAL = range(2)
_CALL = 1
_ILLEGAL, _LEAST = -70.0, -40.0  # a logit and a log probability; processors are slow at exp of anything far lower
# By street. The preflop has few public states, which every table shares, and the river has most.
_LINES = (1, 2, 2, 4)  # of earlier betting that reach it
_WIDTHS = (0.25, 1, 1, 2)  # as shares of the width
_SMALLEST_UNIT = 0.1  # of the pot
_SELDOM = 1e-4  # the most probability that a bet over the largest has in play
_MOST_GROWTH = 3  # of the pot by one raise, as far as its weight goes


class Edges(NamedTuple):
    """The `children`, rows of one level, that follow `actions` at `rows` of an earlier one."""

    parent: "Level"
    rows: Tensor
    actions: Tensor
    children: Tensor


class States(NamedTuple):
    """Public states, a table's rows together."""

    view: View
    ranges: Tensor  # (states, 2, hands): the actor's and the rival's, each with a mean of 1
    weight: np.ndarray  # how much each matters, with those that it stands for
    edges: list[Edges]
    swapped: Tensor  # whether the actor is the parent's rival

    def turned(self, by_seat: Tensor, rows: Tensor) -> Tensor:
        """Numbers for the actor and rival of `rows`, in their parents' order; or the other way round."""
        return torch.where(self.swapped[rows], by_seat.flip(1), by_seat)


@dataclass(eq=False)
class Level:
    """The public states at one depth of a street's betting. Tensors end in (actions, hands)."""

    states: States
    betting: Betting
    stakes: Tensor  # those of `betting`
    log_probs: Tensor  # for a bet over the largest, its log odds against the other actions
    probs: Tensor
    overbets: Tensor | None  # (states, actions, 1): those bets, if there are any
    reference: Tensor  # the log probabilities of the average weights
    critic: Tensor
    frequency: Tensor  # (states, actions): of each action, over the actor's range
    onward: np.ndarray  # (states, actions - 1): the weight of the public state after each action

    @functools.cached_property
    def legal(self) -> Tensor:
        return torch.from_numpy(self.betting.legal).to(self.probs)[..., None]

    @functools.cached_property
    def pot(self) -> Tensor:
        """After a call, or more where the policy often overbets."""
        return torch.maximum(2 * self.stakes[:, 0], (self.frequency[:, _CALL:] * self.stakes).sum(1))[:, None, None]

    @functools.cached_property
    def unit(self) -> Tensor:
        """What values are measured in: the pot; but two bets in limit, and three of the earlier pot at an overbet."""
        called, put_in = self.stakes[:, 0], torch.from_numpy(self.betting.put_in).to(self.stakes)
        bet = torch.maximum(self.stakes.amax(1) - called, called - put_in)[:, None, None]
        return torch.minimum(2 * bet, 6 * put_in[:, None, None]).clamp(self.pot * _SMALLEST_UNIT, self.pot)


class Street(NamedTuple):
    cards: Cards
    network: StreetNetwork
    levels: list[Level]


def _log_probs(logits: Tensor, over: Tensor | None) -> Tensor:
    if over is None:
        return logits.log_softmax(1)
    return (logits - logits.masked_fill(over, _ILLEGAL).logsumexp(1, keepdim=True)).clamp_(max=-_LEAST)


@dataclass
class TreeSampler:
    """A line is followed if it has a `width`th of its street's weight, and in proportion if it has less.

    A line's weight is its probability, with a share `exploration` of each move at random, times the root of its pot.
    """

    actions: Actions
    width: float
    exploration: float
    rng: np.random.Generator
    device: torch.device
    largest_bet: float | None = None

    def sample(self, view: View, deals: Deals, network_for: Callable[[Cards], StreetNetwork]) -> list[Street]:
        """From the first decision at each table."""
        tables, hands = deals.holes.shape[:2]
        ranges = torch.ones(tables, 2, hands, device=self.device)
        states, streets = States(view, ranges, np.ones(tables), [], torch.empty(0)), list[Street]()
        for street in range(view.street[0], len(STREETS)):
            cards = deals.on(street)
            levels = self._betting_round(states, network := network_for(cards), tables)
            streets.append(Street(cards, network, levels))
            calls = [level.onward[:, 0].reshape(tables, -1) for level in levels[1:]]
            if not any(part.any() for part in calls):
                break
            states = self._next_street(levels[1:], calls, _LINES[street + 1])
        return streets

    def _betting_round(self, states: States, network: StreetNetwork, tables: int) -> list[Level]:
        width = self.width * _WIDTHS[states.view.street[0]]
        enough, levels = states.weight.reshape(tables, -1).sum(1, keepdims=True) / width + 1e-30, list[Level]()
        while True:
            levels.append(level := self._level(states, network, opens_street=not levels))
            onward = level.onward.copy()
            onward[:, 0] *= len(levels) == 1  # any later call ends the round
            onward = onward.reshape(tables, -1)
            wanted = np.minimum(onward / enough, 1).sum(1).mean()
            if not (count := min(int(wanted + self.rng.random()), onward.shape[1])):
                return levels
            chosen, weight = self._draw(onward, count)
            rows, actions = np.divmod(chosen + np.arange(tables)[:, None] * onward.shape[1], level.onward.shape[1])
            states = self._children([level], np.zeros_like(rows), rows, actions + _CALL, weight / min(wanted, 1))

    def _next_street(self, levels: list[Level], calls: list[np.ndarray], lines: int) -> States:
        counts = np.array([part.shape[1] for part in calls])
        chosen, weight = self._draw(np.hstack(calls), min(lines, counts.sum()))
        parents = counts.cumsum().searchsorted(chosen, "right")
        rows = chosen - (counts.cumsum() - counts)[parents] + np.arange(len(chosen))[:, None] * counts[parents]
        return self._children(levels, parents, rows, np.full_like(rows, _CALL), weight)

    def _draw(self, weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Priority sampling (Duffield et al., 2007), but with no new weight above an even share of the whole."""
        total, priorities = weights.sum(1, keepdims=True), weights / (1 - self.rng.random(weights.shape))
        order = np.argsort(-priorities, 1)
        chosen, threshold = order[:, :count], np.take_along_axis(priorities, order[:, count : count + 1], 1)
        own = np.take_along_axis(weights, chosen, 1)
        least = np.minimum(threshold.sum(1, keepdims=True), total / count)
        return chosen, total if count == 1 else np.maximum(own, least) * (own > 0)

    def _level(self, states: States, network: StreetNetwork, opens_street: bool) -> Level:
        betting = read_betting(states.view, self.actions, opens_street, self.rng)
        *logits, critic = network(torch.from_numpy(encode_betting(states.view)).to(self.device))
        illegal = torch.from_numpy(~betting.legal).to(self.device)[..., None]
        over = self._overbets(states.view)
        log_probs, reference = (_log_probs(part.masked_fill_(illegal, _ILLEGAL), over) for part in logits)
        probs = log_probs.clamp(min=_LEAST).exp_()
        if over is not None:  # they leave the policy's own play alone, and still have a range for it to answer
            probs = torch.where(over, probs / (1 + probs) * _SELDOM, probs)
        frequency = (probs * states.ranges[:, ACTOR, None]).mean(2)
        even = betting.legal / betting.legal.sum(1, keepdims=True)
        chances = (1 - self.exploration) * frequency.cpu().numpy() + self.exploration * even
        growth = np.minimum(betting.stakes / betting.stakes[:, :1], _MOST_GROWTH)
        onward = states.weight[:, None] * chances[:, _CALL:] * betting.goes_on * np.sqrt(growth)
        stakes = torch.from_numpy(betting.stakes).to(self.device)
        return Level(states, betting, stakes, log_probs, probs, over, reference, critic, frequency, onward)

    def _overbets(self, view: View) -> Tensor | None:
        if self.largest_bet is None:
            return None
        legal, moves = self.actions.mask_and_moves(view)
        over = legal & overbets(view, moves, self.largest_bet)
        return torch.from_numpy(over).to(self.device)[..., None] if over.any() else None

    def _children(self, levels: list[Level], *choices: np.ndarray) -> States:
        """`choices` are each child's level, its row and action there, and its weight."""
        *path, weight = (part.ravel() for part in choices)
        parents, rows, actions = (np.where(weight > 0, part, part[weight.argmax()]) for part in path)
        ranges, moves = levels[0].probs.new_empty(len(rows), 2, levels[0].probs.shape[2]), np.empty_like(rows)
        views, edges = [], []
        for number in np.unique(parents):
            level, own = levels[number], np.flatnonzero(parents == number)
            views.append(level.states.view[rows[own]])
            moves[own] = level.betting.moves[rows[own], actions[own]]
            row, action, child = (torch.from_numpy(part).to(self.device) for part in (rows[own], actions[own], own))
            reach = level.states.ranges[row]
            reach[:, ACTOR] *= level.probs[row, action]
            ranges[child] = reach / reach.mean(2, keepdim=True)
            real = torch.from_numpy(weight[own] > 0).to(self.device)
            edges.append(Edges(level, row[real], action[real], child[real]))
        before = views[0] if len(views) == 1 else View.concatenate(views)[parents.argsort(kind="stable").argsort()]
        tables = Tables.from_view(before, 1, 0, None, None)
        tables.play(moves)
        view = tables.view()
        swapped = torch.from_numpy(view.seat != before.seat).to(self.device)[:, None, None]
        return States(view, torch.where(swapped, ranges.flip(1), ranges), weight, edges, swapped)

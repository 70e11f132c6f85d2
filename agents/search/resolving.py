"""Safe and nested subgame solving (Burch et al., 2014; Brown and Sandholm, 2017, arXiv 1705.02955), for one seat."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from omaha_agents.search.blueprint import flows_in, nearest_child, reach_of
from omaha_agents.search.buckets import Buckets, buckets_for
from omaha_env import Agent, Tables, View
from omaha_env.analysis import BettingTree, RiverCFR


class Effort(NamedTuple):
    bet_sizes: tuple[tuple[float, ...], ...]  # as for a `BettingTree`
    cells: int  # of the grid of buckets
    samples: int  # of its own hands
    iterations: int


EFFORTS = {
    "limit": Effort(((0,),) * 5, 140, 1000, 40),
    "pot-limit": Effort(((0, 0.5, 1), (0, 0.5, 1), (1,), (1,)), 160, 2200, 70),
    "no-limit": Effort(((0, 0.5, 1, math.inf), (0, 0.5, 1, math.inf), (1, math.inf), (math.inf,)), 160, 2200, 70),
}
_FEWER_FOR_THE_RIVAL = 3  # an error in its own range unbalances its play, and one in the rival's costs far less
_FEWER_FOR_VALUES = 4
_DEVIATION = 0.2  # the weight of the hands that the rival may add to its range, which weighs 1
_OFF_MENU = 0.1  # of those, how many are taken to make an off-menu bet whether or not it pays
_TREMBLE = 1e-3  # of a range, for the hands that the agent would never bring here
_UNREACHED = 1e-9


class Gadget(NamedTuple):
    """The rival may bring these `weights` besides its range, or for each bucket take its `opt_out` value instead."""

    weights: np.ndarray
    opt_out: np.ndarray


@dataclass(frozen=True)
class Subgame:
    """One player's solved strategy from a decision on, over buckets. The ranges at its root each weigh 1."""

    tree: BettingTree
    player: int
    buckets: Buckets
    ranges: np.ndarray  # (2, buckets)
    policy: np.ndarray  # (nodes, buckets)
    rival_values: np.ndarray  # (nodes, buckets): of a best response to that policy

    @property
    def nbytes(self) -> int:
        """Roughly."""
        return self.policy.nbytes + self.rival_values.nbytes + 1500 * len(self.tree) + 400_000

    def solve_after(self, node: int, move: int) -> "Subgame":
        """After a raise that is off the menu. The rival may take what its best move on the menu is worth instead."""
        tables = Tables.from_view(self.tree.view[node], seed=0, encoding=None, copy=False)
        tables.play([move])
        tree = BettingTree(view := tables.view(), EFFORTS[view.betting[0]].bet_sizes[1:])
        before = self.ranges * self.tree.reach(self.policy, node)
        after = self.ranges * self.tree.reach(self.policy, int(nearest_child(self.tree, node, np.array(move))))
        guess = _with_trembles(after, _with_trembles(before, self.ranges))
        order = [self.tree.seats.index(seat) for seat in tree.seats]
        player, rival, reach = order.index(self.player), 1 - self.player, before[self.player].sum()
        if self.tree.players[node] == self.player or reach < _UNREACHED:  # it is asked about moves that are not its own
            return _solve(tree, player, self.buckets, guess[order], None)
        guess[self.player] = before[self.player] / reach
        gadget = Gadget(_any_hand(self.buckets, self.ranges[rival]) / _OFF_MENU, self.rival_values[node] / reach)
        return _solve(tree, player, self.buckets, guess[order], gadget)


def solve_from(agent: Agent, decisions: View, made: np.ndarray, seat: int) -> Subgame:
    """`decisions` are those of a hand. The one after the moves `made` is its first on a river with two live seats."""
    root = decisions[len(made)]
    effort = EFFORTS[root.betting[0]]
    tree = BettingTree(root, effort.bet_sizes)
    buckets = buckets_for(root.rules, root.board[0].tolist(), effort.cells, effort.samples)
    player, ranges, by_hand = tree.seats.index(seat), np.empty((2, len(buckets.payoffs))), {}
    for own, step in ((player, 1), (1 - player, _FEWER_FOR_THE_RIVAL)):
        (rows, weights), moves = buckets.fewer(step), np.flatnonzero(decisions.seat[: len(made)] == tree.seats[own])
        reach = reach_of(agent, decisions[moves], made[moves], buckets.holes[rows])
        by_hand[own] = _with_trembles(weights * reach, weights)
        ranges[own] = np.bincount(buckets.buckets[rows], by_hand[own])
    opt_out = _values_against(agent, tree, player, buckets, by_hand[player])
    gadget = Gadget(_DEVIATION * _any_hand(buckets, ranges[1 - player]), opt_out)
    return _solve(tree, player, buckets, ranges, gadget)


def _values_against(agent: Agent, tree: BettingTree, player: int, buckets: Buckets, weights: np.ndarray) -> np.ndarray:
    """What a best response wins with each bucket from the agent's own river play."""
    rows, totals = buckets.fewer(_FEWER_FOR_VALUES)[0], np.bincount(buckets.buckets, weights)
    flows = flows_in(agent, tree, player, buckets.holes[rows], weights[rows])
    blueprint = RiverCFR(tree, buckets.payoffs, totals)
    blueprint.play(np.add.reduceat(flows, buckets.buckets[rows].searchsorted(np.arange(len(totals))), axis=1))
    return blueprint.values(1 - player, best_response=True)[0]


def _with_trembles(ranges: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The shares of each range, with a little of the `usual` ones."""
    mixed = ranges / ranges.sum(-1, keepdims=True).clip(1e-30) + _TREMBLE * usual / usual.sum(-1, keepdims=True)
    return mixed / mixed.sum(-1, keepdims=True)


def _any_hand(buckets: Buckets, expected: np.ndarray) -> np.ndarray:
    """Half any cards, and half the expected ones."""
    sizes = np.bincount(buckets.buckets, buckets.weights)
    return (sizes / sizes.sum() + expected) / 2


def _solve(tree: BettingTree, player: int, buckets: Buckets, ranges: np.ndarray, gadget: Gadget | None) -> Subgame:
    solver, rival = RiverCFR(tree, buckets.payoffs, ranges), 1 - player
    (weights, opt_out), regrets, enters = gadget or 0 * ranges, 0 * ranges, np.full(ranges.shape[1], 0.5)
    for _ in range(EFFORTS[tree.view.betting[0]].iterations):
        solver.ranges[rival] = ranges[rival] + weights * enters
        gain = solver.iterate(last=rival) - opt_out
        regrets = np.maximum(regrets + np.array([gain - gain * enters, -gain * enters]), 0)  # regret matching+
        enters = regrets[0] / (regrets[0] + regrets[1] + 1e-30)
    solver.play(policy := solver.policy())
    return Subgame(tree, player, buckets, ranges, policy, solver.values(rival, best_response=True, nodes=len(tree)))

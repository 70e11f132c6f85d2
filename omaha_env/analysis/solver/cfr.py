"""Discounted CFR (Brown and Sandholm, 2019; arXiv 1809.04040) on a river, for all hands at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from omaha_env.analysis.solver.payoffs import BucketPayoffs, HandPayoffs
from omaha_env.analysis.solver.tree import BettingTree
from omaha_env.batch.threads import side_by_side
from omaha_env.engine.solving import passes
from omaha_env.engine.solving.vectors import LANES, vectors

_ALPHA, _GAMMA = 1.5, 3.0  # beta is 0
_UNREACHED = 1e-4  # a hand that comes to a node less often than this plays its latest policy there


class RiverCFR:
    """Solves `tree` for two `ranges`, of the shape (2, hands), over the hands or buckets of `payoffs`.

    Values are counterfactual: chips more than a tie at showdown pays, times the rival weight that the hand meets.
    """

    ranges: np.ndarray
    """(2, hands). They may be changed between iterations."""

    def __init__(self, tree: BettingTree, payoffs: HandPayoffs | BucketPayoffs, ranges: Any, threads: int = 1) -> None:
        self.tree, self.payoffs, self.iterations, self._threads = tree, payoffs, 0, threads
        blocks = -(-len(payoffs) // LANES)
        self._weights = vectors(2, blocks)
        self.ranges = self._weights.reshape(2, -1)[:, : len(payoffs)]
        self.ranges[:] = ranges
        self._regrets, self._sums, self._root = (
            vectors(blocks, len(tree)),
            vectors(blocks, len(tree)),
            vectors(blocks, 1),
        )
        self._reach, self._values = (vectors(tree._groups, blocks * LANES) for _ in range(2))
        parts = min(threads, blocks)
        self._parts = [slice(blocks * part // parts, blocks * (part + 1) // parts) for part in range(parts)]
        self._scratch = {
            part.start: passes.Scratch(vectors(len(tree)), vectors(tree._groups * LANES)) for part in self._parts
        }
        self._total_weight = 0.0

    def _in_parts(self, kernel: Callable[..., Any], *arguments: Any) -> None:
        def work(part: slice) -> int:
            return kernel(self.tree._nodes, *arguments, self._scratch[part.start], part.start, part.stop)

        side_by_side(work, self._parts, self._threads)

    def _pass(self, player: int, task: int, out: np.ndarray, weight: float = 0.0, discount: float = 1.0) -> None:
        policy, rival = self._regrets if task == passes.LEARN else self._sums, 1 - player
        self._in_parts(passes.reach_leaves, rival, policy, self._sums, weight, self._weights[rival], self._reach)
        self.payoffs._settle(self._reach, self.tree._showdown_groups, self._values, self._threads)
        self._in_parts(passes.back_up, player, task, policy, discount, self._values, out)

    def iterate(self, last: int = 1) -> np.ndarray:
        """Update both players in turn. Returns the root values of the one that is `last`, until the next call."""
        self.iterations = t = self.iterations + 1
        self._total_weight += t**_GAMMA
        for player in (1 - last, last):
            self._pass(player, passes.LEARN, self._root, t**_GAMMA, t**_ALPHA / (t**_ALPHA + 1))
        return self._root.reshape(-1)[: len(self.payoffs)]

    def _by_node(self, blocks: np.ndarray) -> np.ndarray:
        return blocks.transpose(1, 0, 2).reshape(blocks.shape[1], -1)[:, : len(self.payoffs)]

    def values(self, player: int, best_response: bool = False, nodes: int = 1) -> np.ndarray:
        """(nodes, hands): a player's values at the first `nodes`, by its average policy or by a best response."""
        out = vectors(len(self._root), min(nodes, len(self.tree)))
        self._pass(player, passes.BEST_RESPOND if best_response else passes.FOLLOW, out)
        return self._by_node(out)

    def exploitability(self) -> float:
        """The chips that a best response to the average policy gains, as the mean of the two players'."""
        ranges = self.ranges * self.payoffs.copies
        gains = sum(ranges[player] @ self.values(player, best_response=True)[0] for player in (0, 1))
        return max(float(gains / (2 * self.deals())), 0.0)

    def met(self, weights: Any) -> np.ndarray:
        """For each hand, how much of these rival weights it can meet."""
        ranges, out = vectors(1, self._reach.shape[1]), vectors(1, self._reach.shape[1])
        ranges[0, : len(self.payoffs), 0] = weights
        self.payoffs._settle(ranges, 0, out, 1)
        return out[0, : len(self.payoffs), 0]

    def deals(self) -> float:
        """The weight of all the pairs of hands that can be dealt."""
        return float((self.ranges[0] * self.payoffs.copies) @ self.met(self.ranges[1]))

    def policy(self) -> np.ndarray:
        """(nodes, hands): the average probability of the move that leads to each node."""
        policy = self._by_node(self._sums).copy()
        policy[0] = 1
        for node in np.flatnonzero(self.tree.players >= 0).tolist():
            moves = self.tree.children(node)
            rows = slice(moves.start, moves.stop)
            latest = _shares(self._by_node(self._regrets[:, rows]).clip(0))
            policy[rows] = _shares(policy[rows] + _UNREACHED * self._total_weight * latest)
        return policy

    def play(self, policy: np.ndarray) -> None:
        """Put a policy, or each hand's reach under one, in place of the average, in order to value it."""
        whole, rest = divmod(len(self.payoffs), LANES)
        self._sums[:whole] = policy[:, : whole * LANES].reshape(len(self.tree), whole, LANES).transpose(1, 0, 2)
        self._sums[whole:, :, :rest] = policy[:, whole * LANES :]
        self._total_weight = 0.0

    def start_from(self, coarser: "RiverCFR", rows: np.ndarray) -> None:
        """Go on from a solver of the same tree, in which each of these hands is one of `rows`."""
        self.iterations, self._total_weight = coarser.iterations, coarser._total_weight
        blocks, lanes = np.divmod(np.pad(rows, (0, -len(rows) % LANES)).reshape(-1, LANES), LANES)
        places = blocks * len(self.tree) * LANES + lanes
        for own, theirs in ((self._regrets, coarser._regrets), (self._sums, coarser._sums)):
            for node in range(len(self.tree)):
                own[:, node] = theirs.reshape(-1)[node * LANES :][places]


def _shares(weights: np.ndarray) -> np.ndarray:
    """Of each column, and even ones if it is all zero."""
    weights = weights + (weights.sum(0) == 0)
    return weights / weights.sum(0)

"""The betting on a river between two live seats, as the engine plays it."""

from collections.abc import Sequence

import numpy as np

from omaha_env.batch.tables import Tables
from omaha_env.engine.solving.passes import Node
from omaha_env.engine.solving.vectors import LANES
from omaha_env.engine.state import CALL, FOLD, RIVER, records
from omaha_env.game.view import View, checked

MAX_NODES = 5000


class BettingTree:
    """All the betting that can follow one decision. Node 0 is that decision, and its seat is player 0.

    `bet_sizes` has the pot fractions of the first raise from there, of the second, and so on to the last. Each is made
    legal, so 0 is the smallest raise and `math.inf` the largest. Raises are multiples of `chip`.
    """

    seats: tuple[int, int]
    """Of the two players."""
    players: np.ndarray
    """(nodes,): who acts, or -1 where the hand ends."""
    parents: np.ndarray
    """(nodes,). A parent comes before its children."""
    moves: np.ndarray
    """(nodes,): the move that leads to each."""
    view: View
    """A row for each node. Its hole cards mean nothing."""

    def __init__(self, view: View, bet_sizes: Sequence[Sequence[float]], chip: int = 1) -> None:
        live = np.flatnonzero(view.dealt_in[0] & ~view.folded[0]).tolist() if len(checked(view)[0]) == 1 else []
        if len(live) != 2 or view.street[0] != RIVER or view.seat[0] < 0:
            raise ValueError("A BettingTree starts at one decision, on a river with two live seats.")
        self.seats = (int(view.seat[0]), sum(live) - int(view.seat[0]))
        self.view, self.parents, self.moves = _grow(view, bet_sizes, chip)
        self.players = np.where(self.view.seat < 0, -1, self.view.seat != self.seats[0])
        self._nodes = nodes = records(Node, len(self))
        nodes["player"], nodes["children"] = self.players, np.bincount(self.parents[1:], minlength=len(self))
        nodes["first_child"] = 1 + np.cumsum(nodes["children"]) - nodes["children"]
        self._settle_leaves()

    def __len__(self) -> int:
        return len(self.moves)

    def children(self, node: int) -> range:
        """The nodes after each move: any fold, the call, and the raises from the smallest up."""
        first = int(self._nodes["first_child"][node])
        return range(first, first + int(self._nodes["children"][node]))

    def reach(self, policy: np.ndarray, node: int) -> np.ndarray:
        """(2, hands): how likely each player is to make its moves up to a node, under a policy of (nodes, hands)."""
        reach = np.ones((2, policy.shape[1]))
        while node:
            reach[self.players[self.parents[node]]] *= policy[node]
            node = self.parents[node]
        return reach

    def _settle_leaves(self) -> None:
        """Stakes are counted from what a tie at showdown pays, which is the same on every line."""
        put_in, nodes = checked(self.view)[0]["put_in"], self._nodes
        own, rival = put_in[:, self.seats].T
        dead = self.view.pot[0] - own[0] - rival[0]
        # A seat that has folded may have put in more than an all-in one, which cannot win the difference.
        above = np.maximum(put_in - np.minimum(own, rival)[:, None], 0)
        side_pot = above.sum(1) - above[:, self.seats].sum(1)
        folds = self.moves == FOLD
        showdowns = (self.players < 0) & ~folds
        tie = ((dead - side_pot) / 2 + side_pot * (own > rival))[showdowns][0]
        after_fold = np.where(self.players[self.parents] == 0, -own, dead + rival) - tie
        nodes["stake"] = np.where(folds, after_fold, dead - side_pot + 2 * np.minimum(own, rival))
        nodes["rival_stake"] = np.where(folds, -nodes["stake"], nodes["stake"])
        self._showdown_groups = -(-int(showdowns.sum()) // LANES)
        self._groups = self._showdown_groups - (-int(folds.sum()) // LANES)
        nodes["lane"][showdowns] = range(showdowns.sum())
        nodes["lane"][folds] = self._showdown_groups * LANES + np.arange(folds.sum())


def _grow(view: View, bet_sizes: Sequence[Sequence[float]], chip: int) -> tuple[View, np.ndarray, np.ndarray]:
    """Level by level: the views, parents and moves of the nodes."""
    sizes = np.full((len(bet_sizes) + 1, max(map(len, bet_sizes), default=0)), np.nan)
    for row, own in zip(sizes, bet_sizes, strict=False):
        row[: len(own)] = sorted(own)
    tables = Tables.from_view(view, seed=0, encoding=None, copy=False)
    views, parents, moves, raises, start = [tables.view()], [np.array([-1])], [np.array([CALL])], np.zeros(1, int), 0
    while (options := _options(views[-1], sizes[raises], chip)).any():
        rows, columns = np.nonzero(options)
        parents.append(start + rows)
        moves.append(options[rows, columns])
        start, raises = start + len(options), raises[rows] + (moves[-1] > 0)
        if start + len(rows) > MAX_NODES:
            raise ValueError(f"The betting tree has more than {MAX_NODES:,} nodes: use fewer sizes, or a lower cap.")
        tables = tables.take(rows)
        tables.play(moves[-1])
        views.append(tables.view())
    return View.concatenate(views), np.concatenate(parents), np.concatenate(moves)


def largest_useful_raise(view: View) -> np.ndarray:
    """A raise of more than any other live seat can call is the same as this one."""
    others = view.dealt_in & ~view.folded & (np.arange(view.rules.seats) != view.seat[:, None])
    return ((view.stacks + view.bets) * others).max(1).clip(view.min_raise, view.max_raise)


def _options(view: View, sizes: np.ndarray, chip: int) -> np.ndarray:
    """(rows, 2 + sizes): the different moves of each row, and 0 for none."""
    level = view.bets[np.arange(len(view)), view.seat] + view.to_call
    wanted = level[:, None] + chip * np.floor(sizes * ((view.pot + view.to_call) // chip)[:, None] + 1e-9)
    totals = np.nan_to_num(wanted.clip(view.min_raise[:, None], largest_useful_raise(view)[:, None])).astype(np.int64)
    totals *= (np.diff(totals, prepend=0) > 0) & view.can_raise[:, None]
    options = np.column_stack([FOLD * (view.to_call > 0), np.full(len(view), CALL), totals])
    return options * (view.seat >= 0)[:, None]

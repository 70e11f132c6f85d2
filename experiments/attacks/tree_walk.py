"""A best response on the public tree, for all hands and both seats at once (as in Johanson et al., 2011).

Reach probabilities go down the tree, and counterfactual values come back up. Both have the shape (samples, hands):
moves are chosen by the first sample of rival hands and valued by the last. An exact walk has one, of all hands.
"""

from collections.abc import Iterator

import numpy as np

from omaha_env import Agent
from omaha_env.analysis import probabilities_with
from omaha_env.game import BOARD_SIZES
from omaha_experiments.attacks.leaks import add_leaks, no_leaks
from omaha_experiments.attacks.public_tree import Board, Node, payoffs

BySeat = dict[int, np.ndarray]
Found = tuple[BySeat, np.ndarray]  # values, and leaks
CHOOSING, SCORING = 0, -1


class TreeWalk:
    """The leaks are the target's regrets, weighted by its own reach. They add up to all that a best response gains."""

    def __init__(self, target: Agent) -> None:
        self.target = target

    def walk(self, node: Node, board: Board, reach: BySeat, attackers: list[int]) -> Found:
        """For each of `attackers`, what each hand wins, in chips, times the reach of the rival hands."""
        if len(board.cards) < BOARD_SIZES[node.street]:
            return self._chance(node, board, reach, attackers)
        if node.seat is None:
            return {seat: payoffs(node, board, seat, reach[_rival(reach, seat)]) for seat in attackers}, no_leaks()
        return self._decision(node, node.seat, board, reach, attackers)

    def thin(self, reach: np.ndarray, seat: int) -> np.ndarray:
        """A chance to follow fewer hands."""
        return reach

    def moves_at(self, node: Node, reach: BySeat, rival: int) -> list[int]:
        """Those that the attacker chooses among."""
        return node.moves

    def after_each_deal(self, node: Node, board: Board, reach: BySeat, attackers: list[int]) -> Iterator[Found]:
        for cards in board.deals():
            yield self.walk(node, board.after(cards), without(cards, board, reach), attackers)

    def _chance(self, node: Node, board: Board, reach: BySeat, attackers: list[int]) -> Found:
        values, leaks = {seat: np.zeros_like(reach[seat]) for seat in attackers}, no_leaks()
        for cards, found in zip(board.deals(), self.after_each_deal(node, board, reach, attackers), strict=True):
            rows = board.rows_without(cards)
            for seat in attackers:
                values[seat][:, rows] += board.chance * found[0][seat]
            leaks += board.chance * found[1]
        return values, leaks

    def _reach_by_move(self, node: Node, board: Board, reach: np.ndarray) -> dict[int, np.ndarray]:
        """How the target's own moves divide a seat's reach."""
        if not len(rows := np.flatnonzero(reach.any(0))):
            return {}
        moves, probs = probabilities_with(self.target, node.view_on(board), np.zeros_like(rows), board.holes[rows])
        shared = (moves == moves[0]).all()  # as a network's are, which saves sorting them
        by_move = {}
        for move in np.unique(moves[0][probs.any(0)] if shared else moves[probs > 0]).tolist():
            chances = np.zeros(len(board.holes))
            chances[rows] = probs @ (moves[0] == move) if shared else (probs * (moves == move)).sum(1)
            by_move[move] = reach * chances
        return by_move

    def _decision(self, node: Node, actor: int, board: Board, reach: BySeat, attackers: list[int]) -> Found:
        rival, own = _rival(reach, actor), reach[actor]
        if rival not in attackers and len(own) > 1:
            own = own * [[0], [1]]  # nobody chooses by it any more
        thinned = {move: self.thin(flow, actor) for move, flow in self._reach_by_move(node, board, own).items()}
        by_move = {move: flow for move, flow in thinned.items() if flow.any()}
        menu = self.moves_at(node, reach, rival) if actor in attackers else []
        values, after, leaks = {rival: np.zeros_like(own)} if rival in attackers else {}, {}, no_leaks()
        for move in dict.fromkeys([*menu, *by_move]):
            matters = move in menu or (move in by_move and by_move[move][SCORING].any())
            if going := [seat for seat in attackers if (matters if seat == actor else move in by_move)]:
                onward = reach | {actor: by_move.get(move, np.zeros_like(own))}
                found, later = self.walk(node.child(move), board, onward, going)
                leaks += later
                after[move] = found.get(actor, own)  # without one, nothing is scored by it
                if rival in going:
                    values[rival] += found[rival]
        if actor in attackers:
            options = np.stack([after[move] for move in menu])
            best = options[:, CHOOSING].argmax(0)
            values[actor] = np.take_along_axis(options, best[None, None], 0)[0]
            for move, flow in by_move.items():
                regrets = np.bincount(best, flow[SCORING] * (values[actor] - after[move])[SCORING], len(menu))
                add_leaks(leaks, node.street, node.to_call, move, np.array(menu), regrets)
        return values, leaks


def without(cards: tuple[int, ...], board: Board, reach: BySeat) -> BySeat:
    rows = board.rows_without(cards)
    return {seat: own[:, rows] for seat, own in reach.items()}


def _rival(reach: BySeat, seat: int) -> int:
    return sum(reach) - seat

"""Discounted counterfactual regret minimisation (Brown and Sandholm, 2019; arXiv 1809.04040), for small games.

It has the paper's alternating updates and its alpha, beta and gamma, and samples nothing. The betting tree is walked
once for each seat, with a vector over every board and hand, so it approaches an equilibrium of the game itself, over
the `bet_sizes`. `decisions` counts the information sets that are updated.
"""

import functools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from omaha_agents import TabularAgent
from omaha_env import Actions, Agent, Hand, Rules
from omaha_env.analysis import all_holes
from omaha_env.game import BOARD_SIZES
from omaha_experiments.attacks.game_size import game_size
from omaha_experiments.attacks.public_tree import Board, Node, menu_of, payoffs
from omaha_experiments.training.job import TrainingJob
from omaha_experiments.training.learner import Learner

MOST_INFORMATION_SETS = 60_000_000  # each takes about 22 bytes, and as much again while a checkpoint is written
_ALPHA, _BETA, _GAMMA = 1.5, 0.0, 2.0


class Deals(NamedTuple):
    """Every board of one size, each with all the hands that it leaves, in one vector."""

    boards: list[Board]
    parents: np.ndarray  # of each hand, its place among the deals before the last cards came
    chance: float  # of those cards, given two hands

    @property
    def size(self) -> int:
        return len(self.boards) * len(self.boards[0].holes)

    def following(self) -> "Deals":
        hands = len(self.boards[0].holes)
        dealt = [(index, board, cards) for index, board in enumerate(self.boards) for cards in board.deals()]
        parents = np.concatenate([index * hands + board.rows_without(cards) for index, board, cards in dealt])
        return Deals([board.after(cards) for _, board, cards in dealt], parents, self.boards[0].chance)


def regret_matching(regrets: np.ndarray) -> np.ndarray:
    """(moves, deals): in proportion to the positive regrets, or evenly if there are none."""
    positive = np.maximum(regrets, 0)
    positive += positive.sum(0) == 0
    return positive / positive.sum(0)


def _decisions_from(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        if (node := waiting.pop()).seat is not None:
            yield node
            waiting += [node.child(move) for move in reversed(node.moves)]


class CFR(Learner):
    @staticmethod
    def check(rules: Rules, settings: Any) -> None:
        if rules.seats != 2 or rules.session is not None:
            raise ValueError(
                "cfr is for single hands between two players: it needs rules.seats: 2 and no rules.session."
            )
        if rules.betting == "mixed" or rules.min_stack not in (None, rules.starting_stack):
            raise ValueError("cfr needs one structure as rules.betting, and no rules.min_stack.")
        size = game_size(Actions(rules, settings.bet_sizes))
        if not size.complete or size.work > MOST_INFORMATION_SETS:
            raise ValueError(
                f"This game is too large for cfr: it has {size}, and the limit is {MOST_INFORMATION_SETS:,}. Shrink it "
                "with rules.first_street, deck, board, cap or stack, or with fewer train.bet_sizes."
            )
        if not size.information_sets:
            raise ValueError("The forced bets put a seat all-in, so there is nothing to learn: raise rules.stack.")

    def __init__(self, job: TrainingJob) -> None:
        super().__init__(job)
        rules, menu = job.rules, functools.partial(menu_of, Actions(job.rules, job.settings.bet_sizes))
        self._root = Node(Hand(rules, button=0, seed=0), menu)
        first = Board(rules.board_cards, all_holes(rules.deck_cards), rules.deck_cards, rules.split)
        self._deals = [Deals([first], np.empty(0, int), 1.0)]  # by street
        for street, cards in enumerate(BOARD_SIZES[1:]):
            before = self._deals[street]
            self._deals.append(before if len(before.boards[0].cards) >= cards else before.following())
        self._nodes = list(_decisions_from(self._root))
        shapes = {node.path: (len(node.moves), self._deals[node.street].size) for node in self._nodes}
        self.regrets = {path: np.zeros(shape, np.float32) for path, shape in shapes.items()}
        self.strategy_sums = {path: np.zeros(shape, np.float32) for path, shape in shapes.items()}
        self.iteration = 0

    def learn(self, done: float) -> dict[str, float]:
        self.iteration += 1
        for seat in (0, 1):
            everything = np.ones(self._deals[0].size)
            self._walk(self._root, 0, seat, everything, everything)
        self.decisions += sum(regrets.shape[1] for regrets in self.regrets.values())
        return {"iteration": self.iteration}

    def _walk(self, node: Node, street: int, seat: int, own: np.ndarray, rival: np.ndarray) -> np.ndarray:
        """The seat's counterfactual values, from its `own` reach and its `rival`'s over the deals of `street`."""
        if street < node.street:
            if (later := self._deals[street + 1]) is self._deals[street]:
                return self._walk(node, street + 1, seat, own, rival)
            values = self._walk(node, street + 1, seat, own[later.parents], rival[later.parents])
            return later.chance * np.bincount(later.parents, values, len(own))
        if node.seat is None:
            boards = self._deals[street].boards
            by_board = zip(boards, rival.reshape(len(boards), 1, -1), strict=True)
            return np.concatenate([payoffs(node, board, seat, reach)[0] for board, reach in by_board])

        strategy = regret_matching(self.regrets[node.path])
        children = [(node.child(move), chances) for move, chances in zip(node.moves, strategy, strict=True)]
        if node.seat != seat:
            return np.sum([self._walk(child, street, seat, own, rival * chances) for child, chances in children], 0)
        by_move = np.stack([self._walk(child, street, seat, own * chances, rival) for child, chances in children])
        values = (strategy * by_move).sum(0)
        self._update(node, by_move - values, own * strategy)
        return values

    def _update(self, node: Node, instant_regrets: np.ndarray, reach: np.ndarray) -> None:
        t, regrets, sums = self.iteration, self.regrets[node.path], self.strategy_sums[node.path]
        regrets += instant_regrets
        regrets *= np.where(regrets > 0, t**_ALPHA / (t**_ALPHA + 1), t**_BETA / (t**_BETA + 1))
        sums += reach
        sums *= (t / (t + 1)) ** _GAMMA

    def played(self) -> int:
        return self.decisions

    def agent(self) -> Agent:
        """The average strategy."""
        cards = []
        for deals, shown in zip(self._deals, BOARD_SIZES, strict=True):
            boards = np.array([board.cards[:shown] + [-1] * (5 - shown) for board in deals.boards])
            holes = np.concatenate([board.holes for board in deals.boards])
            cards.append(np.hstack([holes, boards.repeat(len(deals.boards[0].holes), 0)]))
        policy = {node.path: (node.moves, regret_matching(self.strategy_sums[node.path]).T) for node in self._nodes}
        return TabularAgent(self.job.rules, cards, policy)

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("decisions", "iteration", "regrets", "strategy_sums")}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        vars(self).update(state)

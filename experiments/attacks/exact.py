"""The exact exploitability of an agent in a small two-seat game: what a best response wins, over both positions."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from omaha_env import Agent, Hand, Rules
from omaha_env.analysis import all_holes
from omaha_env.game import DEFAULT_BET_SIZES, BetSizes
from omaha_experiments.attacks.attack import Attack, needs_of_a_walk
from omaha_experiments.attacks.estimate import by_street
from omaha_experiments.attacks.game_size import MOST_NODES, GameSize, game_size
from omaha_experiments.attacks.leaks import leak_rows, no_leaks
from omaha_experiments.attacks.processes import Processes
from omaha_experiments.attacks.public_tree import Board, Node, menu_of
from omaha_experiments.attacks.tree_walk import BySeat, Found, TreeWalk, without
from omaha_experiments.progress import Update
from omaha_experiments.workers import torch_threads

MOST_INFORMATION_SETS = 10**9
_WORTH_PROCESSES = 5_000_000  # information sets
Subgame = tuple[tuple[int, ...], tuple[int, ...], BySeat, list[int]]  # moves, the cards dealt, reach, attackers


class Exact(Attack):
    METHOD, SIZES = "exact", DEFAULT_BET_SIZES

    @staticmethod
    def needs(target: Agent, rules: Rules) -> str | None:
        if rules.seats != 2:
            return "two seats"
        if rules.betting == "mixed" or rules.min_stack not in (None, rules.starting_stack):
            return "one betting structure and fixed stacks"
        return needs_of_a_walk(target, rules)

    def __init__(self, target: Agent, rules: Rules, bet_sizes: BetSizes | None = None) -> None:
        super().__init__(target, rules, bet_sizes)
        self.size: GameSize = game_size(self.actions)

    def check_size(self) -> None:
        if not self.size.complete or self.size.work > MOST_INFORMATION_SETS:
            ways = "" if self.size.complete else f" It also has more than the limit of {MOST_NODES:,} ways to bet."
            raise ValueError(
                f"This game is too large for exact: it has {self.size}, and the limit is {MOST_INFORMATION_SETS:,}."
                f"{ways} Shrink it with first_street, deck, board, cap, stack or fewer bet sizes."
            )

    @functools.cached_property
    def _start(self) -> tuple[Node, Board]:
        rules, menu = self.rules, functools.partial(menu_of, self.actions)
        board = Board(rules.board_cards, all_holes(rules.deck_cards), rules.deck_cards, rules.split)
        return Node(Hand(rules, button=0, seed=0), menu), board

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_start"}  # each process builds its own

    def __call__(self, subgame: Subgame) -> Found:
        moves, cards, reach, attackers = subgame
        root, board = self._start
        return TreeWalk(self.target).walk(
            functools.reduce(Node.child, moves, root), board.after(cards), reach, attackers
        )

    def solve(self, processes: Processes, update: Update = lambda done, note: None) -> dict[str, Any]:
        self.check_size()
        if self.size.work > _WORTH_PROCESSES:
            processes.expect_long_job()
        root, board = self._start
        reach = {seat: np.ones((1, len(board.holes))) for seat in (0, 1)}
        values, leaks = {seat: np.zeros(1) for seat in reach}, no_leaks()
        if root.seat is not None:  # or else the forced bets put a seat all-in, and the positions cancel
            with torch_threads(1):
                values, leaks = _SharedWalk(self, processes, update).walk(root, board, reach, [0, 1])
        update(1, "")
        deals = len(board.holes) * math.comb(len(self.rules.deck_cards) - 4, 4)
        scale = 100 / (2 * deals * self.rules.blinds[1])
        won, leaks = round(scale * float(values[0].sum() + values[1].sum()), 8), scale * leaks
        return {
            "bb_per_100": won,
            "ci95": [won, won],
            "hands": deals,  # every pair of hands, with every board
            "too_short": False,
            "information_sets": self.size.information_sets,
            "streets": by_street(leaks.sum((1, 2, 3)), np.zeros(len(leaks))),
            "leaks": leak_rows(leaks, 0 * leaks),
        }


class _SharedWalk(TreeWalk):
    """Walks as far as the first cards to be dealt, and hands out what follows each."""

    def __init__(self, attack: Exact, processes: Processes, update: Update) -> None:
        super().__init__(attack.target)
        self._attack, self._processes, self._update, self._solved = attack, processes, update, 0

    def after_each_deal(self, node: Node, board: Board, reach: BySeat, attackers: list[int]) -> Iterator[Found]:
        expected = max(self._attack.size.first_deals * sum(1 for _ in board.deals()), 1)
        subgames = ((node.path, cards, without(cards, board, reach), attackers) for cards in board.deals())
        for found in self._processes.map(self._attack, subgames):
            self._solved += 1
            self._update(min(self._solved / expected, 0.99), f"{self._solved:,} subgames")
            yield found

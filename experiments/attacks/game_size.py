"""How large a two-seat game is."""

import math
from typing import NamedTuple

import numpy as np

from omaha_env import Actions, Hand, Rules, Tables
from omaha_experiments.attacks.public_tree import BOARD_SIZES

MOST_NODES = 50_000  # of the betting tree


class GameSize(NamedTuple):
    information_sets: int
    complete: bool  # or else there are more than `MOST_NODES` ways to bet, and only those are counted

    def __str__(self) -> str:
        return f"{'' if self.complete else 'more than '}{self.information_sets:,} information sets"


def _deals(rules: Rules, street: int) -> int:
    """Boards, with the flop in any one order, times the hands that each leaves."""
    fixed, cards = len(rules.board_cards), len(rules.deck_cards)
    in_flop = max(min(BOARD_SIZES[street], 3) - fixed, 0)
    later = max(BOARD_SIZES[street] - fixed, 0) - in_flop
    return math.comb(cards, in_flop) * math.perm(cards - in_flop, later) * math.comb(cards - in_flop - later, 4)


def game_size(actions: Actions) -> GameSize:
    """The decisions that two seats can meet with these actions, if the button is fixed."""
    rules, nodes = actions.rules, np.zeros(len(BOARD_SIZES), int)
    if not (hand := Hand(rules, button=0, seed=0)).over:
        tables = Tables.from_view(hand.view(), seed=0, encoding=None, bet_sizes=actions.bet_sizes)
        step = tables.observe()
        while step.mask.any():
            nodes += np.bincount(tables.view(step.seat >= 0).street, minlength=len(nodes))
            rows, numbers = np.nonzero(step.mask)
            if nodes.sum() > MOST_NODES or len(rows) > 4 * MOST_NODES:
                return GameSize(_total(rules, nodes), False)
            tables = tables.take(rows)
            step = tables.step(numbers)
    return GameSize(_total(rules, nodes), True)


def _total(rules: Rules, nodes: np.ndarray) -> int:
    return sum(count * _deals(rules, street) for street, count in enumerate(nodes.tolist()))

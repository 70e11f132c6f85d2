"""How large a two-seat game is."""

import math
from typing import NamedTuple

import numpy as np

from omaha_env import Actions, Hand, Rules, Tables
from omaha_env.game import BOARD_SIZES

MOST_NODES = 50_000  # of the betting tree


class GameSize(NamedTuple):
    information_sets: int
    all_ins: int  # hands to show down on the boards that follow an all-in before the river
    first_deals: int  # ways to bet that lead to the first cards that are dealt to the board
    complete: bool  # or else there are more than `MOST_NODES` ways to bet, and only those are counted

    @property
    def work(self) -> int:
        return self.information_sets + self.all_ins

    def __str__(self) -> str:
        all_ins = " and hands after all-ins" if self.all_ins else ""
        return f"{'' if self.complete else 'more than '}{self.work:,} information sets{all_ins}"


def _deals(rules: Rules, street: int) -> int:
    """Boards, with the flop in any one order, times the hands that each leaves."""
    fixed, cards = len(rules.board_cards), len(rules.deck_cards)
    in_flop = max(min(BOARD_SIZES[street], 3) - fixed, 0)
    later = max(BOARD_SIZES[street] - fixed, 0) - in_flop
    return math.comb(cards, in_flop) * math.perm(cards - in_flop, later) * math.comb(cards - in_flop - later, 4)


def game_size(actions: Actions) -> GameSize:
    """The decisions that two seats can meet with these actions, if the button is fixed."""
    rules, nodes, all_ins, first_deals, complete = actions.rules, np.zeros(len(BOARD_SIZES), int), 0, 0, True
    is_fixed = np.array(BOARD_SIZES) <= len(rules.board_cards)
    if not (hand := Hand(rules, button=0, seed=0)).over:
        tables = Tables.from_view(hand.view(), seed=0, encoding=None, bet_sizes=actions.bet_sizes)
        step, streets, first_deals = tables.observe(), tables.view().street, int(not is_fixed[hand.street])
        while step.mask.any():
            nodes += np.bincount(streets[step.seat >= 0], minlength=len(nodes))
            rows, numbers = np.nonzero(step.mask)
            if not (complete := bool(nodes.sum() <= MOST_NODES and len(rows) <= 4 * MOST_NODES)):
                break
            tables, before = tables.take(rows), streets[rows]
            step, streets = tables.step(numbers), tables.view().street
            all_ins += int((step.done & (streets > before) & ~is_fixed[streets]).sum())
            first_deals += int((is_fixed[before] & ~is_fixed[streets]).sum())
    decisions = sum(count * _deals(rules, street) for street, count in enumerate(nodes.tolist()))
    return GameSize(decisions, all_ins * _deals(rules, len(nodes) - 1), first_deals, complete)

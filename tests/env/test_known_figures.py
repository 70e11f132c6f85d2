"""Counts that are known from combinatorics or from other evaluators."""

from itertools import chain, combinations

import numpy as np
import pytest

from omaha_env import equity, parse_cards, rank_hands
from omaha_env.engine.equity.simulation import canonical_holes
from omaha_env.engine.ranking.tables import rank_tables


def subsets(cards, size):
    return np.fromiter(chain.from_iterable(combinations(cards, size)), np.int8).reshape(-1, size)


@pytest.fixture(scope="module")
def boards():
    return subsets(range(52), 5)


def without(boards, hole):
    return boards[~np.isin(boards, hole).any(1)]


def test_starting_hands():
    holes = (1 << subsets(range(52), 4).astype(np.int64)).sum(1)
    assert len(holes) == 270_725
    canonical_holes(holes)
    assert len(np.unique(holes)) == 16_432


def test_different_highs_and_lows():
    """Read from the tables, since four hole cards always improve on the worst five-card hands."""
    tables = rank_tables()[0]
    assert np.union1d(tables["plain"], tables["flush"]).tolist() == [0, *range(1, 7462 + 1)]
    assert np.unique(tables["low"]).tolist() == [0, *range(1, 56 + 1)]


def test_boards_on_which_a_low_is_possible(boards):
    """Every pair of low ranks is in one of these holes. Suits do not matter, so each board gets them in a free suit."""
    low_ranks = (12, *range(7))
    holes = [(*one, *other) for one, other in combinations([low_ranks[at : at + 2] for at in range(0, 8, 2)], 2)]
    keys = (6 ** (boards // 4).astype(np.int64)).sum(1)
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    possible = np.zeros(len(firsts), bool)
    taken = (boards[firsts, :, None] == np.arange(52)).any(1).reshape(-1, 13, 4)
    for ranks in holes:
        dealable = ~taken[:, ranks].all(2).any(1)
        hole = 4 * np.array(ranks) + taken[dealable][:, ranks].argmin(2)
        possible[dealable] |= rank_hands(hole, boards[firsts][dealable])[1] > 0
    assert (counts[possible].sum(), len(boards)) == (1_561_728, 2_598_960)


@pytest.mark.parametrize(("hole", "lows"), [("As2dKhQc", 625_344), ("As2d3hKc", 847_944), ("As2d3h4c", 908_976)])
def test_boards_on_which_a_hand_makes_a_low(boards, hole, lows):
    cards = parse_cards(hole)
    values = rank_hands(cards, without(boards, cards))[1]
    assert (np.count_nonzero(values), len(values)) == (lows, 1_712_304)


def test_an_equity_from_poker_eval():
    odds = equity(["AsKhQsJh", "AcKd5d7h"], board="8sTsJc")
    assert (odds.runouts, odds.hands[0].scoops, round(odds.hands[0].equity, 3)) == (820, 500, 0.796)

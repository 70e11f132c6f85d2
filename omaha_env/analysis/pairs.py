"""Lists of hands that meet one another."""

from typing import Any

import numpy as np

from omaha_env.analysis.holes import card_sets
from omaha_env.engine.equity.pairs import pair_shares
from omaha_env.engine.ranking.tables import rank_tables
from omaha_env.game.cards import Cards, card_set, hands_on_boards, parse_cards
from omaha_env.game.rules import SPLITS
from omaha_env.plumbing import one_of, seed_key, whole

_MAX_RUNOUTS = 10_000  # sums over them are kept in 16 bits


def equity_matrix(
    holes: Any,
    boards: Any,
    split: str = "hi-lo",
    runouts: int = 48,
    seed: int | None = None,
    *,
    deck: Cards | None = None,
) -> np.ndarray:
    """(rows, hands, hands): each hand's share of the pot against each other, or 0 where the two have a card in common.

    `holes` are (rows, hands, 4), and `boards` (rows, 5) with -1 for cards to come. A row's hands all see the same
    `runouts`, drawn from `deck` or from all 52 cards, and a pair skips those that hold one of its cards.

    >>> equity_matrix([[[48, 1, 30, 31], [44, 45, 38, 34]]], [[4, 9, 26, 47, 42]]).tolist()
    [[[0.0, 0.5], [0.5, 0.0]]]
    """
    holes, boards = hands_on_boards(holes, boards)
    hi_lo, runouts = one_of(split, SPLITS, "split") == "hi-lo", whole(runouts, "runouts", 1, _MAX_RUNOUTS)
    cards, hands = list(range(52) if deck is None else parse_cards(deck)), holes.shape[1]
    if ((np.isin(boards, cards) | (boards < 0)).sum(1) > len(cards)).any():
        raise ValueError("The deck has too few cards to fill the board.")
    ranked, by_run = np.empty((hands, 3, runouts), np.int16), np.empty((runouts, 3, hands), np.int16)
    room = ranked, by_run, np.empty((2, hands), np.int16)
    shares, key = np.empty((len(holes), hands, hands), np.float32), np.uint64(seed_key(seed, "pairs"))
    pair_shares(rank_tables(), card_set(cards), holes, card_sets(holes), boards, hi_lo, key, *room, shares)
    return shares

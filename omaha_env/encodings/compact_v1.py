"""The `compact-v1` encoding: `compact` with blockers, the board's history and finer bet sizes, in three parts.

The board's part and the betting's are the same for every hand, and the hand's is the same for all betting.
"""

from typing import Any, NamedTuple

import numpy as np

from omaha_env.encodings import compact
from omaha_env.encodings.encoders import CompiledEncoder
from omaha_env.encodings.registry import register
from omaha_env.engine.card_sets import KnownCards, canonical, card_set, known_cards_of
from omaha_env.engine.equity.simulation import StartingHands
from omaha_env.engine.equity.starting_hands import starting_hands
from omaha_env.engine.equity.strength_tables import StrengthTables, strength_tables
from omaha_env.engine.features.bets import BETS, write_bets
from omaha_env.engine.features.blockers import BLOCKERS, write_blockers
from omaha_env.engine.features.boards import BOARD, write_board
from omaha_env.engine.features.layout import lay_out, size_of, starts, widths
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.ranking.tables import Ranks, rank_tables
from omaha_env.engine.state import NOBODY, Array, Table
from omaha_env.engine.tables.observing import writes
from omaha_env.game.cards import hands_on_boards
from omaha_env.game.rules import SPLITS
from omaha_env.game.view import View, checked
from omaha_env.plumbing import one_of

COMPACT_V1 = lay_out(**widths(BOARD), **widths(BETS), **widths(compact.COMPACT), **widths(BLOCKERS))
AT = starts(COMPACT_V1)
_BETTING, _HAND, _SIZE = AT.log_pot, AT.hole_ranks, size_of(COMPACT_V1)
COMPACT_V1_PARTS = lay_out(board=_BETTING, betting=_HAND - _BETTING, hand=_SIZE - _HAND)


class CompactV1(NamedTuple):
    ranks: Array
    starting: Array
    strengths: Array


@compiled
def write_betting(table: Table, history: Array, out: Array) -> None:
    write_bets(table, history, out[_BETTING:])
    compact.write_situation(table, history, out[AT.street :])
    compact.write_line(table, history, out[AT.street :])


@compiled
def write_hand(
    known: KnownCards, hi_lo: bool, ranks: Ranks, starting: StartingHands, strengths: StrengthTables, out: Array
) -> None:
    known = canonical(known)
    compact.write_cards(known, hi_lo, ranks, starting, strengths, out[AT.street :])
    if known.flop and known.hole:
        write_blockers(ranks, strengths, known, hi_lo, out[AT.high_blockers :])


@writes(CompactV1)
def write(lookups: CompactV1, table: Table, history: Array, out: Array) -> None:
    known = known_cards_of(table)
    write_board(lookups.ranks[0], known, table.hi_lo, out)
    write_betting(table, history, out)
    write_hand(known, table.hi_lo, lookups.ranks[0], lookups.starting[0], lookups.strengths[0], out)


@kernel
def write_bettings(tables: Array, histories: Array, out: Array) -> None:
    for row in range(len(tables)):
        if tables[row].seat != NOBODY:
            write_betting(tables[row], histories[row], out[row])


@kernel
def write_deals(
    lookups: CompactV1, holes: Array, boards: Array, hi_lo: bool, whole: Array, by_board: Array, by_hand: Array
) -> None:
    """`whole` is room for one observation."""
    ranks, starting, strengths = lookups.ranks[0], lookups.starting[0], lookups.strengths[0]
    for row in range(len(boards)):
        flop, turn, river = card_set(boards[row], 0, 3), card_set(boards[row], 3, 4), card_set(boards[row], 4, 5)
        write_board(ranks, KnownCards(0, flop, turn, river), hi_lo, by_board[row])
        for hand in range(holes.shape[1]):
            known, own = KnownCards(card_set(holes[row, hand], 0, 4), flop, turn, river), whole[_HAND:]
            own[:] = 0
            write_hand(known, hi_lo, ranks, starting, strengths, whole)
            for index in range(len(own)):
                by_hand[row, hand, index] = own[index]


_ENCODER = CompiledEncoder(
    "compact-v1", COMPACT_V1, lambda: CompactV1(rank_tables(), starting_hands(), strength_tables())
)
register(_ENCODER)


def encode_betting(view: View) -> np.ndarray:
    """The betting's part of `compact-v1` alone, a row for each decision."""
    tables, history = checked(view)
    out = np.zeros((len(tables), _HAND), np.float32)
    write_bettings(tables, history, out)
    return out[:, _BETTING:]


def encode_cards(holes: Any, boards: Any, split: str = "hi-lo") -> tuple[np.ndarray, np.ndarray]:
    """The board's part of `compact-v1` for `boards` of (rows, 5), and the hand's for `holes` of (rows, hands, 4).

    Boards end in -1 for cards to come.
    """
    holes, boards = hands_on_boards(holes, boards)
    by_board = np.zeros((len(boards), _BETTING), np.float32)
    by_hand = np.empty((*holes.shape[:2], _SIZE - _HAND), np.float32)
    hi_lo = one_of(split, SPLITS, "split") == "hi-lo"
    write_deals(_ENCODER.lookups, holes, boards, hi_lo, np.empty(_SIZE, np.float32), by_board, by_hand)
    return by_board, by_hand

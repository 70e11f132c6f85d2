"""The `strength` encoding: `cards`, and then made hands, draws and equities."""

from typing import NamedTuple

import numpy as np

from omaha_env.encodings.cards import CARDS, write_cards
from omaha_env.encodings.encoders import CompiledEncoder
from omaha_env.encodings.registry import register
from omaha_env.engine.bits import count
from omaha_env.engine.card_sets import canonical, known_cards_of
from omaha_env.engine.equity.simulation import EQUITY, StartingHands, write_equity
from omaha_env.engine.equity.starting_hands import starting_hands
from omaha_env.engine.features.layout import lay_out, size_of, starts, widths
from omaha_env.engine.features.made_hands import MADE_HAND, write_made_hand_and_draws
from omaha_env.engine.features.positions import (
    count_opponents,
)
from omaha_env.engine.jit import shared
from omaha_env.engine.ranking.tables import Ranks, rank_tables
from omaha_env.engine.shuffle import draw
from omaha_env.engine.state import Array, Table
from omaha_env.engine.tables.observing import writes

STRENGTH = CARDS | lay_out(size_of(CARDS), hole_ranks=13, board_ranks=13, **widths(MADE_HAND | EQUITY))

AT = starts(STRENGTH)
# By split, high first, and number of opponents: a share varies less in a split pot and in a larger field.
# These keep the error under 0.05 on every street.
SAMPLES = np.array([[0, 100, 88, 72, 64, 56, 48, 44, 40, 40], [0, 72, 60, 48, 44, 40, 36, 32, 32, 32]])


@shared
def write_strength(table: Table, ranks: Ranks, starting: StartingHands, out: Array) -> None:
    """Canonical cards seed the simulation, so the same spot always reads the same, in any suits."""
    known = canonical(known_cards_of(table))
    board = known.flop | known.turn | known.river
    for rank in range(13):
        out[AT.hole_ranks + rank] = count(known.hole >> 4 * rank & 15) / 4
        out[AT.board_ranks + rank] = count(board >> 4 * rank & 15) / 4
    if not known.hole:  # unknown, in a recorded hand
        return
    if known.flop:
        write_made_hand_and_draws(ranks, known, table.hi_lo, out[AT.high_kind : AT.equity])
    samples = SAMPLES[1 if table.hi_lo else 0, count_opponents(table)]
    write_equity(table, known, ranks, starting, samples, draw(draw(known.hole, board), 0), out[AT.equity :])


class Strength(NamedTuple):
    canonical: bool
    ranks: Array
    starting: Array


@writes(Strength)
def write(lookups: Strength, table: Table, history: Array, out: Array) -> None:
    known = known_cards_of(table)
    write_cards(table, history, canonical(known) if lookups.canonical else known, out)
    write_strength(table, lookups.ranks[0], lookups.starting[0], out)


register(CompiledEncoder("strength", STRENGTH, lambda: Strength(False, rank_tables(), starting_hands())))
register(CompiledEncoder("strength-canonical", STRENGTH, lambda: Strength(True, rank_tables(), starting_hands())))

"""What the `strength` encoding adds to `cards`."""

import numpy as np

from omaha_env.engine.bits import count
from omaha_env.engine.holding import write_holding
from omaha_env.engine.jit import compiled, kernel, shared
from omaha_env.engine.layouts import STRENGTH, starts
from omaha_env.engine.rank_tables import Ranks
from omaha_env.engine.seen import Seen, canonical, seen_cards
from omaha_env.engine.shuffle import Key, draw
from omaha_env.engine.simulation import StartingHands, look_up_start, simulate
from omaha_env.engine.state import Array, Table

AT = starts(STRENGTH)
# By split, high first, and number of opponents: a share varies less in a split pot and in a larger field.
# These keep the error under 0.05 on every street.
SAMPLES = np.array([[0, 100, 88, 72, 64, 56, 48, 44, 40, 40], [0, 72, 60, 48, 44, 40, 36, 32, 32, 32]])


@compiled
def live_opponents(table: Table) -> int:
    opponents = 0
    for seat in range(table.seats):
        opponents += table.dealt_in[seat] != 0 and not table.folded[seat] and seat != table.seat
    return max(opponents, 1)


@compiled
def write_equity(
    table: Table, seen: Seen, ranks: Ranks, starting: StartingHands, samples: int, key: Key, out: Array
) -> None:
    if seen.flop:
        simulate(ranks, seen, table.hi_lo, live_opponents(table), samples, key, out)
    else:
        look_up_start(starting, seen.hole, table.hi_lo, live_opponents(table), out)


@shared
def write_strength(table: Table, ranks: Ranks, starting: StartingHands, out: Array) -> None:
    """Canonical cards seed the simulation, so the same spot always reads the same, in any suits."""
    seen = canonical(seen_cards(table))
    board = seen.flop | seen.turn | seen.river
    for rank in range(13):
        out[AT.hole_ranks + rank] = count(seen.hole >> 4 * rank & 15) / 4
        out[AT.board_ranks + rank] = count(board >> 4 * rank & 15) / 4
    if not seen.hole:  # unknown, in a recorded hand
        return
    if seen.flop:
        write_holding(ranks, seen, table.hi_lo, out[AT.high_kind : AT.equity])
    samples = SAMPLES[1 if table.hi_lo else 0, live_opponents(table)]
    write_equity(table, seen, ranks, starting, samples, draw(draw(seen.hole, board), 0), out[AT.equity :])


@kernel
def read_holdings(tables: Array, ranks: Array, out: Array) -> None:
    for row in range(len(tables)):
        seen = seen_cards(tables[row])
        if seen.hole and seen.flop:
            write_holding(ranks[0], seen, tables[row].hi_lo, out[row])


@kernel
def estimate_equities(tables: Array, ranks: Array, starting: Array, samples: int, out: Array) -> None:
    for row in range(len(tables)):
        seen = canonical(seen_cards(tables[row]))
        if seen.hole:
            key = draw(draw(seen.hole, seen.flop | seen.turn | seen.river), 1)
            write_equity(tables[row], seen, ranks[0], starting[0], samples, key, out[row])

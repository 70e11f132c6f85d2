"""The equity of every starting hand against one to nine random hands.

Starting hands differ by less than the noise of a quick simulation, so these are simulated at length and shipped.
`python -m omaha_env.engine.starting_hands` makes the same file again.
"""

import functools
from itertools import combinations
from pathlib import Path

import numpy as np

from omaha_env.engine.rank_tables import rank_tables
from omaha_env.engine.simulation import EQUITY_SIZE, SHARE_SCALE, StartingHands, canonical_holes, simulate_starts
from omaha_env.engine.state import MAX_SEATS, Array, records

_FILE = Path(__file__).with_suffix(".npz")
_OPPONENT_HANDS = 20_000  # dealt against each starting hand at each table size


@functools.cache
def starting_hands() -> Array:
    """One `StartingHands` record."""
    table = records(StartingHands)
    with np.load(_FILE) as stored:
        for name in stored:
            table[name] = stored[name]
    return table


def distinct_hands() -> Array:
    """Every starting hand up to suits, as a set of cards."""
    holes = (np.int64(1) << np.array(list(combinations(range(52), 4)))).sum(1)
    canonical_holes(holes)
    return np.unique(holes)


def simulate_hands(hands: Array) -> dict[str, Array]:
    """The fields of `StartingHands` for the given hands."""
    shares = np.zeros((2, MAX_SEATS - 1, len(hands), EQUITY_SIZE))
    for hi_lo in (False, True):
        for opponents in range(1, MAX_SEATS):
            samples = 2 * _OPPONENT_HANDS // (opponents + 1)
            simulate_starts(rank_tables(), hands, hi_lo, opponents, samples, shares[int(hi_lo), opponents - 1])
    heads_up = shares[..., 1:].mean(1)
    equity = shares[..., 0].transpose(0, 2, 1).copy()
    equity[..., 0] = heads_up[..., 0]
    equity, heads_up = (np.rint(part * SHARE_SCALE).astype(np.uint16) for part in (equity, heads_up))
    return {"hands": hands, "equity": equity, "heads_up": heads_up}


if __name__ == "__main__":
    np.savez_compressed(_FILE, allow_pickle=False, **simulate_hands(distinct_hands()))

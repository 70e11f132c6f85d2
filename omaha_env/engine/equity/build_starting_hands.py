"""Simulates the table of starting hands that ships with the engine. Its seeds are fixed, so it makes the same table.

python -m omaha_env.engine.equity.build_starting_hands
"""

from itertools import combinations

import numpy as np

from omaha_env.engine.equity.simulation import EQUITY_SIZE, SHARE_SCALE, canonical_holes, simulate_starts
from omaha_env.engine.equity.starting_hands import FILE
from omaha_env.engine.ranking.tables import rank_tables
from omaha_env.engine.state import MAX_SEATS, Array

_HANDS_DEALT = 40_000  # for each starting hand and table size, its own among them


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
            samples = _HANDS_DEALT // (opponents + 1)
            simulate_starts(rank_tables(), hands, hi_lo, opponents, samples, shares[int(hi_lo), opponents - 1])
    heads_up = shares[..., 1:].mean(1)
    equity = shares[..., 0].transpose(0, 2, 1).copy()
    equity[..., 0] = heads_up[..., 0]
    parts = {"equity": equity, "heads_up": heads_up}
    return {"hands": hands} | {name: np.rint(part * SHARE_SCALE).astype(np.uint16) for name, part in parts.items()}


if __name__ == "__main__":
    np.savez_compressed(FILE, allow_pickle=False, **simulate_hands(distinct_hands()))

"""The equity of every starting hand against one to nine random hands.

Starting hands differ by less than the noise of a quick simulation, so they are simulated at length, by
`python -m omaha_env.engine.equity.build_starting_hands`, and shipped.
"""

import functools
from pathlib import Path

import numpy as np

from omaha_env.engine.equity.simulation import StartingHands
from omaha_env.engine.state import Array, records

FILE = Path(__file__).with_suffix(".npz")


@functools.cache
def starting_hands() -> Array:
    """One `StartingHands` record."""
    table = records(StartingHands)
    with np.load(FILE) as stored:
        for name in stored:
            table[name] = stored[name]
    return table

"""What a player works out from a `View`, by name. The baseline agents play from these."""

import numpy as np

from omaha_env.engine import strength_encoding
from omaha_env.engine.layouts import EQUITY, HOLDING, size_of
from omaha_env.engine.rank_tables import rank_tables
from omaha_env.engine.starting_hands import starting_hands
from omaha_env.view import View, checked


def _named(columns: np.ndarray, layout: dict[str, slice]) -> dict[str, np.ndarray]:
    return {name: columns[:, part.start if part.stop - part.start == 1 else part] for name, part in layout.items()}


def read_holding(view: View) -> dict[str, np.ndarray]:
    """The made hands, draws and board of the `strength` encoding; zeros before the flop."""
    columns = np.zeros((len(view), size_of(HOLDING)), np.float32)
    strength_encoding.read_holdings(checked(view)[0], rank_tables(), columns)
    return _named(columns, HOLDING)


def estimate_equity(view: View, samples: int) -> dict[str, np.ndarray]:
    """The equities of the `strength` encoding, from `samples` deals. The same cards always give the same answer."""
    columns = np.zeros((len(view), size_of(EQUITY)), np.float32)
    strength_encoding.estimate_equities(checked(view)[0], rank_tables(), starting_hands(), samples, columns)
    return _named(columns, EQUITY)

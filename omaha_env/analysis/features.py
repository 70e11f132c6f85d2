"""What a player works out from a `View`, by name. The baseline agents play from these."""

import numpy as np

from omaha_env.engine.equity.simulation import EQUITY, estimate_equities, estimate_in_small_deck
from omaha_env.engine.equity.starting_hands import starting_hands
from omaha_env.engine.features.layout import size_of
from omaha_env.engine.features.made_hands import MADE_HAND, write_made_hands
from omaha_env.engine.ranking.tables import rank_tables
from omaha_env.game.rules import game_of
from omaha_env.game.view import View, checked
from omaha_env.plumbing import whole


def _named(columns: np.ndarray, layout: dict[str, slice]) -> dict[str, np.ndarray]:
    return {name: columns[:, part.start if part.stop - part.start == 1 else part] for name, part in layout.items()}


def made_hand_features(view: View) -> dict[str, np.ndarray]:
    """The made hands, draws and board of the `strength` encoding; zeros before the flop. Outs are over `OUTS_SCALE`."""
    columns = np.zeros((len(view), size_of(MADE_HAND)), np.float32)
    write_made_hands(checked(view)[0], rank_tables(), columns)
    return _named(columns, MADE_HAND)


def estimate_equity(view: View, samples: int) -> dict[str, np.ndarray]:
    """The equities of the `strength` encoding, from `samples` deals. The same cards always give the same answer.

    Unlike the encoding, it knows a small game's `deck` and `board`.
    """
    samples = whole(samples, "samples", 1, 10**9)
    columns = np.zeros((len(view), size_of(EQUITY)), np.float32)
    tables = checked(view)[0]
    if view.rules.deck or view.rules.board:
        estimate_in_small_deck(tables, game_of(view.rules), rank_tables(), samples, columns)
    else:
        estimate_equities(tables, rank_tables(), starting_hands(), samples, columns)
    return _named(columns, EQUITY)

"""The privileged state: what a centralised critic is shown, and a player never is."""

import numpy as np
from gymnasium.spaces import Box

from omaha_env.encodings.registry import encoder_for
from omaha_env.engine.state import MAX_SEATS, NOBODY
from omaha_env.game.dealer import Dealer

_ACTOR = encoder_for("cards").shape[0]
_HOLES = _ACTOR + MAX_SEATS
_BOARD = _HOLES + 52 * MAX_SEATS


def state_space() -> Box:
    return Box(0, 1, (_BOARD + 52,), np.float32)


def privileged_state(dealer: Dealer, rows: np.ndarray) -> np.ndarray:
    """The actor's `cards` observation, the actor, each seat's cards, and the board to come. Seat 0 sees the end."""
    state, view, cards = np.zeros((len(rows), _BOARD + 52), np.float32), dealer.view(rows), encoder_for("cards")
    over, deck, seats = view.seat == NOBODY, dealer.states["deck"], dealer.rules.seats
    state[:, :_ACTOR] = cards(view)
    if over.any():
        state[over, :_ACTOR] = cards(dealer.view(rows[over], 0))
    state[~over, _ACTOR + view.seat[~over]] = 1
    holes = _HOLES + 52 * np.arange(seats)[:, None] + deck["holes"][rows, :seats]
    np.put_along_axis(state, holes.reshape(len(rows), 4 * seats), view.dealt_in.repeat(4, axis=1), axis=1)
    np.put_along_axis(state, _BOARD + deck["board"][rows].astype(np.int64), view.board < 0, axis=1)
    return state

"""The one loop that plays through hands with no decision."""

from collections.abc import Callable

import numpy as np

from omaha_env.engine.state import NOBODY
from omaha_env.game.dealer import Dealer

MAX_SKIPPED = 10_000  # hands in a row
_SUSPECT = 50  # after so many, one table goes ahead, so that a hopeless game is found out there and not at all of them


def play_to_decision(
    dealer: Dealer,
    rows: np.ndarray,
    deal_on: Callable[[np.ndarray], np.ndarray],
    seat: int = NOBODY,
    play_others: Callable[[np.ndarray], None] | None = None,
) -> None:
    """Go on until any seat is to act at each of `rows`, or until `seat` is, while `play_others` moves for the rest.

    `deal_on` is given tables whose hands are over. It books them, deals where play goes on, and returns those tables.
    """
    hands = np.zeros(len(dealer.rows), np.int16)
    while len(rows := rows[dealer.seat[rows] == NOBODY if seat == NOBODY else dealer.seat[rows] != seat]):
        over = dealer.seat[rows] == NOBODY
        finished, rows = rows[over], rows[~over]
        if len(rows) and play_others is not None:
            play_others(rows)
        hands[finished] += 1
        most = hands[finished].max(initial=0)
        if most > MAX_SKIPPED:
            raise ValueError(
                f"{MAX_SKIPPED:,} hands in a row ended before {'any seat' if seat == NOBODY else 'the learner'} had a "
                "decision. Give the seats stacks that the blinds and antes do not put all-in."
            )
        if most >= _SUSPECT and len(finished) > 1:
            play_to_decision(dealer, finished[:1], deal_on, seat, play_others)
            finished = finished[1:]
        if len(finished):
            rows = np.concatenate([rows, deal_on(finished)])

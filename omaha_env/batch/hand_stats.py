"""How the seats played the hands on many tables."""

from dataclasses import dataclass

import numpy as np

from omaha_env.engine.features import hand_stats
from omaha_env.game.dealer import Dealer


@dataclass(frozen=True)
class HandStats:
    """A row for each table. The first three are of the table, and the rest have a column for each seat."""

    hand_number: np.ndarray  # how many hands the table dealt before this one
    pot: np.ndarray
    session_over: np.ndarray  # this hand ended its session; a single hand is a session of its own
    rewards: np.ndarray  # 0 until the hand is over
    places: np.ndarray  # in a freezeout; 0 while a seat is still in
    position: np.ndarray  # 0 is the button, and the others follow clockwise; -1 if not dealt in
    vpip: np.ndarray  # 1 if it put chips in by choice before the flop
    pfr: np.ndarray  # 1 if it raised there
    postflop_raises: np.ndarray  # bets included
    postflop_calls: np.ndarray
    showdown: np.ndarray
    scoop: np.ndarray  # won all of the main pot at showdown
    quartered: np.ndarray  # won nothing of it but a shared half


def stats_at(dealer: Dealer, rows: np.ndarray) -> HandStats:
    counts = np.zeros((len(rows), dealer.rules.seats, hand_stats.COLUMNS), np.int64)
    hand_stats.count_hands(dealer.states, dealer.histories, rows, counts)
    return HandStats(
        dealer.tables["hand_number"][rows],
        dealer.tables["pot"][rows],
        dealer.session_over[rows],
        np.where(dealer.seat[rows, None] < 0, dealer.hand_rewards[rows], 0.0),
        dealer.sessions["places"][rows, : dealer.rules.seats],
        *np.moveaxis(counts, 2, 0),
    )

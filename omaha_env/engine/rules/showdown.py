"""Who wins each half of a pot. Payouts, equities and luck all split pots by this."""

from typing import NamedTuple

import numpy as np

from omaha_env.engine.bits import count, has
from omaha_env.engine.jit import compiled
from omaha_env.engine.ranking.tables import NO_LOW
from omaha_env.engine.state import MAX_SEATS, SeatSet

POT = 5040  # either half divides evenly among any number of seats
_HALF_AMONG = np.array([0, *(POT // 2 // seats for seats in range(1, MAX_SEATS + 1))], np.int64)


class Showdown(NamedTuple):
    """The best high and the best low shown so far, and the seats that hold them."""

    high: int
    high_winners: SeatSet
    low: int
    low_winners: SeatSet  # none until a low is shown


@compiled
def open_showdown() -> Showdown:
    return Showdown(-MAX_SEATS, 0, NO_LOW + 1, 0)  # under any high, even a mucked one; the worst low that counts


@compiled
def _winners(best: int, winners: SeatSet, value: int, seat: int) -> SeatSet:
    return winners * (value <= best) | (value >= best) << seat


@compiled
def show(showdown: Showdown, seat: int, high: int, low: int) -> Showdown:
    high_winners = _winners(showdown.high, showdown.high_winners, high, seat)
    low_winners = _winners(showdown.low, showdown.low_winners, low, seat)
    return Showdown(max(showdown.high, high), high_winners, max(showdown.low, low), low_winners)


@compiled
def halves(chips: int, any_low: bool) -> tuple[int, int]:
    """The best low gets half the pot, rounded down, and the best high gets the rest."""
    low_half = chips // 2 * any_low
    return chips - low_half, low_half


@compiled
def share_of_half(winners: SeatSet, seat: int) -> int:
    """Out of `POT // 2`."""
    return _HALF_AMONG[np.uint64(count(winners))] * has(winners, seat)


@compiled
def share_of_pot(showdown: Showdown, seat: int) -> int:
    """Out of `POT`, which leaves no odd chips."""
    for_high, for_low = halves(2, showdown.low_winners != 0)
    return for_high * share_of_half(showdown.high_winners, seat) + for_low * share_of_half(showdown.low_winners, seat)

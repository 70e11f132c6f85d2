"""Where each part of an observation lies. A released layout never changes; a new one gets a new name."""

from collections import namedtuple
from typing import Any

from omaha_env.engine.state import MAX_SEATS

RAISES_A_STREET = 6
RAISE_FEATURES = 3
TOKEN_MOVES = 48
TOKEN_BASE = 100
DIGITS = 4
MOVE_TOKENS = 3 + DIGITS


def _lay_out(start: int = 0, **widths: int) -> dict[str, slice]:
    layout = {}
    for name, width in widths.items():
        layout[name] = slice(start, start + width)
        start += width
    return layout


def size_of(layout: dict[str, slice]) -> int:
    return max(part.stop for part in layout.values())


def starts(layout: dict[str, slice]) -> Any:
    """Where each part begins, as attributes that compiled code reads as constants."""
    return namedtuple("Starts", list(layout))(*(part.start for part in layout.values()))


CARDS = _lay_out(
    hole=52,
    flop=52,
    turn=52,
    river=52,
    street=4,
    betting=3,
    hi_lo=1,
    small_blind=1,
    big_blind=1,
    ante=1,
    pot=1,
    to_call=1,
    price=1,
    commitment=1,
    min_raise=1,
    max_raise=1,
    button=MAX_SEATS,
    dealt_in=MAX_SEATS,
    folded=MAX_SEATS,
    stacks=MAX_SEATS,
    bets=MAX_SEATS,
    last_raiser=MAX_SEATS,
    paid=4 * MAX_SEATS,
    raises=4 * RAISES_A_STREET * RAISE_FEATURES,
)

# What a player can read off the cards without simulating. The `rules` agent plays from these too.
HOLDING = _lay_out(
    high_kind=9,
    high_strength=1,
    nut_high=1,
    has_low=1,
    low_strength=1,
    nut_low=1,
    straight_outs=1,
    nut_straight_outs=1,
    flush_outs=1,
    nut_flush_outs=1,
    full_house_outs=1,
    low_outs=1,
    nut_low_outs=1,
    board_paired=1,
    board_flush=1,
    board_straight=1,
    board_lows=1,
)
EQUITY = _lay_out(equity=1, heads_up_equity=1, high_equity=1, low_equity=1, scoop_chance=1)

STRENGTH = CARDS | _lay_out(
    size_of(CARDS),
    hole_ranks=13,
    board_ranks=13,
    **{name: part.stop - part.start for name, part in (HOLDING | EQUITY).items()},
)

TOKENS = _lay_out(
    hole=4,
    board=5,
    street=1,
    betting=1,
    hi_lo=1,
    button=1,
    small_blind=DIGITS,
    big_blind=DIGITS,
    ante=DIGITS,
    pot=DIGITS,
    to_call=DIGITS,
    min_raise=DIGITS,
    max_raise=DIGITS,
    seats=MAX_SEATS,
    stacks=MAX_SEATS * DIGITS,
    bets=MAX_SEATS * DIGITS,
    moves=TOKEN_MOVES * MOVE_TOKENS,
)

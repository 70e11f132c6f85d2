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
FIELDS = 3  # the best of 1, 4 and 16 random hands
PARTIES = 3  # the seat, its rival, and the other live seats


def _lay_out(start: int = 0, **widths: int) -> dict[str, slice]:
    layout = {}
    for name, width in widths.items():
        layout[name] = slice(start, start + width)
        start += width
    return layout


def _widths(layout: dict[str, slice]) -> dict[str, int]:
    return {name: part.stop - part.start for name, part in layout.items()}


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

STRENGTH = CARDS | _lay_out(size_of(CARDS), hole_ranks=13, board_ranks=13, **_widths(HOLDING | EQUITY))

OUTLOOK = _lay_out(
    high_share=FIELDS,
    low_share=FIELDS,
    pot_share=FIELDS,
    squared_share=1,
    scoop=1,
    better_half=1,
    makes_low=1,
    low_is_possible=1,
)
TEXTURE = _lay_out(paired=1, flush_draw=1, flush=1, straight=1, low_draw=1, low=1)
LINE = _lay_out(checked=1, called=1, raised=1, size=1)

COMPACT = _lay_out(
    street=4,
    betting=3,
    hi_lo=1,
    pot=2,
    facing_bet=1,
    price=1,
    commitment=2,
    rival_commitment=1,
    can_raise=1,
    min_raise=1,
    max_raise=1,
    position=4,
    rival_position=4,
    dealt_in=1,
    opponents=2,
    in_position=2,
    still_to_act=1,
    line=4 * PARTIES * size_of(LINE),
    hole_ranks=13,
    suited=2,
    suited_ace=1,
    long_suit=1,
    repeated_ranks=1,
    starting_hand=7,
    board_ranks=13,
    texture=size_of(TEXTURE),
    earlier_texture=size_of(TEXTURE),
    last_rank=1,
    flush_blocker=1,
    made_hand=2 * FIELDS,
    **_widths(HOLDING),
    **_widths(OUTLOOK),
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

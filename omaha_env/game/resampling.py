"""From views back to whole tables."""

from typing import Any

import numpy as np

from omaha_env.engine.state import NO_CARD, NOBODY, State, records
from omaha_env.engine.tables import resampling
from omaha_env.game.cards import format_cards
from omaha_env.game.dealer import Dealer
from omaha_env.game.rules import game_of
from omaha_env.game.view import View, checked
from omaha_env.plumbing import integers, own_integers, seed_key

_FAULTS = {
    resampling.FINISHED: "Row {decision} of the View is of a finished hand, so there is no decision to branch from.",
    resampling.UNBALANCED: "Row {decision} of the View was changed so that its chips and legal moves fit no hand.",
    resampling.COLLISION: "Row {row} of holes has {card}, which the seat holds, or is on the board, or is there twice.",
    resampling.OWN_HOLE: "Row {row} of holes gives the view's own seat {card}, which it does not hold: give it -1.",
    resampling.NOT_IN_PLAY: "Row {row} of holes has {card}, which is not in the deck of these rules.",
}


def _fixed_holes(holes: Any, count: int, seats: int) -> np.ndarray:
    if holes is None:
        return np.full((1, seats, 4), NO_CARD, np.int64)
    shape = integers(holes, "holes").shape
    if shape != (count, seats, 4):
        raise ValueError(
            f"holes must have the shape {(count, seats, 4)}, a row for each copy of each decision, not {shape}."
        )
    fixed = own_integers(holes, "holes")
    for place in np.argwhere((fixed < NO_CARD) | (fixed > 51))[:1]:
        raise ValueError(f"Row {place[0]} of holes has {fixed[*place]}, but a card is from 0 to 51, or -1 to draw it.")
    return fixed


def resample(view: View, copies: int, seed: int | None, holes: Any) -> Dealer:
    """`copies` tables for each decision, in which all that the seat cannot see is dealt anew, but for `holes`."""
    (tables, history), rules, posted = checked(view), view.rules, view._posted
    fixed = _fixed_holes(holes, len(view) * copies, rules.seats)
    dead, big_blind_seats = np.zeros((len(view), rules.seats), np.int64), np.full(len(view), NOBODY, np.int64)
    for row, forced in enumerate(() if posted is None else posted):
        if forced is not None:
            dead[row], big_blind_seats[row] = forced.paid[:, 2], forced.posts.big_blind_seat
    states, key = records(State, len(view) * copies), np.uint64(seed_key(seed, "branches"))
    row, fault, card = resampling.resample(
        tables, history, dead, big_blind_seats, copies, fixed, game_of(rules), key, states
    )
    if row >= 0:
        raise ValueError(_FAULTS[fault].format(row=row, decision=row // copies, card=format_cards([card])))
    dealer = Dealer.of(rules, states, history, copies)
    dealer.posted = None if posted is None else posted.repeat(copies)
    return dealer

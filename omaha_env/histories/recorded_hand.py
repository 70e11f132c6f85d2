"""Sets up a `Hand` with what only a history has: its own forced bets, unknown cards and mucks."""

import dataclasses
from collections.abc import Collection, Sequence

import numpy as np

from omaha_env.engine.state import NO_CARD
from omaha_env.game.cards import Cards
from omaha_env.game.hand import Hand
from omaha_env.game.posts import Posted, Posts
from omaha_env.game.rules import MAX_CHIPS, Rules
from omaha_env.plumbing import whole


def recorded_hand(
    rules: Rules,
    stacks: Sequence[int],
    button: int,
    holes: Sequence[Cards | None],
    board: Cards,
    posts: Posts,
    mucked: Collection[int] = (),
) -> Hand:
    """The start of a hand from a history, where a free fold is legal.

    A hole of None stays unknown, and that seat mucks at showdown, as do the seats in `mucked`.
    """
    hand = Hand.__new__(Hand)
    hand._prepare(dataclasses.replace(rules, free_fold=True), stacks, button, holes, board, 0, None)
    for seat, cards in enumerate(holes):
        if cards is None:
            hand._deck["holes"][seat] = NO_CARD
        if cards is None or seat in mucked:
            hand._deck["mucked"] |= 1 << seat
    chips = np.empty((rules.seats, 3), np.int64)
    for column, (name, most) in enumerate((("antes", MAX_CHIPS), ("blinds", rules.blinds[1]), ("dead", MAX_CHIPS))):
        amounts = hand._by_seat(getattr(posts, name), name)
        chips[:, column] = [whole(amount, f"Each of the {name} posted", 0, most) for amount in amounts]
    blind_seats = [hand._seat(seat) for seat in (posts.small_blind_seat, posts.big_blind_seat) if seat is not None]
    if rules.first_street != "preflop" and chips[:, 1].any():
        raise ValueError(f"Nobody posts a blind in a hand that begins on the {rules.first_street}.")
    totals = np.minimum(chips.cumsum(1), np.array(hand.stacks)[:, None])
    paid = np.diff(totals, prepend=0)
    missing = max(sum(rules.blinds) - int(paid[blind_seats, 1].sum()), 0)
    hand._dealer.posted = np.array([Posted(posts, paid, missing)])
    hand._dealer.start()
    return hand


def forced_bets(hand: Hand) -> list[tuple[int, int, int]]:
    """By seat, the ante, blind and dead chips that the stacks of a hand from a history could pay."""
    if hand.posts is None:
        raise ValueError("This hand is not from a history: its forced bets are those of its rules.")
    return [tuple(chips) for chips in hand._dealer.posted[0].paid.tolist()]  # type: ignore[index]

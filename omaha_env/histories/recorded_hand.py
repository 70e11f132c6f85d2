"""Sets up a `Hand` with what only a history has: its own forced bets, unknown cards and mucks."""

import dataclasses
from collections.abc import Collection, Sequence

import numpy as np

from omaha_env.cards import Cards
from omaha_env.checks import whole
from omaha_env.engine import dealing
from omaha_env.engine.state import NO_CARD
from omaha_env.hand import Hand, Posts
from omaha_env.rules import MAX_CHIPS, Rules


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
    posted = sum(min(chips[seat, 1], max(stacks[seat] - chips[seat, 0], 0)) for seat in blind_seats)
    dealer, missing = hand._dealer, max(sum(rules.blinds) - int(posted), 0)
    dealing.start_posted(dealer.states, dealer.games, dealer.ranks, chips, blind_seats[-1], missing)
    hand.posts = posts
    return hand

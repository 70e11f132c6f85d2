"""Sets up a `Hand` with what only a history has: its own forced bets, unknown cards and mucks."""

import itertools
from collections.abc import Collection, Sequence

import numpy as np

from omaha_env.engine.state import FORFEITED, NO_CARD
from omaha_env.engine.tables import dealing
from omaha_env.game.cards import card_set
from omaha_env.game.dealer import Dealer
from omaha_env.game.hand import Hand
from omaha_env.game.posts import Posted, Posts
from omaha_env.game.rules import MAX_CHIPS, Rules
from omaha_env.plumbing import whole


def recorded_hand(
    rules: Rules,
    stacks: Sequence[int],
    button: int,
    holes: Sequence[list[int] | None],
    board: list[int],
    posts: Posts,
    mucked: Collection[int] = (),
    forfeited: Collection[int] = (),
) -> Hand:
    """The start of a hand from a history, where a free fold is legal.

    A hole of None stays unknown, and that seat mucks at showdown, as do the seats in `mucked`. Those that are
    `forfeited` are all-in, and have no claim.
    """
    hand, seats, rules = Hand.__new__(Hand), rules.seats, rules if rules.free_fold else rules.replace(free_fold=True)
    if rules.is_small or max(stacks) > MAX_CHIPS or min(stacks) < 1:
        hand._prepare(rules, stacks, button, holes, board, 0, None)  # which checks them
    else:
        _prepare_quickly(hand, rules, stacks, button, holes, board)
    unknown = [seat for seat, cards in enumerate(holes) if cards is None]
    for seat in unknown:
        hand._deck["holes"][seat] = NO_CARD
    hand._deck["mucked"] = card_set({*unknown, *mucked, *forfeited}) | card_set(forfeited) << FORFEITED
    if rules.first_street != "preflop" and any(posts.blinds):
        raise ValueError(f"Nobody posts a blind in a hand that begins on the {rules.first_street}.")
    for name, most in (("antes", MAX_CHIPS), ("blinds", rules.blinds[1]), ("dead", MAX_CHIPS)):
        for amount in {*getattr(posts, name)} - {0}:
            whole(amount, f"Each of the {name} posted", 0, most)
    paid = [_paid(stack, chips) for stack, *chips in zip(stacks, posts.antes, posts.blinds, posts.dead, strict=True)]
    in_blinds = sum(paid[whole(seat, "seat", 0, seats - 1)][1] for seat in posts[3:] if seat is not None)
    hand._dealer.posted = np.array([Posted(posts, np.array(paid, np.int64), max(sum(rules.blinds) - in_blinds, 0))])
    hand._dealer.start()
    return hand


def _prepare_quickly(
    hand: Hand, rules: Rules, stacks: Sequence[int], button: int, holes: Sequence[list[int] | None], board: list[int]
) -> None:
    """The cards are known to be different, and the rest of the board is never seen."""
    hand._use(Dealer(rules, 1, 0))
    dealing.prepare_one(hand._dealer.states, hand._dealer.games)
    taken = {*board, *(card for cards in holes for card in cards or ())}
    hand._table["stacks"][: rules.seats], hand._table["button"] = stacks, button
    hand._deck["holes"][: rules.seats] = [cards or [NO_CARD] * 4 for cards in holes]
    hand._deck["board"] = [*board, *itertools.islice((card for card in range(52) if card not in taken), 5 - len(board))]


def _paid(stack: int, posts: list[int]) -> list[int]:
    """Each in turn, as far as the chips go."""
    if sum(posts) <= stack:
        return posts
    return [min(chips, max(stack - sum(posts[:place]), 0)) for place, chips in enumerate(posts)]


def forfeited(hand: Hand) -> list[int]:
    """The seats that were folded although all-in."""
    return hand._among(int(hand._deck["mucked"]) >> FORFEITED)


def forced_bets(hand: Hand) -> list[tuple[int, int, int]]:
    """By seat, the ante, blind and dead chips that the stacks of a hand from a history could pay."""
    if hand.posts is None:
        raise ValueError("This hand is not from a history: its forced bets are those of its rules.")
    return [tuple(chips) for chips in hand._dealer.posted[0].paid.tolist()]  # type: ignore[index]

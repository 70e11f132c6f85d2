"""PokerKit's replay of the files that we write."""

import warnings

from omaha_env import Hand
from omaha_env.histories import to_phh
from tests.env.histories.making import random_hands


def pokerkit_stacks(hand):
    """By seat, the stacks with which PokerKit ends our file."""
    from pokerkit import HandHistory

    history = HandHistory.loads(to_phh(hand))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns when a card that is dealt was one that it burnt
        *_, state = history
    assert not state.status
    return [stack for _, stack in sorted(zip(history.seats, state.stacks, strict=True))]


def comparable_hands(count, seed):
    """`count` hands of pot-limit Omaha that touch none of the points where PokerKit's rules are not ours."""
    hands = random_hands(10 * count, seed, betting="pot-limit", split="high", free_fold=False, stack=400)
    return (hand for _, hand in zip(range(count), filter(_is_comparable, hands), strict=False))


def _is_comparable(hand):
    small, big = hand.blinds
    odd_chips = any(award.chips % len(award.high_winners) for award in hand.awards)
    short_blinds = min(hand.starting_stacks) < hand.ante + big
    return 0 < small < big and not odd_chips and not short_blinds and not _has_disputed_raise(hand)


def _has_disputed_raise(finished):
    """A raise that nobody can call any part of, or one after several short all-ins in a round."""
    hand = Hand(finished.rules, finished.starting_stacks, finished.button, finished.holes, finished.board)
    all_in_raises = [0] * 4
    for street, seat, move, chips in finished.history:
        others = [other for other, folded in enumerate(hand.folded) if other != seat and not folded]
        if move > 0:
            if all(hand.bets[other] + hand.stacks[other] <= max(hand.bets) for other in others):
                return True
            if all_in_raises[street] > 1:
                return True
            all_in_raises[street] += chips == hand.stacks[seat]
        hand.play(move)
    return False

"""A best response the slow and obvious way: every deal is a `Hand` of its own, and seats are told apart by `key`."""

from collections import defaultdict
from itertools import combinations, permutations

from omaha_env import Actions, Hand, View, distinct_moves


def every_deal(rules):
    deck, fixed = rules.deck_cards, rules.board_cards
    for rest in permutations(deck, 5 - len(fixed)):
        for first in combinations([card for card in deck if card not in rest], 4):
            for second in combinations([card for card in deck if card not in rest + first], 4):
                yield Hand(rules, button=0, holes=[first, second], board=[*fixed, *rest], seed=0)


def after(hand, move):
    hand = hand.copy()
    hand.play(move)
    return hand


def best_value(weighted, seat, agent, actions):
    """The most that `seat` can win in all from hands that have had the same moves, each with its weight."""
    hand = weighted[0][0]
    if hand.over:
        return sum(weight * hand.payoffs[seat] for hand, weight in weighted)
    groups = defaultdict(list)
    if hand.actor != seat:
        policies = distinct_moves(*agent.probabilities(View.concatenate(hand.view() for hand, _ in weighted)))
        for (hand, weight), policy in zip(weighted, policies, strict=True):
            for move, chance in policy.items():
                if chance:
                    groups[move].append((after(hand, move), weight * chance / sum(policy.values())))
        return sum(best_value(group, seat, agent, actions) for group in groups.values())
    for hand, weight in weighted:
        groups[hand.key(seat)].append((hand, weight))
    moves = set(actions.moves(hand.view())[0].tolist())
    return sum(
        max(best_value([(after(hand, move), weight) for hand, weight in group], seat, agent, actions) for move in moves)
        for group in groups.values()
    )


def exploitability(agent, rules, bet_sizes=(0.5, 1.0)):
    """In big blinds a hand, averaged over the two positions."""
    deals = [(hand, 1.0) for hand in every_deal(rules)]
    total = sum(best_value(deals, seat, agent, Actions(rules, bet_sizes)) for seat in (0, 1))
    return total / (2 * len(deals) * rules.blinds[1])

"""Compares the engine with PokerKit, hand by hand, and its high hands with phevaluator's."""

import functools
import random
from collections import Counter

import numpy as np
import pokerkit
from phevaluator import evaluate_omaha_cards
from pokerkit import Automation, BettingStructure, Opening, Street

from omaha_env import Hand, Rules, format_cards
from omaha_env.analysis.ranking import rank_hands
from tests.env.against_model import Disagreement, same
from tests.env.random_games import in_chips, random_deal, random_fields, random_move, random_stacks, random_temper

_STRUCTURES = {
    "limit": BettingStructure.FIXED_LIMIT,
    "pot-limit": BettingStructure.POT_LIMIT,
    "no-limit": BettingStructure.NO_LIMIT,
}
_AUTOMATIONS = (
    Automation.ANTE_POSTING,
    Automation.BET_COLLECTION,
    Automation.BLIND_OR_STRADDLE_POSTING,
    Automation.HAND_KILLING,
    Automation.CHIPS_PUSHING,
    Automation.CHIPS_PULLING,
)


def compare_highs(hands, seed, theirs=evaluate_omaha_cards):
    """Returns how many different values came up. phevaluator numbers the hands from the best, 1, to the worst."""
    rng, values = np.random.default_rng(seed), set()
    for start in range(0, hands, 50_000):
        cards = rng.random((min(50_000, hands - start), 52)).argsort(1)[:, :9]
        highs = rank_hands(cards[:, 5:], cards[:, :5])[0].tolist()
        for row, high in zip(cards.tolist(), highs, strict=True):
            same(row, 7463 - high, theirs(*row))
        values.update(highs)
    return len(values)


def _remembering(hand_type):
    """PokerKit's own ranking, asked once for each hand: it would ask dozens of times in one showdown."""

    class Remembering(hand_type):
        entry = functools.cached_property(hand_type.entry.fget)

        @classmethod
        @functools.lru_cache(maxsize=64)
        def best(cls, hole, board):
            try:
                return super().from_game(hole, board)
            except ValueError:
                return None

        @classmethod
        def from_game(cls, hole_cards, board_cards=()):
            hand = cls.best(tuple(hole_cards), tuple(board_cards))
            if hand is None:
                raise ValueError("no such hand")
            return hand

    return Remembering


_HAND_TYPES = (_remembering(pokerkit.OmahaHoldemHand), _remembering(pokerkit.OmahaEightOrBetterLowHand))


class SetAside(Exception):
    """The two differ, in one of the ways in which PokerKit is known to play by other rules."""


def compare_with_pokerkit(hands, seed, make_hand=Hand):
    """Plays until `hands` have agreed from first move to payoffs. No hand is set aside unless the two do differ."""
    rng, seen = random.Random(seed), Counter()
    while seen["agreed"] < hands:
        rules, setup = _random_setup(rng)
        duel = _Duel(make_hand(rules, *setup), rules, *setup)
        try:
            duel.play(rng)
        except SetAside as reason:
            seen.update(["set aside", f"set aside: {reason}"])
        except Disagreement as error:
            error.add_note(f"Hand({rules}, *{setup}) after {[entry.move for entry in duel.hand.history]}")
            raise
        else:
            seen.update(["agreed", *(f"agreed: {feature}" for feature in duel.features())])
    return seen


def _random_setup(rng):
    """Blinds are unequal and posted in full, since PokerKit has other rules for the rest."""
    fields = random_fields(rng) | {"free_fold": False}
    while not 0 < fields["blinds"][0] < fields["blinds"][1]:
        fields["blinds"] = random_fields(rng)["blinds"]
    rules = Rules(**fields)
    stacks, button, big = random_stacks(rng, rules), rng.randrange(rules.seats), rules.blinds[1]
    if rng.random() < 0.3:
        stacks = [stack + rng.randint(0, 50 * big) for stack in stacks]
    for seat in ((button + 1) % rules.seats, (button + 2) % rules.seats):
        stacks[seat] = max(stacks[seat], rules.ante + big)
    return rules, (stacks, button, *random_deal(rng, rules.seats))


def _streets(rules):
    big, limit = rules.blinds[1], rules.betting == "limit"
    cap = rules.cap if limit else None
    streets = [Street(False, (False,) * 4, 0, False, Opening.POSITION, big, cap and cap - 1)]  # its cap omits the blind
    for cards, size in ((3, big), (1, 2 * big), (1, 2 * big)):
        streets.append(Street(False, (), cards, False, Opening.POSITION, size if limit else big, cap))
    return tuple(streets)


class _Duel:
    """One hand in both. PokerKit numbers the seats from the left of the button."""

    def __init__(self, hand, rules, stacks, button, holes, board):
        self.hand, self.rules, self.to_come = hand, rules, list(board)
        self.seats = [(button + 1 + index) % rules.seats for index in range(rules.seats)]
        self.short_streets, self.lifts = set(), Counter()
        game = (_HAND_TYPES[: 1 + (rules.split == "hi-lo")], _streets(rules), _STRUCTURES[rules.betting])
        chips = (rules.ante, rules.blinds, 0, [stacks[seat] for seat in self.seats])
        self.state = pokerkit.State(_AUTOMATIONS, pokerkit.Deck.STANDARD, *game, True, *chips, rules.seats)
        for seat in self.seats:
            self.state.deal_hole(format_cards(holes[seat], ""))

    def play(self, rng):
        hand, state, temper, shown = self.hand, self.state, random_temper(rng), []
        while state.status:
            if state.actor_index is not None:
                self.act(rng, temper)
            elif state.showdown_index is not None:
                shown.append(self.seats[state.show_or_muck_hole_cards(True).player_index])
            else:
                cards = [self.to_come.pop(0) for _ in range(state.board_dealing_count)]
                state.deal_board(format_cards(cards, ""))
        same("actor", hand.actor, None)
        if hand.history and hand.history[-1].street == 3:
            same("show order", hand.show_order, shown)
        self.compare_payoffs([state.payoffs[self.seats.index(seat)] for seat in range(self.rules.seats)])

    def act(self, rng, temper):
        hand, state = self.hand, self.state
        with_chips = [live and chips > 0 for live, chips in zip(state.statuses, state.stacks, strict=True)]
        if sum(with_chips) == 1 and state.checking_or_calling_amount == 0:
            state.check_or_call()  # it asks the only seat with chips to check
            return
        legal = hand.legal
        theirs = (self.seats[state.actor_index], state.total_pot_amount, state.can_fold())
        same("actor, pot and fold", (hand.actor, hand.pot, legal.fold), theirs)
        same("call", legal.call, state.checking_or_calling_amount)
        move = random_move(rng, (*legal[:2], *self.compare_raises(legal[2:])), temper)
        if move == "fold":
            state.fold()
        elif move == "call":
            state.check_or_call()
        else:
            self.note_raise(move)
            state.complete_bet_or_raise_to(move)
        hand.play(in_chips(move))

    def note_raise(self, total):
        street, lift = self.hand.street, total - max(self.hand.bets)
        if lift < max(self.lifts[street], self.state.street.min_completion_betting_or_raising_amount):
            self.short_streets.add(street)
        self.lifts[street] = max(self.lifts[street], lift)

    def compare_raises(self, ours):
        """The bounds of the raises that both allow."""
        hand, state = self.hand, self.state
        theirs = (state.min_completion_betting_or_raising_to_amount, state.max_completion_betting_or_raising_to_amount)
        if ours == theirs:
            return ours
        rivals = [seat for seat in self.seats if seat != hand.actor and not hand.folded[seat]]
        if None in theirs and all(hand.bets[seat] + hand.stacks[seat] <= max(hand.bets) for seat in rivals):
            return theirs  # it refuses a raise of which nobody can call any part
        if hand.street in self.short_streets:
            if self.rules.betting == "limit":
                raise SetAside("the half-bet rule after a short all-in in limit")
            if None in ours or None in theirs:
                raise SetAside("whether a short all-in reopens the betting")
        raise Disagreement(f"raises: the engine has {ours}, against {theirs}")

    def compare_payoffs(self, theirs):
        ours, awards = self.hand.payoffs, self.hand.awards
        if ours == theirs:
            return
        if awards[0].low_winners and not awards[-1].low_winners:
            raise SetAside("a side pot with no low beside a pot with one")
        winners = [len(half) for award in awards for half in award[1:]]
        gap = max(abs(one - other) for one, other in zip(ours, theirs, strict=True))
        if (len(awards) > 1 or max(winners) > 2) and gap < sum(winners):
            raise SetAside("odd chips, from merged pots or a tie of three or more")
        same("payoffs", ours, theirs)

    def features(self):
        awards = self.hand.awards
        found = {
            self.rules.betting: True,
            "showdown": self.hand.show_order,
            "side pot": len(awards) > 1,
            "low": awards[0].low_winners,
            "tie": any(len(half) > 1 for award in awards for half in award[1:]),
            "short all-in raise": self.short_streets,
        }
        return [name for name, present in found.items() if present]

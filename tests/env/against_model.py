"""Plays the same random hands and sessions in the engine and in the plain model, and compares every step."""

import random
from collections import Counter

import numpy as np

from omaha_env import FOLD, CashSession, Hand, Rules, Tables
from tests.env import plain_model
from tests.env.random_games import (
    in_chips,
    random_deal,
    random_move,
    random_rules,
    random_session_rules,
    random_stacks,
    random_temper,
    shrunk,
)

HANDS_A_GAME = 20


class Disagreement(AssertionError):
    pass


def same(what, engine, other):
    if engine != other:
        raise Disagreement(f"{what}: the engine has {engine}, against {other}")


def close(what, engine, other):
    if np.abs(engine - other).max() > 1e-9:
        raise Disagreement(f"{what}: the engine has {engine}, against {other}")


def stakes_of(rules, model=plain_model):
    street = ("preflop", "flop", "turn", "river").index(rules.first_street)
    return model.Stakes(rules.betting, rules.split, *rules.blinds, rules.ante, rules.cap, rules.free_fold, street)


def compare_hands(hands, seed, model=plain_model):
    """Returns how many hands saw each rarer rule."""
    rng, seen = random.Random(seed), Counter()
    for number in range(hands):
        if number % HANDS_A_GAME == 0:
            rules = random_rules(rng)
        setup = (random_stacks(rng, rules), rng.randrange(rules.seats), *random_deal(rng, rules.seats))
        hand, plain, moves = Hand(rules, *setup, seed=0), model.PlainHand(stakes_of(rules, model), *setup), []
        try:
            _compare_hand(rng, hand, plain, moves)
        except Disagreement as error:
            error.add_note(f"Hand({rules}, *{setup}) after {moves}")
            raise
        seen.update([*plain.events, "hands", rules.betting])
        seen["decisions"] += len(moves)
    return seen


def compare_small_games(hands, seed):
    """The engine deals these itself, and the plain model is given its cards."""
    rng, seen = random.Random(seed), Counter()
    for number in range(hands):
        rules = shrunk(rng, random_rules(rng))
        setup = (random_stacks(rng, rules), rng.randrange(rules.seats))
        hand = Hand(rules, *setup, seed=number)
        ended = hand.copy()
        while not ended.over:
            ended.call()
        dealt, fixed = [card for hole in hand.holes for card in hole], rules.board_cards
        same("the start of the board", ended.board[: len(fixed)], fixed)
        dealt += ended.board[len(fixed) :]
        same("different cards of the deck", len({*dealt} & {*rules.deck_cards}), len(dealt))
        plain = plain_model.PlainHand(stakes_of(rules), *setup, hand.holes, ended.board)
        _compare_hand(rng, hand, plain, [])
        seen.update([*plain.events, rules.first_street])
    return seen


def _compare_hand(rng, hand, plain, moves):
    temper = random_temper(rng)
    while plain.actor is not None:
        legal = plain.legal()
        same("actor, street and legal moves", (hand.actor, hand.street, hand.legal), (plain.actor, plain.street, legal))
        moves.append(random_move(rng, legal, temper))
        hand.play(in_chips(moves[-1]))
        plain.play(moves[-1])
    same("actor", hand.actor, None)
    awards = [(chips, sorted(high), sorted(low)) for chips, (high, low) in zip(plain.pots, plain.winners, strict=True)]
    same("pots and their winners", hand.awards, awards)
    same("payoffs", hand.payoffs, plain.payoffs)
    same("show order", hand.show_order, plain.show_order)
    same("board", hand.board, plain.board())


def compare_sessions(games, seed, kind, model=plain_model):
    """Plays two "cash" sessions or two "freezeout"s in a row under each of `games` rules, through `Tables`."""
    rng, seen = random.Random(seed), Counter()
    for _ in range(games):
        rules, table_seed = random_session_rules(rng, kind), rng.getrandbits(32)
        try:
            _compare_table(rng, Tables(rules, 1, table_seed, encoding=None), _Table(rules, table_seed, model, seen))
        except Disagreement as error:
            error.add_note(f"Tables({rules}, 1, seed={table_seed})")
            raise
    return seen


def _compare_table(rng, tables, table):
    step, temper, unit = tables.reset(), random_temper(rng), tables.rules.blinds[1]
    while table.sessions < 2:
        plain, skipped, ended = table.deal_until_a_decision()
        same("skipped hands", step.skipped_hands[0], len(skipped))
        close("skipped rewards", step.skipped_rewards[0] * unit, sum(skipped))
        same("session over", step.session_over[0], bool(ended))
        if len(ended) == 1:
            close("session rewards", step.session_rewards[0] * unit, ended[0].results())
            close("places", step.places[0], [ended[0].places.get(seat, 0) for seat in range(tables.rules.seats)])
        _compare_start(tables.hand(0), plain)
        while plain.actor is not None:
            same("actor and legal moves", (step.seat[0], tables.hand(0).legal), (plain.actor, plain.legal()))
            move = random_move(rng, plain.legal(), temper)
            step = tables.play([in_chips(move)])
            plain.play(move)
            same("done", step.done[0], plain.actor is None)
        close("rewards", step.rewards[0] * unit, table.finish(plain))


def _compare_start(hand, plain):
    stakes = plain.stakes
    same("structure", hand.betting, stakes.betting)
    same("forced bets", (*hand.blinds, hand.ante), (stakes.small_blind, stakes.big_blind, stakes.ante))
    same("button", hand.button, plain.button)
    same("starting stacks", hand.starting_stacks, plain.stacks)
    same("dealt in", hand.dealt_in, [chips > 0 for chips in plain.stacks])


class _Table:
    """One plain session after another, as `Tables` reports them."""

    def __init__(self, rules, seed, model, seen):
        self.rules, self.model, self.seen = rules, model, seen
        # `Tables` shows no skipped hand, so a table of the same seed that never skips one deals the cards again.
        self.twin = Tables(Rules(seats=rules.seats, session=CashSession(10**6)), 1, seed, encoding=None)
        self.button = None
        self.sessions, self.ended, self.session = 0, [], self.new_session()

    def new_session(self):
        rules, session = self.rules, self.rules.session
        schedule = [(1, *rules.blinds, rules.ante)]
        if isinstance(session, CashSession):
            options = {"hands": session.hands}
        else:
            options, schedule = {"prizes": session.prizes}, session.schedule or self.doubling_schedule()
        self.twin.reset()
        self.button = self.twin.hand(0).button if self.button is None else (self.button + 1) % rules.seats
        start = (rules.seats, rules.stack, self.button)
        options |= {"period": rules.period, "factor": rules.limit_factor}
        return self.model.PlainSession(stakes_of(rules, self.model), schedule, *start, **options)

    def doubling_schedule(self):
        levels = [(20, *self.rules.blinds, self.rules.ante)]
        while levels[-1][2] < self.rules.seats * self.rules.stack:
            levels.append((20, *(2 * chips for chips in levels[-1][1:])))
        return levels

    def next_cards(self):
        hand = self.twin.hand(0)
        while not hand.over:
            hand.call()
        for _ in range(self.rules.seats - 1):
            self.twin.play([FOLD])
        return hand.holes, hand.board

    def finish(self, hand):
        """The hand's rewards in chips: what it changed in each seat's result."""
        before = np.array(self.session.results())
        self.session.finish(hand)
        rewards = self.session.results() - before
        self.seen.update(["hands", *hand.events & {"no decision at all"}])
        if self.session.over():
            self.seen.update(["sessions", *self.session.events])
            self.ended.append(self.session)
            self.sessions, self.session = self.sessions + 1, self.new_session()
        return rewards

    def deal_until_a_decision(self):
        """The next hand with a decision, the rewards of those before it, and the sessions that have just ended."""
        skipped = []
        while (hand := self.session.deal(*self.next_cards())).actor is None:
            skipped.append(self.finish(hand))
        ended, self.ended = self.ended, []
        return hand, skipped, ended

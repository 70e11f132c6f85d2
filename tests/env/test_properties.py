"""What holds of every hand, session and freezeout, whatever the rules and the play."""

import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omaha_env import CALL, FOLD, Actions, CashSession, Freezeout, Hand, IllegalMove, Rules, Tables
from tests.env.random_games import in_chips, random_deal, random_move, random_temper

SEEDS = st.integers(0, 2**32)
BET_SIZES = st.lists(st.sampled_from([0.01, 0.33, 0.5, 1.0, 2.5]), max_size=3)


@st.composite
def games(draw):
    big = draw(st.integers(1, 30) | st.just(10**9))
    ante = draw(st.integers(0, 2 * big))
    return Rules(
        betting=draw(st.sampled_from(["limit", "pot-limit", "no-limit", "mixed"])),
        split=draw(st.sampled_from(["hi-lo", "high"])),
        seats=draw(st.integers(2, 10)),
        blinds=(draw(st.integers(0, big)), big),
        ante=ante,
        cap=draw(st.none() | st.integers(1, 5)),
        free_fold=draw(st.booleans()),
        stack=ante + draw(st.integers(2 * big + 1, 20 * big)),
    )


@st.composite
def hands(draw):
    """Rules, then the stacks, button, holes and board, and a generator for the moves."""
    rules, rng = draw(games()), random.Random(draw(SEEDS))
    stacks = draw(st.lists(st.integers(1, rules.stack), min_size=rules.seats, max_size=rules.seats))
    return rules, (stacks, draw(st.integers(0, rules.seats - 1)), *random_deal(rng, rules.seats)), rng


def decisions(hand, rng):
    """Plays a hand out, and stops before each move."""
    temper = random_temper(rng)
    for _ in range(1000):
        if hand.over:
            return
        yield
        hand.play(in_chips(random_move(rng, hand.legal, temper)))
    pytest.fail("The hand does not end.")


def replayed(hand, *setup):
    other = Hand(hand.rules, *setup, betting=hand.betting)
    for entry in hand.history:
        other.play(entry.move)
    return other


@given(hands())
def test_a_hand_ends_and_conserves_chips(case):
    rules, setup, rng = case
    hand, stacks = Hand(rules, *setup, seed=rng.getrandbits(8)), setup[0]
    for _ in decisions(hand, rng):
        assert sum(hand.stacks) + hand.pot == sum(stacks) and min(hand.stacks) >= 0
    assert sum(hand.payoffs) == 0 and sum(hand.winnings) == sum(hand.pots)
    for seat, payoff in enumerate(hand.payoffs):
        covered = sum(min(stack, stacks[seat]) for stack in stacks) - stacks[seat]
        assert -stacks[seat] <= payoff <= (0 if hand.folded[seat] else covered)


@given(hands(), st.permutations(range(4)), st.integers(0, 9))
def test_relabelling_suits_or_rotating_the_table_changes_no_payoff(case, suits, turn):
    rules, (stacks, button, holes, board), rng = case
    hand, turn = Hand(rules, stacks, button, holes, board, seed=rng.getrandbits(8)), turn % rules.seats
    list(decisions(hand, rng))

    def relabel(cards):
        return [card - card % 4 + suits[card % 4] for card in cards]

    def rotate(by_seat):
        return by_seat[turn:] + by_seat[:turn]

    assert replayed(hand, stacks, button, [relabel(hole) for hole in holes], relabel(board)).payoffs == hand.payoffs
    assert replayed(hand, rotate(stacks), (button - turn) % rules.seats, rotate(holes), board).payoffs == rotate(
        hand.payoffs
    )


@settings(max_examples=60)
@given(hands())
def test_a_move_succeeds_exactly_when_it_is_legal(case):
    rules, setup, rng = case
    hand = Hand(rules, *setup, seed=rng.getrandbits(8))
    for _ in decisions(hand, rng):
        (fold, _, smallest, largest), before = hand.legal, pickle.dumps(hand)
        bounds = [smallest, largest] if smallest else [hand.bets[hand.actor] + hand.stacks[hand.actor]]
        for move in {FOLD, CALL, -3, 0, max(hand.bets), *(bound + step for bound in bounds for step in (-1, 0, 1))}:
            if move == CALL or (move == FOLD and fold) or (smallest and smallest <= move <= largest):
                hand.copy().play(move)
            else:
                with pytest.raises(IllegalMove):
                    hand.play(move)
        assert pickle.dumps(hand) == before
    with pytest.raises(IllegalMove, match="over"):
        hand.call()


@settings(max_examples=60)
@given(hands(), BET_SIZES)
def test_unmasked_actions_are_different_legal_moves(case, bet_sizes):
    rules, setup, rng = case
    hand, actions = Hand(rules, *setup, seed=rng.getrandbits(8)), Actions(rules, bet_sizes)
    for _ in decisions(hand, rng):
        view, legal = hand.view(), hand.legal
        moves = actions.moves(view)[actions.mask(view)].tolist()
        assert len(set(moves)) == len(moves)
        assert {CALL, legal.min_raise or CALL, legal.max_raise or CALL, FOLD if legal.fold else CALL} <= set(moves)
        for move in moves:
            hand.copy().play(move)


def random_actions(step, rng):
    return (rng.random(step.mask.shape) * step.mask).argmax(1)


@pytest.mark.parametrize("session", [None, CashSession(3), Freezeout(prizes=(2, 1))], ids=repr)
@settings(max_examples=12)
@given(games(), BET_SIZES, SEEDS)
def test_tables_take_unmasked_actions_and_refuse_masked_ones_without_a_trace(session, rules, bet_sizes, seed):
    rules, rng = replace(rules, session=session), np.random.default_rng(seed)
    tables, untroubled = (Tables(rules, 8, seed, bet_sizes=bet_sizes) for _ in range(2))
    step, _ = tables.reset(), untroubled.reset()
    for _ in range(40):
        actions, row = random_actions(step, rng), rng.integers(8)
        for masked in (*np.flatnonzero(~step.mask[row]), -1, len(tables.actions)):
            with pytest.raises(IllegalMove):
                tables.step(np.where(np.arange(8) == row, masked, actions))
        step, expected = tables.step(actions), untroubled.step(actions)
        assert all(np.array_equal(getattr(step, name), getattr(expected, name)) for name in step.__slots__)


@pytest.mark.parametrize("session", [CashSession(6), Freezeout(), Freezeout(prizes=(2, 1))], ids=repr)
@settings(max_examples=20)
@given(games(), SEEDS)
def test_sessions_end_and_conserve_chips(session, rules, seed):
    rules, rng = replace(rules, session=session), np.random.default_rng(seed)
    tables, chips = Tables(rules, 16, seed, encoding=None), rules.seats * rules.stack
    step, ended = tables.reset(), np.zeros(16, bool)
    for _ in range(5000):
        view, over = tables.view(), step.session_over
        at_table = view.stacks.sum(1) + view.pot
        if isinstance(session, Freezeout):
            assert (at_table == chips).all()
            assert (step.places[over].sum(1) == sum(range(rules.seats + 1))).all()
            assert (step.session_rewards * rules.blinds[1] >= -rules.stack * (1 + 1e-9)).all()
        else:
            assert (at_table % rules.stack == 0).all() and (at_table >= chips).all()
            assert np.abs(step.rewards.sum(1)).max() < 1e-9
        assert np.abs(step.session_rewards.sum(1)).max() < 1e-9
        ended |= over
        if ended.all():
            return
        step = tables.step(random_actions(step, rng))
    pytest.fail("A session does not end.")

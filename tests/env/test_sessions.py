"""Play over many hands, in examples small enough to work out."""

from itertools import groupby, islice, pairwise

import numpy as np
import pytest

from omaha_env import CALL, FOLD, CashSession, Freezeout, Rules, Tables


def folded_hands(rules, count, seed=0):
    """The start of each hand at a table where everyone folds to the big blind."""
    tables, hands = Tables(rules, 1, seed, encoding=None), []
    tables.reset()
    while len(hands) < count:
        hands.append(tables.hand(0))
        while not tables.play([FOLD]).done[0]:
            pass
    return hands


def all_in_steps(rules, count):
    tables = Tables(rules, count, seed=0, encoding=None)
    step = tables.reset()
    while True:
        yield step, tables.view()
        step = tables.play(tables.view().max_raise)


def test_the_first_button_is_random_and_then_moves_left():
    assert {folded_hands(Rules(seats=4), 1, seed)[0].button for seed in range(30)} == {0, 1, 2, 3}
    buttons = [hand.button for hand in folded_hands(Rules(seats=4), 9)]
    assert all(later == (earlier + 1) % 4 for earlier, later in pairwise(buttons))


def test_a_mixed_session_starts_with_limit_at_doubled_blinds_and_the_same_ante():
    hands = folded_hands(Rules(betting="mixed", seats=3, ante=1, session=CashSession(7)), 8)
    limit, pot_limit = ("limit", (10, 20), 1), ("pot-limit", (5, 10), 1)
    assert [(hand.betting, hand.blinds, hand.ante) for hand in hands] == [limit] * 3 + [pot_limit] * 3 + [limit] * 2


def test_single_hands_join_the_mixed_cycle_anywhere_and_then_follow_it():
    rules, starts = Rules(betting="mixed", period=3), set()
    for seed in range(30):
        hands = folded_hands(rules, 10, seed)
        periods = [len(list(period)) for _, period in groupby(hand.betting for hand in hands)]
        assert periods[1:3] == [3, 3]
        starts.add((hands[0].betting, periods[0]))
    assert len(starts) == 6


def test_rewards_keep_their_unit_when_the_blinds_change():
    tables = Tables(Rules(betting="mixed", limit_factor=3, session=CashSession()), 1, seed=0)
    tables.reset()
    assert [tables.play([FOLD]).rewards.max() for _ in range(4)] == [1.5, 1.5, 0.5, 0.5]


def test_stacks_carry_over_in_a_session_and_are_drawn_anew_outside_one():
    hands = folded_hands(Rules(session=CashSession(3)), 4)
    assert [sorted(hand.starting_stacks) for hand in hands] == [[1000, 1000], [995, 1005], [1000, 1000], [1000, 1000]]
    stacks = {stack for hand in folded_hands(Rules(stack=24, min_stack=21), 30) for stack in hand.starting_stacks}
    assert stacks == {21, 22, 23, 24}


def test_a_cash_sessions_total_is_net_of_rebuys():
    rules, totals, ends = Rules(betting="no-limit", seats=3, stack=100, session=CashSession(10)), 0, []
    for step, view in islice(all_in_steps(rules, 1), 300):
        assert view.dealt_in.all()
        totals = totals + step.rewards[0] + step.skipped_rewards[0]
        if step.session_over[0]:
            assert step.session_rewards[0] == pytest.approx(totals)
            ends.append(totals)
            totals = 0
    assert np.min(ends) < -2 * 100 / 10


def test_blinds_follow_the_schedule_and_the_last_level_goes_on():
    hands = folded_hands(Rules(session=Freezeout([(2, 1, 2, 0), (1, 3, 6, 1), (1, 5, 10, 2)])), 7)
    assert [(*hand.blinds, hand.ante) for hand in hands] == [(1, 2, 0)] * 2 + [(3, 6, 1)] + [(5, 10, 2)] * 4


def test_without_a_schedule_the_blinds_double_every_20_hands():
    hands = folded_hands(Rules(ante=1, session=Freezeout()), 41)
    assert [(*hand.blinds, hand.ante) for hand in hands] == [(5, 10, 1)] * 20 + [(10, 20, 2)] * 20 + [(20, 40, 4)]


def test_a_freezeout_pays_each_place_its_prize_less_the_buy_in():
    rules = Rules(betting="no-limit", seats=3, stack=100, session=Freezeout(prizes=(70, 30)))
    by_place, seen = {1: 11, 2: -1, 2.5: -5.5, 3: -10}, set()  # of 300 chips, in big blinds
    for step, _ in islice(all_in_steps(rules, 50), 30):
        places = step.places[step.session_over].ravel().tolist()
        assert step.session_rewards[step.session_over].ravel() == pytest.approx([by_place[at] for at in places])
        seen.update(places)
    assert seen == set(by_place)


def test_a_seat_that_is_out_is_never_asked_to_act_or_given_the_button():
    rules, short_handed = Rules(betting="no-limit", seats=5, session=Freezeout()), 0
    for _, view in islice(all_in_steps(rules, 50), 40):
        assert view.dealt_in[range(50), view.seat].all() and view.dealt_in[range(50), view.button].all()
        assert not (view.stacks + view.bets)[~view.dealt_in].any()
        short_handed += np.count_nonzero(~view.dealt_in.all(1))
    assert short_handed > 100


def test_a_freezeout_ends_even_if_nobody_ever_bets():
    tables = Tables(Rules(session=Freezeout()), 1, seed=0, encoding=None)
    tables.reset()
    assert any(tables.play([FOLD if tables.view().can_fold[0] else CALL]).session_over[0] for _ in range(2000))

import copy
import json
import pickle
from collections import Counter

import numpy as np
import pytest

from omaha_env import CALL, FOLD, CashSession, Freezeout, Hand, IllegalMove, Rules, format_cards, parse_cards


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"betting": "pot-limt"}, "Did you mean 'pot-limit'.*limit, pot-limit, no-limit, mixed"),
        ({"split": 8}, "hi-lo, high"),
        ({"seats": 11}, "seats must be a whole number from 2 to 10, not 11"),
        ({"seats": True}, "not True"),
        ({"blinds": (10, 5)}, "cannot exceed the big blind"),
        ({"blinds": (0, 0)}, "big blind must be"),
        ({"blinds": (0.5, 1)}, "not 0.5"),
        ({"blinds": 10}, r"such as \(5, 10\)"),
        ({"ante": -1}, "ante"),
        ({"cap": 0}, "cap, unless it is None"),
        ({"free_fold": "no"}, "true or false"),
        ({"stack": 10**13}, "stack"),
        ({"stack": 50, "min_stack": 60}, "cannot exceed stack"),
        ({"min_stack": 10, "session": "cash"}, "stacks carry over"),
        ({"session": {"kind": "cash", "hand": 5}}, "Did you mean 'hands'"),
        ({"session": {"kind": "freezeout", "prizes": [3, 2, 1]}}, "3 prizes but only 2 seats"),
        ({"session": {"kind": "freezeout", "schedule": [[1, 2]]}}, "hands, small blind, big blind, ante"),
    ],
)
def test_impossible_rules(fields, message):
    with pytest.raises(ValueError, match=message):
        Rules(**fields)


def test_rules_as_people_type_them():
    assert Rules("Pot Limit", "Hi/Lo", np.int64(2), "5/10", stack=1e3) == Rules("pot_limit", blinds=[5, 10], stack=1000)


@pytest.mark.parametrize("session", [None, CashSession(5), Freezeout([(1, 2, 3, 4)], (2, 1))])
def test_rules_survive_json(session):
    rules = Rules("mixed", cap=None, session=session)
    assert Rules(**json.loads(json.dumps(rules.to_dict()))) == rules


@pytest.mark.parametrize("typed", ["AsTd", "as, 10D", "A♠ T♦", "[A♠️ 10♦️]", ["As", 33], np.array([51, 33])])
def test_cards_as_people_type_them(typed):
    assert format_cards(parse_cards(typed)) == "As Td"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"holes": ["AsKsQsJs", "As2c3c4c"]}, "As is given twice"),
        ({"holes": ["AsKsQsJs", None], "board": "2c3cKs"}, "Ks is given twice"),
        ({"holes": ["AsKsQsJx", None]}, "'Jx' is not a card.*c d h s"),
        ({"holes": ["AsKs", None]}, "four hole cards"),
        ({"holes": "AsKsQsJs"}, "one entry for each of the 2 seats"),
        ({"holes": [[0, 1, 2, 52], None]}, "from 0 to 51"),
        ({"board": "2c3c4c5c6c7c"}, "at most five"),
        ({"stacks": [100, 0]}, "A stack must be"),
        ({"stacks": [100]}, "each of the 2 seats"),
        ({"button": 2}, "button must be"),
        ({"seed": -1}, "seed must be"),
        ({"betting": "limit"}, "The choices are: pot-limit"),
    ],
)
def test_impossible_hands(settings, message):
    with pytest.raises(ValueError, match=message):
        Hand(Rules(), **settings)


def test_cards_left_out_are_drawn_from_the_rest_of_the_deck():
    for seed in range(50):
        hand = Hand(Rules(seats=10), holes=[None] * 9 + ["AsKsQsJs"], board="2c3c", seed=seed)
        while not hand.over:
            hand.call()
        assert len({*hand.board, *np.ravel(hand.holes)}) == 45
        assert (format_cards(hand.holes[9]), format_cards(hand.board[:2])) == ("As Ks Qs Js", "2c 3c")


@pytest.mark.parametrize("move", [FOLD, 0, 1, 19, 31, 20.5, "call", None, 2**80, -3])
def test_an_illegal_move_names_the_legal_ones_and_changes_nothing(move):
    hand = Hand(Rules(), seed=0)
    hand.call()
    before = pickle.dumps(hand)
    with pytest.raises(IllegalMove, match="may: check, raise to 20 up to 30"):
        hand.play(move)
    assert pickle.dumps(hand) == before


def test_a_raise_cannot_fold_or_call_and_a_finished_hand_takes_no_move():
    hand = Hand(Rules(), seed=0)
    for total in (FOLD, CALL):
        with pytest.raises(IllegalMove, match="positive number"):
            hand.raise_to(total)
    assert hand.payoffs is None
    hand.fold()
    with pytest.raises(IllegalMove, match="hand is over"):
        hand.call()


@pytest.mark.parametrize("clone", [Hand.copy, copy.copy, copy.deepcopy, lambda hand: pickle.loads(pickle.dumps(hand))])
def test_a_copy_is_played_apart(clone):
    hand = Hand(Rules(seats=3), seed=0)
    hand.raise_to(30)
    twin = clone(hand)
    twin.call()
    assert (len(hand.history), len(twin.history)) == (1, 2)
    hand.call()
    assert [hand.key(seat) for seat in range(3)] == [twin.key(seat) for seat in range(3)]


def test_a_key_is_all_that_a_seat_knows():
    def key(hole="AsKsQsJs", other="2c3c4c5c", board="9h8h7h6d2d", moves=(CALL, CALL), stacks=(100, 100)):
        hand = Hand(Rules(), stacks, 0, [hole, other], board)
        for move in moves:
            hand.play(move)
        return hand.key(0)

    assert {key()} == {key(hole="JsQsKsAs"), key(other="2h3h4h5h"), key(board="7h8h9hTdJd")}
    different = [key(), key(hole="AsKsQsTs"), key(board="9h8h6d"), key(moves=(20, CALL)), key(stacks=(100, 90))]
    shown = [key(moves=[CALL] * 8), key(moves=[CALL] * 8, other="2h3h4h5h")]
    assert len({*different, *shown}) == 7


def test_a_redeal_keeps_what_the_seat_saw_and_spreads_the_rest_evenly():
    hand = Hand(Rules(), seed=0)
    hand.call()
    hand.call()
    seat, counts = 1 - hand.actor, Counter()
    for seed in range(900):
        world = hand.redeal(seat, seed)
        assert world.key(seat) == hand.key(seat)
        assert world.view().hole[0].tolist() == world.holes[hand.actor]
        while not world.over:
            world.call()
        counts.update({*world.holes[hand.actor], *world.board[3:]})
    assert set(counts) == set(range(52)) - {*hand.holes[seat], *hand.board}
    assert counts.total() == 900 * 6
    assert 80 < min(counts.values()) < max(counts.values()) < 160

"""first_street, deck and board."""

import pickle
import random
from collections import Counter

import numpy as np
import pytest
from pettingzoo.test import api_test

import omaha_agents
import omaha_env
from omaha_env import CALL, CashSession, Freezeout, Hand, Luck, Rules, Tables, encode, equity, parse_cards
from omaha_env.analysis import estimate_equity, showdown_shares
from omaha_env.histories import HandLog, read_hands, to_phh
from omaha_env.rendering import render_text
from tests.env.against_model import compare_small_games
from tests.env.random_games import random_rules, shrunk

DECK = "As Ah 3s 3c 5h 5d 8c Kh Kd Qs Jc"
RIVER = Rules("limit", first_street="river", ante=20, board="2c4d7hKsQd", deck=DECK)
TURN = RIVER.replace(first_street="turn", board="2c4d7hKs")


def played_out(rules, count, seed, agent="random"):
    tables, rng = Tables(rules, count, seed, None, deal_on=False), np.random.default_rng(seed)
    luck, step, player = Luck(tables, seed), tables.reset(), omaha_agents.load(agent)
    while len(rows := np.flatnonzero(step.seat >= 0)):
        step = tables.play(player.act(tables.view(rows), rng), rows)
    return tables, luck


def test_the_example_of_the_rules():
    hand = Hand(RIVER, button=0, seed=0)
    assert (hand.street, hand.pot, hand.actor, hand.legal) == (3, 40, 1, (False, 0, 20, 20))
    assert hand.board == parse_cards("2c4d7hKsQd")
    assert "no blinds" in render_text(hand)


def test_random_small_games_agree_with_the_plain_model():
    seen = compare_small_games(1200, seed=0)
    assert min(seen[what] for what in ("preflop", "flop", "turn", "river", "side pot", "short ante", "no blinds")) > 20


def test_the_smallest_bet_is_legal_in_a_smaller_pot():
    assert Hand(Rules(first_street="flop", ante=1)).legal == (False, 0, 10, 10)


def test_a_fixed_card_comes_on_its_usual_street():
    hand = Hand(Rules(board="2c4d7hKs"), seed=0)
    assert hand.board == []
    hand.call(), hand.call()
    assert hand.board == parse_cards("2c4d7h")


def test_the_smallest_deck_is_dealt_evenly():
    rules = Rules(first_street="river", ante=1, board="2c4d7hKs", deck="As Ah 3s 3c 5h 5d 8c Kh Kd")
    tables = Tables(rules, 9000, 0, None)
    tables.reset()
    for dealt in (tables.view(), Tables.from_view(tables.view(), seed=1, from_start=True).view()):
        counts = Counter(dealt.board[:, 4].tolist())
        assert sorted(counts) == rules.deck_cards
        assert 880 < min(counts.values()) < max(counts.values()) < 1120


def test_the_same_game_typed_otherwise_is_equal():
    typed = Rules("Limit", first_street="River", ante=20, board=["2C", "4♦", "7h,ks", 41], deck=f"2c {DECK.lower()}")
    assert typed == RIVER == Rules(**RIVER.to_dict()) == pickle.loads(pickle.dumps(RIVER))
    assert Rules(deck=range(52), board="", first_street="pre-flop") == Rules()
    assert "deck" not in Rules().to_dict()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"deck": "As Ah 3s 3c 5h 5d 8c"}, "too small: with the board it has 12 cards, and 2 seats need 13"),
        ({"seats": 3}, "3 seats need 17"),
        ({"deck": ""}, "too small"),
        ({"deck": f"{DECK} As"}, "In deck: As is given twice"),
        ({"board": "2c 2c"}, "In board: 2c is given twice"),
        ({"board": "2c4d7hKsQd9s"}, "at most five"),
        ({"ante": 0}, "needs an ante"),
        ({"session": Freezeout([(5, 5, 10, 5), (5, 10, 20, 0)])}, "in every level"),
        ({"first_street": "fifth"}, "The choices are"),
    ],
)
def test_impossible_games_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        RIVER.replace(**changes)


def test_cards_from_outside_the_game_are_refused():
    view, strangers = Hand(TURN, button=0, seed=0).view(), parse_cards("9s9h9d9c")
    for attempt, message in (
        (lambda: Hand(TURN, holes=[strangers, None]), "does not have 9c 9d 9h 9s"),
        (lambda: Hand(TURN, board="As"), "begins with 2c 4d 7h Ks"),
        (lambda: Hand(TURN, holes=["2cAsAh3s", None]), "2c is given twice"),
        (lambda: view.replace(hole=strangers), "must fit the seats, deck"),
        (lambda: Hand.from_view(view, holes=[strangers, [-1] * 4]), "not in the deck"),
        (
            lambda: showdown_shares([[[0, 1, 2, 3], [4, 5, 6, 7]]], [[8, 9, 10, -1, -1]], deck="As"),
            "enough of the deck",
        ),
    ):
        with pytest.raises(ValueError, match=message):
            attempt()


def test_branches_and_redeals_keep_to_the_game():
    rng = random.Random(0)
    for seed in range(40):
        rules = shrunk(rng, random_rules(rng))
        if (hand := Hand(rules, seed=seed)).over:
            continue
        for branch in (Hand.from_view(hand.view(), seed), hand.redeal(hand.actor, seed)):
            assert branch.key(hand.actor) == hand.key(hand.actor)
            while not branch.over:
                branch.call()
            fixed = len(rules.board_cards)
            dealt = [*np.ravel(branch.holes), *branch.board[fixed:]]
            assert branch.board[:fixed] == rules.board_cards
            assert len({*dealt} & {*rules.deck_cards}) == len(dealt)


def test_equity_knows_the_deck():
    hand = Hand(TURN, button=1, holes=["AsAh3s5h", None], seed=0)
    dead = sorted({*range(52)} - {*TURN.deck_cards, *TURN.board_cards})
    exact = equity(["AsAh3s5h", "random"], TURN.board, dead=dead).hands[0].equity
    assert estimate_equity(hand.view(), 20_000)["equity"][0] == pytest.approx(exact, abs=0.01)
    assert abs(equity(["AsAh3s5h", "random"], TURN.board, samples=20_000, seed=0).hands[0].equity - exact) > 0.02


@pytest.mark.parametrize(
    "rules", [TURN, Rules(board="2c4d", deck=DECK), TURN.replace(betting="no-limit", board="2c4d")]
)
def test_luck_has_a_mean_of_zero_and_takes_noise_out(rules):
    terms = played_out(rules, 6000, 0)[1].terms[:, 0]
    assert (np.abs(terms.mean(0)) <= 4 * terms.std(0) / len(terms) ** 0.5).all()
    tables, luck = played_out(rules, 2000, 1, "call")
    assert (tables.payoffs() - luck.total()).std() < tables.payoffs().std() / 4


@pytest.mark.parametrize("encoding", ["cards", "compact", "strength", "tokens"])
def test_the_environment_and_encodings(encoding):
    api_test(omaha_env.env(TURN, encoding=encoding), 40)
    tables = Tables(TURN.replace(session=CashSession(3)), 8, 0, encoding)
    tables.reset()
    for _ in range(12):
        assert (tables.play([CALL] * 8).obs == encode(tables.view(), encoding)).all()


def test_hand_logs_replay(tmp_path):
    rng, hands = random.Random(1), []
    for seed in range(60):
        rules = shrunk(rng, random_rules(rng))
        hands.append(played_out(rules.replace(stack=rng.choice((1, 3, 20)) * rules.ante + 1), 1, seed)[0].hand(0))
    with HandLog(tmp_path / "hands.phhs") as log:
        for hand in hands:
            log.write(hand)
    for hand, record in zip(hands, read_hands(tmp_path / "hands.phhs"), strict=True):
        again = record.hand
        assert (again.payoffs, again.history, again.blinds) == (hand.payoffs, hand.history, hand.blinds)
        assert all(
            getattr(again.rules, name) == getattr(hand.rules, name) for name in ("first_street", "board", "deck")
        )
        (tmp_path / "again.phh").write_text(to_phh(again))
        assert next(iter(read_hands(tmp_path / "again.phh"))).hand.payoffs == hand.payoffs


def test_only_small_games_need_the_second_format_of_hand_logs():
    assert "_omaha_hilo_format = 2" in to_phh(Hand(RIVER))
    assert "_omaha_hilo_format = 1" in to_phh(Hand(Rules()), deck="a user's own field")

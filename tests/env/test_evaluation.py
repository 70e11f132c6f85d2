import random
from itertools import pairwise

import numpy as np
import pytest

from omaha_env import evaluate, format_cards, parse_cards, rank_hands
from tests.env import plain_model
from tests.env.random_games import random_deal

HIGHS = [  # from worst to best
    ("As Kd 3c 2c", "9h 7d 6s", "high card, ace", "As Kd 9h 7d 6s"),
    ("As Kd 8c 2c", "9s 7s 6s 2s", "pair of twos", "2c 2s As 9s 7s"),  # one spade makes no flush
    ("6s 6d 6h 6c", "Ah Kd 9s", "pair of sixes", "6s 6d Ah Kd 9s"),
    ("Ks 9d 3c 2c", "Kh 9h Qd", "two pair, kings and nines", "Ks Kh 9d 9h Qd"),
    ("As Kd 3c 2c", "7h 7d 7s 7c", "three of a kind, sevens", "7h 7d 7s As Kd"),
    ("As 2d Kc Kd", "3h 4d 5s", "straight, five high", "5s 4d 3h 2d As"),
    ("As Kd 3c 2c", "Qh Jd Ts", "straight, ace high", "As Kd Qh Jd Ts"),
    ("Qs 2s Ac Ad", "9s 7s 6s Ah", "flush, queen high", "Qs 9s 7s 6s 2s"),
    ("Ks Kd As 2c", "Kh 4d 4c 7s 6h", "full house, kings over fours", "Ks Kd Kh 4d 4c"),
    ("3s 3d As 2c", "3h 3c Kd", "four of a kind, threes", "3s 3d 3h 3c Kd"),
    ("As 2s Kc Kd", "3s 4s 5s", "straight flush, five high", "5s 4s 3s 2s As"),
    ("Ad As Ks 2c", "Qs Js Ts", "royal flush", "As Ks Qs Js Ts"),
]
HOLE, BOARD = [48, 1, 30, 31], [4, 9, 26, 47, 42]


@pytest.mark.parametrize(("hole", "board", "name", "cards"), HIGHS)
def test_a_high_has_a_name_and_its_five_cards(hole, board, name, cards):
    high = evaluate(hole, board).high
    assert (high.name, format_cards(high.cards)) == (name, cards)


def test_a_better_high_has_a_higher_value():
    assert all(one < other for one, other in pairwise(evaluate(*case[:2]).high.value for case in HIGHS))


def test_a_better_low_has_a_higher_value():
    names = ["8-7-6-5-4", "8-7-6-5-3", "8-6-4-2-A", "8-4-3-2-A", "7-6-5-4-2", "7-5-4-3-2", "6-4-3-2-A", "5-4-3-2-A"]
    spades = [[rank + "s" for rank in name.split("-")] for name in names]
    lows = [evaluate([*cards[:2], "Kd", "Kh"], cards[2:]).low for cards in spades]
    assert [low.name for low in lows] == names
    assert all(one.value < other.value for one, other in pairwise(lows))


@pytest.mark.parametrize(
    ("hole", "board"), [("As2s3s4s", "5d6dKhQh9c"), ("AsAdKsKd", "2c3c4c5h6h"), ("As2sKdKh", "Ad2d3c")]
)
def test_a_low_needs_two_from_the_hand_and_three_from_the_board(hole, board):
    assert evaluate(hole, board).low is None


def test_cards_may_be_typed_or_numbers():
    typed = evaluate("A♠ 2d, 10h kc", "3c4d8h")
    assert typed == evaluate(np.array(parse_cards("As2dThKc")), ["3c", "4d", "8h"])


def test_the_five_cards_are_those_of_the_plain_models_best_hand():
    rng, by_value = random.Random(0), {}
    for _ in range(1000):
        (hole, _), board = random_deal(rng, 2)
        board = board[: rng.randint(3, 5)]
        made = evaluate(hole, board)
        for hand, best in ((made.high, plain_model.best_high), (made.low, plain_model.best_low)):
            assert (hand is None) == (best(hole, board) is None)
            if hand is not None:
                two, three = set(hand.cards) & set(hole), set(hand.cards) & set(board)
                assert (len(two), len(three), best(two, three)) == (2, 3, best(hole, board))
        by_value[made.high.value] = plain_model.best_high(hole, board)
    assert all(by_value[one] < by_value[other] for one, other in pairwise(sorted(by_value)))


@pytest.mark.parametrize(
    ("hole", "board", "message"),
    [
        ("AsKs", "2c3c4c", "four hole cards, not 2"),
        ("AsKsQsJs", "2c3c", "three to five cards, not 2"),
        ("AsKsQsJs", "2c3c4c5c6c7c", "three to five cards, not 6"),
        ("AsKsQsJs", "2c3cAs", "As is given twice"),
        ("AsKsQsJx", "2c3c4c", "'Jx' is not a card"),
    ],
)
def test_a_bad_hand_is_refused(hole, board, message):
    with pytest.raises(ValueError, match=message):
        evaluate(hole, board)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.uint64, ">i8"])
def test_a_batch_may_have_any_integer_type_and_layout(dtype):
    cards = np.random.default_rng(0).random((5000, 52)).argsort(1)[:, :9].astype(dtype, order="F")
    cards.flags.writeable = False
    highs, lows = rank_hands(cards[:, :4], cards[:, 4:])
    for row in (0, 4095, 4096, 4999):
        made = evaluate(cards[row, :4], cards[row, 4:])
        assert (highs[row], lows[row]) == (made.high.value, made.low.value if made.low else 0)


def test_leading_axes_broadcast():
    holes, boards = np.array([HOLE, [44, 45, 38, 34]]), np.array([BOARD, [0, 5, 10, 15, 20], [2, 6, 11, 14, 50]])
    highs, _ = rank_hands(holes[:, None], boards)
    assert highs.tolist() == [[evaluate(hole, board).high.value for board in boards] for hole in holes]
    assert rank_hands(np.empty((0, 4), int), BOARD)[0].shape == (0,)


@pytest.mark.parametrize(
    ("holes", "boards", "message"),
    [
        ([HOLE, [48, 1, 30, 52]], BOARD, "Hand 1: .* from 0 to 51, not 52"),
        ([[48, 1, 30, 256 + 31]], BOARD, "not 287"),
        (HOLE, [4, 9, 26, -1, -1], "not -1"),
        ([HOLE] * 5000 + [[48, 1, 30, 4]], BOARD, "Hand 5000: 3c is given twice"),
        (np.array([48, 1, 30, 2**64 - 1], np.uint64), BOARD, "as large as"),
        ([48, 1, 30, 2**70], BOARD, "must be integers"),
        (np.array(HOLE, float), BOARD, "must be integers"),
        ("AsKsQsJs", BOARD, "must be integers"),
        ([HOLE, [1]], BOARD, "array of integers"),
        (HOLE[:3], BOARD, r"shape \(..., 4\)"),
        (7, BOARD, r"shape \(..., 4\)"),
        (HOLE, [*BOARD, 0], "boards must have the shape"),
        ([HOLE] * 2, [BOARD] * 3, "do not pair up"),
    ],
)
def test_a_bad_batch_is_refused(holes, boards, message):
    with pytest.raises(ValueError, match=message):
        rank_hands(holes, boards)

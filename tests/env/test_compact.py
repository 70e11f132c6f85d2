import numpy as np
import pytest

from omaha_env import CALL, FOLD, Hand, Rules, Tables, encode, layout
from omaha_env.analysis.features import estimate_equity


def parts_of(view):
    observation = encode(view, "compact")[0]
    return {name: observation[part].squeeze() for name, part in layout("compact").items()}


def reading(hole, board, split="hi-lo"):
    hand = Hand(Rules(split=split), button=1, holes=[hole, None], board=board, seed=0)
    while len(hand.board) < len(board) // 2:
        hand.call()
    return parts_of(hand.view(0))


@pytest.mark.parametrize("split", ["hi-lo", "high"])
@pytest.mark.parametrize("street", [1, 2, 3])
def test_the_share_against_one_hand_is_close_to_a_long_simulation(split, street):
    tables = Tables(Rules(split=split), 150, seed=street, encoding=None)
    tables.reset()
    for _ in range(2 * street):
        tables.play(np.full(150, CALL))
    shares = encode(tables.view(), "compact")[:, layout("compact")["pot_share"]]
    errors = shares[:, 0] - estimate_equity(tables.view(), 2000)["equity"]
    assert 0 < np.sqrt((errors**2).mean()) < 0.035
    assert (np.diff(shares) <= 1e-6).all()  # stronger fields leave less


def test_the_nuts_keep_their_worth_against_strong_hands_and_the_rest_do_not():
    nuts, small = reading("AsKs9d9c", "Qs7s4sJh2d"), reading("6s5s9d9c", "Qs7s4sJh2d")
    assert nuts["high_share"] == pytest.approx([1, 1, 1], abs=1e-3)
    assert (nuts["flush_blocker"], small["flush_blocker"]) == (1, 0)
    # Of the eight other spades, five beat the six: a random hand has two with one of those in 14.3% of deals.
    assert small["high_share"] == pytest.approx(0.857 ** np.array([1, 4, 16]), abs=0.01)


def test_a_nut_low_is_shared_more_often_by_strong_hands():
    found = reading("As2dKhQh", "3c4d8hKs9s")
    tie = 1 - (2 * 91390 - 66045) / 123410  # an ace and a deuce among four of 43 cards, with three of each left
    assert found["low_share"] == pytest.approx((1 + (1 - tie) ** np.array([1, 4, 16])) / 2, abs=1e-3)
    assert not reading("As2dKhQh", "3c4d8hKs9s", "high")["low_share"].any()


def test_the_line_tells_the_seat_its_rival_and_the_others_apart():
    hand = Hand(Rules(seats=4), button=0, board="2c3d4h", seed=0)
    for move in (35, FOLD, CALL, CALL, CALL, 52):  # seat 3 raises the pot; on the flop 1 checks and 2 bets half of it
        hand.play(move)
    found = parts_of(hand.view())
    now, _, _, preflop = found["line"].reshape(4, 3, 4)
    assert now == pytest.approx(np.array([[0, 0, 0, 0], [0, 0, 0.5, 52 / 157], [0.5, 0, 0, 0]]))
    assert preflop == pytest.approx(np.array([[0, 0, 0.5, 0.5], [0, 0.5, 0, 0], [0, 0.5, 0, 0]]))
    assert found["rival_position"][:3].tolist() == [0, 0, 1]
    assert (found["in_position"].tolist(), found["price"]) == ([1, 1], pytest.approx(2 * 52 / 209))
    assert not parts_of(hand.view(0))["line"].reshape(4, 3, 4)[:, 0].any()  # a fold is no raise

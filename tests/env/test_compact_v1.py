import itertools

import numpy as np
import pytest

from omaha_env import CALL, Hand, Rules, Tables, encode, layout
from omaha_env.analysis import card_sets, equity_matrix, showdown_shares
from omaha_env.encodings import COMPACT_V1_PARTS, encode_betting, encode_cards


def parts_of(view):
    observation = encode(view, "compact-v1")[0]
    return {name: observation[part].squeeze() for name, part in layout("compact-v1").items()}


def on_the_river(hole, board):
    hand = Hand(Rules(), button=1, holes=[hole, None], board=board, seed=0)
    while len(hand.board) < 5:
        hand.call()
    return parts_of(hand.view(0))


def test_its_parts_are_those_of_the_whole_and_it_holds_compact():
    tables, rng = Tables(Rules(seats=3), 40, 0, None), np.random.default_rng(0)
    tables.reset()
    for _ in range(14):
        whole = encode(view := tables.view(), "compact-v1")
        boards, hands = encode_cards(view.hole[:, None], view.board)
        for name, part in (("board", boards), ("betting", encode_betting(view)), ("hand", hands[:, 0])):
            assert np.array_equal(whole[:, COMPACT_V1_PARTS[name]], part)
        for name, columns in layout("compact").items():
            assert np.array_equal(whole[:, layout("compact-v1")[name]], encode(view, "compact")[:, columns])
        tables.play(np.where(rng.random(40) < 0.2, view.min_raise, CALL))


def test_blockers_tell_hands_of_one_strength_apart():
    blocker, blank = (on_the_river(hole, "Qs7s4sJh2d") for hole in ("AsQdQc3h", "9cQdQc9h"))
    assert blocker["high_kind"].tolist() == blank["high_kind"].tolist()
    assert (blocker["suit_blockers"][:4].tolist(), blank["suit_blockers"].any()) == ([1, 0, 0, 1], False)
    assert blocker["low_blockers"].tolist() == [0.5, 0.5, 0, 0, 0] and not blank["low_cards"]
    assert blocker["board_pairs"].tolist() == [0.5, 0, 0, 0, 0]
    tens, deuces = (on_the_river(hole, "QsJd9c4h3h")["high_blockers"] for hole in ("TsTd6c6d", "2s2d6c6d"))
    assert tens[2] > 2 * deuces[2]  # every straight needs a ten


def test_the_board_keeps_its_order():
    late, early = (on_the_river("AdAc9d9c", board) for board in ("Ks8s2dQh5s", "Ks8s5sQh2d"))
    assert np.array_equal(late["ranks_dealt"], early["ranks_dealt"])
    assert [found["textures"].reshape(3, -1)[:, 3].tolist() for found in (late, early)] == [[1, 0, 0], [1, 1, 1]]
    assert [np.flatnonzero(found["latest_ranks"]).tolist() for found in (late, early)] == [[3, 23], [0, 23]]


def test_the_size_faced_rises_a_step_for_each_doubling():
    hand = Hand(Rules("no-limit", first_street="flop", ante=40), seed=0)
    hand.play(40)
    found = parts_of(hand.view())
    assert found["size_faced"] == pytest.approx([1, 1, 1, 0, 0, 0, 0], abs=1e-6)
    assert found["bets_made"].tolist() == [1, 0, 0, 0]
    assert found["rounds"][:4] == pytest.approx([np.log(1.5) / np.log(31), 0, 0, 1])


@pytest.mark.parametrize("split", ["hi-lo", "high"])
@pytest.mark.parametrize(("dealt", "runouts", "error"), [(0, 8000, 0.03), (3, 8000, 0.03), (4, 48, 1e-6), (5, 1, 1e-6)])
def test_the_equity_matrix_has_the_share_of_each_pair(split, dealt, runouts, error):
    rng = np.random.default_rng(dealt)
    deck = rng.permutation(52)
    board, holes = (
        np.where(np.arange(5) < dealt, deck[:5], -1),
        np.array([rng.permutation(deck[5:])[:4] for _ in range(9)]),
    )
    [matrix], sets = equity_matrix([holes], [board], split, runouts, seed=0), card_sets(holes)
    pairs = np.array([pair for pair in itertools.permutations(range(9), 2) if not sets[pair[0]] & sets[pair[1]]])
    wanted = np.zeros((9, 9))
    wanted[*pairs.T] = showdown_shares(holes[pairs], [board] * len(pairs), split, 8000, seed=0)[:, 0]
    assert len(pairs) < 72 and matrix == pytest.approx(wanted, abs=error)


@pytest.mark.parametrize("function", [encode_cards, equity_matrix])
@pytest.mark.parametrize(
    ("hole", "board"),
    [
        ([0, 1, 2, 2], [-1] * 5),
        ([0, 1, 2, 52], [-1] * 5),
        ([0, 1, 2, -1], [-1] * 5),
        ([0, 1, 2, 3], [3, 4, 5, -1, -1]),
        ([0, 1, 2, 3], [4, 4, 5, -1, -1]),
        ([0, 1, 2, 3], [4, 5, 6, -1, 7]),
        ([0, 1, 2, 3], [4, 5, 70, -1, -1]),
    ],
)
def test_cards_that_are_no_deal_are_refused(function, hole, board):
    with pytest.raises(ValueError, match="Row 1 must have"):
        function([[[0, 1, 2, 3]], [hole]], [[-1] * 5, board])

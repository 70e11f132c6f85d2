import itertools
import pickle

import numpy as np
import pytest

import omaha_env
from omaha_env import CALL, FOLD, Actions, Hand, Rules, Tables, View, encode, layout, parse_cards
from omaha_env.analysis.features import estimate_equity
from omaha_env.encodings.cards import RAISES_A_STREET
from omaha_env.engine.features.made_hands import OUTS_SCALE
from omaha_env.game.hand import hand_at
from tests.env.support import ENCODINGS, SESSIONS, STRUCTURES, Moody, own_encoder, pick


def played(hand, *moves):
    for move in moves:
        hand.play(move)
    return hand


def spots(rules, count=300, steps=6, seed=0):
    tables, rng = Tables(rules, count, seed=seed, encoding=None), np.random.default_rng(seed)
    step = tables.reset()
    for _ in range(steps):
        step = tables.step(np.where(rng.random(count) < 0.7, 1, pick(step.mask, rng)))
    return tables


def everything_in(view):
    return pickle.dumps(view), [encode(view, encoding).tolist() for encoding in (*ENCODINGS, own_encoder)]


@pytest.mark.parametrize("rules", [Rules(), Rules("no-limit", seats=6, min_stack=20), *SESSIONS])
def test_hidden_cards_change_nothing_that_a_seat_is_shown(rules):
    """Two environments differ in every card that player_0 cannot see, and must look the same to it to the end."""
    changed = 0
    for seed in range(15):
        env = omaha_env.env(rules)
        env.reset(seed=seed)
        moves = []
        while (
            not (hand := env.hand).over and hand.view(0).hand_number == env.view().hand_number and env.last_hand is None
        ):
            twin = pickle.loads(pickle.dumps(env))
            other = hand.redeal(0, seed)
            twin._dealer.states[:] = other._dealer.states
            changed += twin.hand.holes[1:] != hand.holes[1:] and not np.array_equal(twin.state(), env.state())
            assert everything_in(twin.view("player_0")) == everything_in(env.view("player_0"))
            assert pickle.dumps(twin.observe("player_0")) == pickle.dumps(env.observe("player_0"))
            assert other.key(0) == hand.key(0)
            moves.append(Moody().act(env.view(), None)[0])
            env.play(moves[-1])
            twin.play(moves[-1])
            assert env.last_hand is not None or twin.infos == env.infos
    assert changed > 20


def test_hidden_cards_change_nothing_in_tables_or_gymnasium():
    env = omaha_env.SingleAgentEnv(seats=4, encoding="strength", opponents=[omaha_env.game.agent.RandomAgent()])
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    twin._tables.dealer.states["deck"]["holes"][0, 1:4] = twin._tables.dealer.states["deck"]["holes"][0, [2, 3, 1]]
    ours, theirs = env.step(1), twin.step(1)
    assert not ours[2]
    assert pickle.dumps(ours) == pickle.dumps(theirs)

    tables = spots(Rules(seats=6), 20)
    twins = pickle.loads(pickle.dumps(tables))
    for row, seat in enumerate(tables.view().seat):
        twins._dealer.states[row] = hand_at(tables._dealer, row).redeal(seat, row)._dealer.states[0]
    assert twins.hand(0).holes != tables.hand(0).holes
    assert everything_in(twins.view()) == everything_in(tables.view())


def test_a_seats_own_cards_and_the_board_do_show():
    view = played(Hand(Rules(), holes=["AsAhKsKh", "QcQdJcJd"], board="2c3d4h", button=1), CALL, CALL).view()
    for other in (view.replace(hole=parse_cards("AsAhKs5h")), view.replace(board=[*parse_cards("2c3d9h"), -1, -1])):
        assert all((encode(other, encoding) != encode(view, encoding)).any() for encoding in ENCODINGS)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_one_shape_for_every_game_within_its_space(encoding):
    space = omaha_env.env(encoding=encoding).observation_space("player_0")["observation"]
    for betting, seats in itertools.product(STRUCTURES, (2, 10)):
        rules = Rules(betting, seats=seats, blinds=(1, 2), stack=10**12)
        assert all(map(space.contains, encode(spots(rules, 50, 12).view(), encoding)))
    parts = list(layout(encoding).values())
    assert [part.start for part in parts] + [space.shape[0]] == [0] + [part.stop for part in parts]


@pytest.mark.parametrize("encoding", ENCODINGS[:5])
def test_observations_are_turned_to_the_seat(encoding):
    holes, stacks = ["AsAhKsKh", "QcQdJcJd", "9c9d8c8d"], [300, 400, 500]
    seen = []
    for turn in range(3):
        hand = Hand(Rules(seats=3), list(np.roll(stacks, turn)), turn, list(np.roll(holes, turn)), "2c3d4h")
        seen.append(encode(played(hand, 30, CALL, CALL, 50).view(), encoding).tolist())
    assert seen[0] == seen[1] == seen[2]


def test_cards_layout():
    hand = Hand(Rules(seats=3), [300, 400, 500], 0, ["AsAhKsKh", "QcQdJcJd", "9c9d8c8d"], "2c3d4h")
    observation = encode(played(hand, 30, FOLD, CALL, 50).view())[0]
    parts = {name: observation[part] for name, part in layout().items()}
    assert np.flatnonzero(parts["hole"]).tolist() == sorted(parse_cards("AsAhKsKh"))
    assert np.flatnonzero(parts["flop"]).tolist() == parse_cards("2c3d4h")
    assert parts["pot"] == pytest.approx(115 / 215)
    assert parts["price"] == pytest.approx(50 / 165)
    assert parts["stacks"][:4] == pytest.approx([270 / 770, 395 / 895, 420 / 920, 0])
    assert parts["folded"][:3].tolist() == [0, 1, 0]
    assert np.flatnonzero(parts["last_raiser"]).tolist() == [2]
    assert parts["paid"].reshape(4, 10)[:2, :3].ravel() == pytest.approx([30 / 130, 0, 20 / 120, 0, 0, 50 / 150])
    assert parts["raises"].reshape(4, 6, 3)[:2, 0].ravel() == pytest.approx([1, 0.1, 30 / 130, 0, 0.3, 50 / 150])


def test_tokens_layout():
    hand = played(Hand(Rules("no-limit"), [12345, 20000], 0, ["AsAhKsKh", None], "2c3d4h", 0), 1234, CALL, CALL)
    observation = encode(hand.view(), "tokens")[0]
    parts = {name: observation[part].tolist() for name, part in layout("tokens").items()}
    assert parts["hole"] == [47, 48, 51, 52]
    assert parts["board"] == [1, 6, 11, 0, 0]
    assert parts["stacks"][:8] == [0, 1, 11, 11, 0, 1, 87, 66]
    assert parts["moves"][:22] == [1, 1, 4, 0, 0, 12, 34, 1, 2, 3, 0, 0, 12, 24, 2, 2, 2, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("encoding", ["cards", "tokens"])
@pytest.mark.parametrize(
    "rules",
    [Rules("no-limit", blinds=(1, 2), stack=9), Rules("limit", seats=3, cap=2, blinds=(1, 2), stack=7, free_fold=True)],
    ids=["every size", "three seats"],
)
def test_different_betting_lines_look_different(rules, encoding):
    views, lines, hands = [], [], [Hand(rules, seed=0)]
    while hands:
        hand = hands.pop()
        if not hand.over:
            views.append(hand.view(0))
            lines.append(tuple(entry for entry in hand.history if entry.amount))
            raises = range(hand.legal.min_raise, hand.legal.max_raise + 1) if hand.legal.min_raise else []
            hands += [played(hand.copy(), move) for move in [FOLD] * hand.legal.fold + [CALL, *raises]]
    observations = [row.tobytes() for row in encode(View.concatenate(views), encoding)]
    assert len(set(lines)) > 200
    assert len(set(zip(observations, lines, strict=True))) == len(set(observations))


def test_raises_are_told_apart_up_to_the_stated_number():
    rules = Rules("no-limit", stack=10_000)
    totals = [100 * 2**step for step in range(RAISES_A_STREET)]
    lines = [totals] + [[total + (step == odd) for step, total in enumerate(totals)] for odd in range(RAISES_A_STREET)]
    assert len({encode(played(Hand(rules, seed=0), *line).view()).tobytes() for line in lines}) == len(lines)


@pytest.mark.parametrize("encoding", ENCODINGS[3:])
def test_canonical_encodings_ignore_the_names_of_suits(encoding):
    view = spots(Rules(seats=3), 100, 9).view()
    expected = encode(view, encoding)
    for suits in map(np.array, itertools.permutations(range(4))):
        hole, board = (np.where(cards < 0, -1, cards // 4 * 4 + suits[cards % 4]) for cards in (view.hole, view.board))
        assert np.array_equal(encode(view.replace(hole=hole[:, ::-1], board=board), encoding), expected)


def test_canonical_encodings_still_tell_suited_from_offsuit():
    view = Hand(Rules(), seed=0).view()
    holes = itertools.product(range(4), repeat=4)
    forms = {
        encode(view.replace(hole=np.array([48, 44, 40, 36]) + suits), "cards-canonical").tobytes() for suits in holes
    }
    assert len(forms) == 15  # the ways to group four different ranks by suit


def strength_of(hole, board, split="hi-lo"):
    hand = Hand(Rules(split=split), button=1, holes=[hole, None], board=board, seed=0)
    while len(hand.board) < len(parse_cards(board)):
        hand.call()
    observation = encode(hand.view(0), "strength")[0]
    return {
        name: observation[part].squeeze() * (OUTS_SCALE if "outs" in name else 1)
        for name, part in layout("strength").items()
    }


@pytest.mark.parametrize(
    ("hole", "board", "expected"),
    [
        ("As2sKdQd", "3s4s9h", {"nut_flush_outs": 9, "straight_outs": 4, "nut_straight_outs": 0, "low_outs": 16}),
        ("JhTc8d7s", "9c6dKh", {"straight_outs": 17, "flush_outs": 0, "low_outs": 0, "board_lows": 0.2}),
        ("KsKd4h4c", "Kh9s2d", {"full_house_outs": 7, "nut_high": 1, "has_low": 0}),
        ("As2dKhQh", "3c4d8hKs9s", {"nut_low": 1, "low_strength": 1, "nut_high": 0, "nut_low_outs": 0}),
        ("As3dKhQh", "4c5d8hKs9s", {"nut_low": 0, "has_low": 1, "low_strength": (1 - 12 / 903) ** 6}),
        ("KsQs2d3d", "As9s4s8h8d", {"high_strength": (1 - 28 / 903) ** 6, "board_paired": 1, "board_flush": 1}),
    ],
)
def test_strength_reads_hands_and_draws(hole, board, expected):
    found = strength_of(hole, board)
    assert {name: float(found[name]) for name in expected} == pytest.approx(expected, abs=1e-4)


def test_high_only_has_no_lows():
    found = strength_of("As2s3d4d", "5c6h7h", "high")
    assert not any(found[name] for name in ("has_low", "low_outs", "nut_low_outs", "low_equity"))


@pytest.mark.parametrize("rules", [Rules(), Rules(seats=6), Rules(split="high"), Rules("limit", seats=10)])
def test_strength_equity_is_close_to_a_long_simulation(rules):
    view = spots(rules, 400, 2 * rules.seats).view()
    errors = encode(view, "strength")[:, layout("strength")["equity"].start] - estimate_equity(view, 1500)["equity"]
    assert 0 < np.sqrt((errors**2).mean()) < 0.05


@pytest.mark.parametrize(("board", "seats", "split"), [("", 2, "hi-lo"), ("", 6, "high"), ("3c4dJh", 3, "hi-lo")])
def test_estimated_equity_agrees_with_the_public_calculator(board, seats, split):
    hand = Hand(Rules(seats=seats, split=split), holes=["As2sKdQd"] + [None] * (seats - 1), board=board, seed=0)
    while len(hand.board) < len(board) // 2:
        hand.call()
    true = omaha_env.equity(["As2sKdQd"] + ["random"] * (seats - 1), board, split=split, seed=0).hands[0].equity
    assert estimate_equity(hand.view(0), 50_000)["equity"][0] == pytest.approx(true, abs=0.012)


def test_names():
    view = Hand(Rules(), seed=0).view()
    assert np.array_equal(encode(view, "cards-v0"), encode(view, "Cards"))
    with pytest.raises(ValueError, match="Did you mean 'strength'"):
        encode(view, "strenght")


@pytest.mark.parametrize(
    ("field", "value"),
    [("hole", 52), ("hole", 7), ("hole", -5), ("board", 3), ("board", -(2**63)), ("seat", 2), ("button", -1),
     ("street", 4), ("street", 2), ("history", 11), ("history", -1), ("pot", -1), ("blinds", 0), ("stacks", 2**62)],
)  # fmt: skip
def test_a_spoilt_view_is_refused_before_compiled_code_reads_it(field, value):
    view = played(Hand(Rules(), seed=0), CALL).view()
    getattr(view, field)[...] = value
    for use in (encode, lambda view: encode(view, "strength"), Actions(Rules()).mask):
        with pytest.raises(ValueError, match="Row 0 of the View"):
            use(view)

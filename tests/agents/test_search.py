import pickle

import numpy as np
import pytest

from omaha_agents import SearchAgent, load, with_search
from omaha_agents.search import resolving
from omaha_env import CALL, FOLD, Hand, Rules, Tables, View, distinct_moves, parse_cards
from omaha_env.analysis import all_holes, earlier_decisions, probabilities_with

BOARD = "3c 4d 8h Ks Qd"


def river(betting="pot-limit", *moves, holes=("As2sKhKc", "7c7d9c9d"), board=BOARD, **rules):
    hand = Hand(Rules(betting, **rules), button=1, holes=list(holes), board=board, seed=0)
    for move in (20, CALL, CALL, CALL, CALL, CALL, *moves):
        hand.play(move)
    return hand


def chances(agent, view):
    return distinct_moves(*agent.probabilities(view))[0]


@pytest.fixture
def agent():
    return load("rules+search")


def test_before_the_river_the_agent_plays(agent):
    view = Tables(Rules(), 1, seed=0, encoding=None)
    view.reset()
    assert chances(agent, view.view()) == chances(load("rules"), view.view()) and agent.solves == 0


def test_many_hands_at_one_spot_cost_one_solve(agent):
    holes = all_holes([card for card in range(52) if card not in parse_cards(BOARD)])[::30]
    for hand in (river(), river("pot-limit", CALL, 40)):
        moves, probs = probabilities_with(agent, hand.view(), np.zeros(len(holes), int), holes)
        assert len(np.unique(probs.round(2), axis=0)) > 5
    assert agent.solves == 1 and moves[0].tolist() == [FOLD, CALL, 80, 100, 160]
    assert chances(agent, river("pot-limit", CALL, 40).view())[FOLD] < 1e-3  # it holds the nuts both ways


def test_probabilities_depend_only_on_the_view(agent, monkeypatch):
    hands = (
        river(),
        river("pot-limit", 17),
        river("pot-limit", CALL, 23, 100),
        river(board="3c4d8hKs2d"),
        Hand(Rules(), seed=1),
    )
    alone = [chances(pickle.loads(pickle.dumps(agent)), hand.view()) for hand in hands]
    monkeypatch.setattr("omaha_agents.search.agent._MOST_KEPT", 1)
    together = distinct_moves(*agent.probabilities(View.concatenate(hand.view() for hand in hands * 2)[::-1]))[::-1]
    assert [{move: p for move, p in own.items() if p} for own in together] == [
        pytest.approx({move: p for move, p in own.items() if p}) for own in alone * 2
    ]
    assert chances(agent, river(holes=("As2sKhKc", "JcJdTcTd")).view()) == alone[0]


def test_the_suits_names_change_nothing(agent):
    swapped = river("pot-limit", 20, holes=("Ah2hKsKd", "7d7c9d9c"), board="3d 4c 8s Kh Qc")
    assert chances(agent, swapped.view()) == pytest.approx(chances(agent, river("pot-limit", 20).view()), abs=1e-3)


def test_a_bet_off_its_menu_is_solved_for_what_it_is(agent):
    holes = all_holes([card for card in range(52) if card not in parse_cards(BOARD)])[::97]
    folds = []
    for bet in (11, 33, 400):
        moves, probs = probabilities_with(agent, river("no-limit", bet).view(), np.zeros(len(holes), int), holes)
        folds.append(probs[moves == FOLD].mean())
    assert agent.solves == 4 and folds[0] + 0.1 < folds[1] < folds[2] - 0.1


@pytest.mark.parametrize(
    "rules",
    [
        Rules("no-limit", min_stack=30, stack=400, ante=3),
        Rules("pot-limit", "high", seats=4, min_stack=10, stack=300, free_fold=True),
        Rules("limit", cap=None, seats=3, stack=400, min_stack=20),
        Rules("mixed", first_street="turn", ante=20, board="3c7hJdKd", deck="As Ah 2s 2d 4s 4d 5h 9s Js Qh Ks Tc"),
    ],
)
def test_it_answers_any_moves_legally(rules):
    """`call` would never make most of these moves, on either side."""
    agent, rng, tables = load("call+search"), np.random.default_rng(0), Tables(rules, 14, 0, None, deal_on=False)
    step = tables.reset()
    while len(rows := np.flatnonzero(step.seat >= 0)):
        view = tables.view(rows)
        moves, probs = agent.probabilities(view)
        for column in range(moves.shape[1]):
            tables.take(rows).play(np.where(probs[:, column] > 0, moves[:, column], CALL))
        assert np.allclose(probs.sum(1), 1)
        dice, crowded = rng.random(len(rows)), (~view.folded).sum(1) > 2
        raises = np.minimum(view.min_raise + rng.integers(0, 25, len(rows)), view.max_raise)
        wild = np.where(dice < np.where(view.street == 3, 0.7, 0.1), raises, CALL)
        step = tables.play(np.where((dice > 0.7) & crowded & view.can_fold & (view.street == 3), FOLD, wild), rows)
    assert agent.solves > 3


def test_the_gadget_holds_down_what_any_hand_gains_over_the_blueprint(monkeypatch):
    """The rival's best response, hand by hand, against search and against the agent itself."""
    rules = Rules(
        "limit", first_street="turn", ante=20, board="2c4d7hKs", deck="As Ah 3s 3c 5h 5d 8c Kh Kd Qs Jc Jd 2s"
    )
    hand, blueprint, excess = Hand(rules, button=1, board="2c4d7hKsQs", seed=0), load("equity"), []
    hand.raise_to(20), hand.call()
    view, made = hand.view(), np.array([20, CALL])
    for deviation in (0, resolving._DEVIATION, 5):
        monkeypatch.setattr(resolving, "_DEVIATION", deviation)
        monkeypatch.setitem(resolving.EFFORTS, "limit", resolving.EFFORTS["limit"]._replace(iterations=300))
        own = resolving.solve_from(blueprint, earlier_decisions(view), made, 0)
        before = resolving._values_against(blueprint, own.tree, 0, own.buckets, own.ranges[0])
        gains = own.rival_values[0] - before
        excess.append(gains.clip(0).mean())
        assert own.ranges[1] @ gains + deviation * resolving._any_hand(own.buckets, own.ranges[1]) @ gains.clip(0) < 0
    assert excess[0] > 1.5 * excess[1] > 3 * excess[2]


def test_search_is_named_in_any_case_and_needs_probabilities(tmp_path):
    assert isinstance(load(" Rules + Search "), SearchAgent)
    assert type(with_search(load("call+search")).blueprint).__name__ == "CallAgent"
    (tmp_path / "bot.py").write_text("def decide(decision):\n    return -1\n")
    with pytest.raises(ValueError, match="gives none"):
        load(f"{tmp_path}/bot.py+search")
    with pytest.raises(ValueError, match="no agent 'rulez'"):
        load("rulez+search")

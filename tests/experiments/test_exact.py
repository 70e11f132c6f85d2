"""The exact attack against brute force, and the others against it."""

import numpy as np
import pytest

import omaha_agents
from omaha_env import CALL, FOLD, Actions, Rules, sample_moves
from omaha_experiments import exploit, run
from omaha_experiments.attacks.best_response import BestResponse, BestResponseWithRiver
from omaha_experiments.attacks.game_size import game_size
from omaha_experiments.attacks.processes import Processes
from omaha_experiments.attacks.river_best_response import RiverBestResponse
from omaha_experiments.attacks.rollout import Rollout
from tests.experiments import brute_force

DECK = "As Ah 3s 3c 5h 8c Kh Qs Jd"
RIVER = Rules("limit", first_street="river", ante=7, cap=2, board="2c4d7hKsQd", deck=DECK)  # its halves are odd
TURN = RIVER.replace(first_street="turn", board="2c4dKsQd", cap=1)
WIDER = TURN.replace(ante=15, cap=2, deck=f"{DECK} 6d 9d Kd")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    train = {"algorithm": "regularised-pg", "decisions": 12_000, "tables": 256, "batch_size": 256, "evaluation": False}
    folder = run({"rules": WIDER.to_dict(), "train": train}, tmp_path_factory.mktemp("small") / "run")["folder"]
    return omaha_agents.load(folder)


def exact(agent, rules, **arguments):
    return exploit(agent, rules, methods="exact", **arguments)["bound"]


@pytest.mark.parametrize("split", ["hi-lo", "high"])
@pytest.mark.parametrize("rules", [RIVER, TURN], ids=["river", "turn"])
@pytest.mark.parametrize("name", ["random", "equity", "trained"])
def test_it_agrees_with_brute_force(name, rules, split, trained):
    agent, rules = trained if name == "trained" else omaha_agents.load(name), rules.replace(split=split)
    found = exact(agent, rules)
    assert found["bb_per_100"] / 100 == pytest.approx(brute_force.exploitability(agent, rules), abs=1e-6)
    assert found["ci95"] == [found["bb_per_100"]] * 2
    assert sum(street["bb_per_100"] for street in found["streets"].values()) == pytest.approx(
        found["bb_per_100"], abs=1e-3
    )


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("rules", TURN.replace(betting="pot-limit", stack=40)),  # with sizes of its own, and all in on the turn
        ("raise", RIVER.replace(betting="no-limit", stack=50, free_fold=True)),
        ("call", TURN.replace(first_street="preflop", ante=0, stack=20)),
    ],
)
def test_it_agrees_with_brute_force_in_other_games(name, rules):
    expected = brute_force.exploitability(omaha_agents.load(name), rules, [0.75])
    assert exact(name, rules, bet_sizes=[0.75])["bb_per_100"] / 100 == pytest.approx(expected, abs=1e-6)


def test_a_flop_that_is_dealt_is_the_mean_of_the_flops_that_could_be_fixed():
    rules = RIVER.replace(first_street="flop", stack=17, board="2c4d", deck=f"{DECK} Ks Qd")
    each = [exact("raise", rules.replace(board=[*rules.board_cards, card])) for card in rules.deck_cards]
    assert exact("raise", rules)["bb_per_100"] == pytest.approx(np.mean([own["bb_per_100"] for own in each]))


def test_sizes():
    assert game_size(Actions(RIVER)) == (6 * 126, 0, 0, True)
    assert game_size(Actions(TURN)) == (4 * 126 + 3 * 4 * 9 * 70, 0, 3, True)
    assert game_size(Actions(TURN.replace(stack=20))) == (4 * 126 + 4 * 9 * 70, 2 * 9 * 70, 3, True)


@pytest.mark.parametrize("betting", ["limit", "no-limit"])
def test_a_game_that_is_too_large_is_refused_with_its_size_and_the_limit(betting):
    with pytest.raises(ValueError, match=r"has [a-z ]*[\d,]{15,} information sets.*, and the limit is 1,000,000,000"):
        exact("call", Rules(betting))


def test_all_ins_count_towards_the_limit_unless_nobody_has_a_decision():
    with pytest.raises(ValueError, match="hands after all-ins"):
        exact("call", Rules("no-limit", stack=10))
    assert exact("call", Rules(first_street="flop", ante=20, stack=20))["bb_per_100"] == 0


def test_where_every_hand_is_in_the_sample_the_river_attack_is_exact():
    for hands in (2000, 900):
        estimate = RiverBestResponse(omaha_agents.load("call"), RIVER).measure(Processes(), 0, hands)
        assert estimate.mean == pytest.approx(exact("call", RIVER)["bb_per_100"])


class Coin:
    """It folds to half of all bets, by the order of its cards or by chance."""

    def __init__(self, by_order):
        self.by_order = by_order

    def probabilities(self, view):
        folds = ((view.hole[:, 0] < view.hole[:, 1]) if self.by_order else 0.5) * view.can_fold
        moves = np.column_stack([np.where(view.can_fold, FOLD, CALL), np.full(len(view), CALL)])
        return moves, np.column_stack([folds, 1.0 - folds])

    def act(self, view, rng):
        return sample_moves(*self.probabilities(view), rng)


def test_an_agent_that_minds_the_order_of_its_cards_gets_no_false_bound():
    results = exploit(Coin(True), RIVER, methods=["exact", "river-best-response", "rollout"], local_hands=200)
    assert "river-best-response and exact need an agent that plays the same cards alike" in results["attack_notes"][1]
    low, high = results["bound"]["ci95"]
    assert low - (high - low) / 4 < exact(Coin(False), RIVER)["bb_per_100"] < high + (high - low) / 4


@pytest.fixture(scope="module")
def truth(trained):
    return exact(trained, WIDER)


def agrees(estimate, expected):
    return abs(estimate.mean - expected) < 1.5 * estimate.margin < 0.6 * abs(expected)


def test_the_river_best_response_finds_the_rivers_part(trained, truth):
    estimate = RiverBestResponse(trained, WIDER).measure(Processes(), 0, 6000)
    assert agrees(estimate, truth["streets"]["river"]["bb_per_100"])


def test_a_sample_of_a_few_hands_scores_a_river_without_bias(trained, monkeypatch):
    """With all hands to choose by, the only error left is that of the eight that score."""
    monkeypatch.setattr("omaha_experiments.attacks.river_solving._FINER", 1)
    monkeypatch.setattr("omaha_experiments.attacks.river_solving._SAMPLES", (2000, 8))
    rules = WIDER.replace(first_street="river", board="2c4dKsQd7h")
    assert agrees(
        RiverBestResponse(trained, rules).measure(Processes(), 0, 16_000), exact(trained, rules)["bb_per_100"]
    )


def test_rollouts_find_all_that_there_is_in_one_decision():
    rules = RIVER.replace(cap=1, deck=WIDER.deck)
    estimate = Rollout(omaha_agents.load("call"), rules).measure(Processes(), 0, 300)
    assert agrees(estimate, exact("call", rules)["bb_per_100"])


@pytest.mark.parametrize("seats", [2, 3])
def test_advantages_add_up_to_what_a_match_wins(seats, monkeypatch):
    monkeypatch.setattr("omaha_experiments.attacks.playing._starts_river_heads_up", lambda view: view.street > 3)
    estimates = []
    for kind in (BestResponse, BestResponseWithRiver):
        attack = kind(omaha_agents.load("random"), Rules("limit", seats=seats))
        attack.attacker = omaha_agents.load("rules")
        estimates.append(attack.measure(Processes(), 0, 24_000))
    match, summed = estimates
    assert abs(match.mean - summed.mean) < 1.5 * np.hypot(match.margin, summed.margin) < match.mean / 3


def test_no_attack_beats_the_exact_value_and_the_best_comes_close(trained, truth, monkeypatch):
    monkeypatch.setattr("omaha_experiments.attacks.rollout._FINER", 2)
    methods = ["best-response", "local-best-response", "river-best-response", "rollout"]
    attacks = exploit(trained, WIDER, methods=methods, decisions=20_000, hands=1500, local_hands=32)["attacks"]
    assert [attack["method"] for attack in attacks] == [*methods, "best-response+river", "rollout+river"]
    assert max(attack["ci95"][0] for attack in attacks) < truth["bb_per_100"]
    assert max(attack["ci95"][0] for attack in attacks) > truth["bb_per_100"] / 3

import hashlib
import pickle
import warnings

import numpy as np
import pytest

import omaha_agents
from omaha_agents.champion import FOLDER
from omaha_agents.loading import load
from omaha_agents.networks import overbets
from omaha_env import CALL, FOLD, CashSession, Freezeout, Hand, Rules, Tables
from omaha_experiments import tournament
from omaha_experiments.config.files import read_draft
from omaha_experiments.training.networks import make_network


def chance_of(move, hand):
    moves, probs = load("champion").probabilities(hand.view())
    return probs[moves == move].sum()


def sharpened(network, sharpness, view):
    probs = load(FOLDER / network).probabilities(view)[1] ** sharpness
    if network.startswith("v1"):
        odds = (probs / (0.03 * probs.max(1, keepdims=True))) ** 2
        probs *= odds / (1 + odds)
    return probs / probs.sum(1, keepdims=True)


def test_champion_v0_is_the_first_weights_for_good():
    digests = []
    for betting in ("limit", "pot-limit"):
        weights = load("champion-v0").network_for([Rules(betting)]).network.parameters()
        digests.append(hashlib.sha256(b"".join(part.numpy().tobytes() for part in weights)).hexdigest()[:16])
    assert digests == ["b8510e681805ba94", "e3f280b4da7697bb"]


def test_champion_v1_keeps_its_weights():
    weights = b"".join(path.read_bytes() for path in sorted(FOLDER.glob("v1-*/*.safetensors")))
    assert hashlib.sha256(weights).hexdigest()[:16] == "a2eaad93d86c9fc1"


def test_the_weights_are_small():
    assert sum(path.stat().st_size for path in FOLDER.glob("*/*")) < 20e6


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.iterdir()))
def test_each_network_is_that_of_a_config_of_pure_self_play(name):
    agent, config = load(FOLDER / name), read_draft(f"champion-{name}", []).validate()
    rules, train = config.rules.build(), config.train
    shapes = [
        [part.shape for part in network.parameters()]
        for network in (agent.network, make_network(rules, train, train.encoding))
    ]
    assert shapes[0] == shapes[1] and (agent.rules, agent.largest_bet) == (rules, train.largest_bet)
    assert name in ("limit", "big-bet") or {agent.rules, *agent.other_games} == {*train.games_from(rules)}
    assert (set(train.opponents), train.evaluation.opponents) == ({"latest"}, [])


@pytest.mark.parametrize(
    ("rules", "hands"),
    [
        (Rules("limit"), 4000),
        (Rules(), 12_000),
        (Rules("no-limit"), 12_000),
        (Rules("mixed", seats=6), 12_000),
    ],
)
def test_it_beats_equity(rules, hands):
    assert tournament(["champion"], rules, hands, field=["equity"])["standings"][0]["ci95"][0] > 0


@pytest.mark.parametrize(
    ("agent", "rules", "networks"),
    [
        ("champion-v0", Rules("mixed"), [("limit", 3), ("big-bet", 1)]),
        ("champion", Rules("mixed"), [("v1-limit", 1), ("v1-big-bet", 1)]),
        ("champion", Rules("mixed", "high"), [("v1-high", 1)] * 2),
        ("champion", Rules("mixed", "high", seats=10), [("v1-multiway-high", 1)] * 2),
        ("champion-v1", Rules("mixed", seats=3), [("v1-multiway-limit", 3), ("v1-multiway-big-bet", 1.5)]),
    ],
)
def test_each_decision_goes_to_the_network_for_its_game(agent, rules, networks):
    tables, champion, rng = Tables(rules, 20, 0, None), load(agent), np.random.default_rng(0)
    tables.reset()
    view = tables.view()
    probs, limit = champion.probabilities(view)[1], view.betting == "limit"
    for rows, (name, sharpness) in zip((limit, ~limit), networks, strict=True):
        expected = sharpened(name, sharpness, view[rows])
        assert rows.any()
        assert probs[rows, : expected.shape[1]] == pytest.approx(expected, abs=1e-5)
    assert champion.act(view[:0], rng).shape == (0,)


def test_the_last_two_of_a_freezeout_are_played_as_at_a_table_of_two():
    tables, rng = Tables(Rules(seats=3, stack=100, session=Freezeout()), 50, 0, None), np.random.default_rng(0)
    tables.reset()
    for _ in range(30):
        tables.play(load("raise").act(tables.view(), rng))
    two, probs = (view := tables.view()).dealt_in.sum(1) == 2, load("champion").probabilities(view)[1]
    assert 0 < two.sum() < 50
    for name, sharpness, rows in (("v1-big-bet", 1, two), ("v1-multiway-big-bet", 1.5, ~two)):
        assert probs[rows] == pytest.approx(sharpened(name, sharpness, view[rows]), abs=1e-5)


@pytest.mark.parametrize("split", ["hi-lo", "high"])
@pytest.mark.parametrize("seats", [2, 6])
def test_it_never_bets_over_ten_pots(split, seats):
    tables = Tables(Rules("no-limit", split, seats=seats), 200, 0, None)
    champion, rng = load("champion"), np.random.default_rng(0)
    tables.reset()
    for _ in range(10):
        moves, probs = champion.probabilities(view := tables.view())
        assert (huge := overbets(view, moves, 10)).any() and not probs[huge].any()
        tables.play(champion.act(view, rng))


@pytest.mark.parametrize("bet", [10, 13, 17, 31, 77, 400, 990])
@pytest.mark.parametrize(("hole", "folds"), [("As2sAh5h", False), ("Tc9c7dJd", True)])
def test_at_any_bet_size_it_keeps_the_nuts_and_folds_a_hand_that_cannot_win(bet, hole, folds):
    hand = Hand(Rules("no-limit"), button=0, holes=[hole, None], board="3s4sKsQd5d", seed=0)
    for move in [CALL] * 6 + [bet]:
        hand.play(move)
    assert chance_of(FOLD, hand) > 0.6 if folds else chance_of(FOLD, hand) < 0.02


@pytest.mark.parametrize("betting", ["limit", "pot-limit"])
def test_a_free_fold_changes_nothing(betting):
    hands = [Hand(Rules(betting, free_fold=free), seed=0) for free in (False, True)]
    for hand in hands:
        hand.call()
    usual, free = (load("champion").probabilities(hand.view())[1] for hand in hands)
    assert free == pytest.approx(usual)


@pytest.mark.parametrize(
    ("rules", "what"),
    [
        (Rules("mixed", cap=None), "a cap other than four"),
        (Rules(blinds=(10, 10)), "small blind"),
        (Rules(ante=5), "antes"),
        (Rules("no-limit", stack=5001), "deeper than 500"),
        (Rules(seats=3, session=Freezeout(prizes=(2, 1))), "more than one place"),
    ],
)
def test_outside_its_training_it_warns_once_and_plays_on(rules, what):
    champion, view = load("champion"), Hand(Rules(**rules.to_dict() | {"session": None}), seed=0).view()
    with pytest.warns(UserWarning, match=what) as caught:
        champion.check_rules(rules)
        pickle.loads(pickle.dumps(champion)).act(view, np.random.default_rng(0))
    assert len(caught) == 1


@pytest.mark.parametrize(("name", "deepest"), [("champion", 500), ("champion-v0", 300)])
def test_it_notices_deep_stacks_that_the_rules_do_not_show(name, deepest):
    with pytest.warns(UserWarning, match=f"{name} was not trained for stacks deeper than {deepest}"):
        load(name).probabilities(Hand(Rules(), [10 * deepest + 100, 9000], seed=0).view())


@pytest.mark.parametrize(
    "rules",
    [
        Rules("limit", stack=9000),
        Rules(seats=9, ante=1),
        Rules("no-limit", "high", stack=5000),
        Rules("mixed", blinds=(1, 2), session=CashSession(5)),
    ],
)
def test_inside_its_training_it_says_nothing(rules):
    tables = Tables(rules, 5, seed=0, encoding=None)
    tables.reset()
    with warnings.catch_warnings(action="error"):
        omaha_agents.load("Champion").probabilities(tables.view())


def test_the_command_line_passes_its_warning_on_in_plain_words(omaha):
    caveat = "champion-v0 was not trained for Omaha high, and may play badly."
    ranked = omaha("tournament", "champion-v0", "call", "--split", "high", "--hands", 20, "--json")
    assert caveat in ranked.json["warnings"]
    assert caveat not in ranked.err
    played = omaha("play", "champion-v0", "--split", "high", "--no-save", typed="quit\n")
    assert played.err == f"Loading...\nomaha: {caveat}\n"
    searching = omaha("play", "--ante", 5, "--no-save", typed="quit\n")
    assert searching.err.count("omaha: champion was not trained for antes") == 1

import copy
import pickle
import warnings

import numpy as np
import pettingzoo
import pytest
from pettingzoo import test as zoo
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space

import omaha_env
from omaha_env import CALL, CashSession, Freezeout, IllegalMove, Rules
from tests.env.support import ENCODINGS, SESSIONS, STEPPED, STRUCTURES, own_encoder, pick

GAMES = [
    *({"betting": betting, "seats": seats} for betting in STRUCTURES for seats in (2, 6, 10)),
    *({"encoding": encoding, "split": split, "seats": 3} for encoding in STEPPED for split in ("hi-lo", "high")),
    *({"rules": rules, "encoding": encoding} for rules in SESSIONS for encoding in ENCODINGS[:3]),
    {"betting": "no-limit", "bet_sizes": "exact", "stack": 80},
    {"encoding": own_encoder},
    {"stack": 30, "min_stack": 1},
]


@pytest.mark.parametrize("game", GAMES)
def test_pettingzoo_checks(game):
    with warnings.catch_warnings():
        warnings.filterwarnings("error")
        # Its own card games get these too, for their dictionary observations.
        warnings.filterwarnings("ignore", "Observation (is not a NumPy array|space for each agent probably)")
        warnings.filterwarnings("ignore", "Action mask numpy array is all zeros")
        zoo.api_test(omaha_env.env(**game), num_cycles=200)
        zoo.seed_test(lambda: omaha_env.env(**game))
        unmasked = omaha_env.env(illegal="nearest", **game)  # the state test ignores masks
        check_state_space(unmasked)
        check_state(unmasked, num_cycles=20)


@pytest.mark.parametrize("rules", [Rules(), Rules("limit", "high", seats=10), *SESSIONS])
def test_pettingzoo_render_check(rules, monkeypatch):
    monkeypatch.setattr("omaha_env.rendering.renderer.FPS", 1000)
    zoo.render_test(lambda render_mode: omaha_env.env(rules, render_mode=render_mode))


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_registry():
    assert pettingzoo.make("aec", "omaha/hilo-v0", seats=6).possible_agents[-1] == "player_5"


def play_out(env, rng):
    """Returns each seat's total as `last()` gave it, in rewards and in skipped rewards, and the skipped hands."""
    totals = np.zeros((3, len(env.possible_agents)))
    for agent in env.agent_iter():
        observation, reward, ended, _, info = env.last()
        totals[:, env.possible_agents.index(agent)] += reward, info["skipped_rewards"], info["skipped_hands"]
        env.step(None if ended else pick(observation["action_mask"], rng))
    return totals


@pytest.mark.parametrize("seats", [2, 6])
def test_a_seats_return_is_its_own_payoff(seats):
    env, rng = omaha_env.env(seats=seats), np.random.default_rng(0)
    for seed in range(200):
        env.reset(seed=seed)
        assert play_out(env, rng)[0].tolist() == [payoff / 10 for payoff in env.hand.payoffs]


def test_a_freezeouts_return_is_the_prize_less_the_buy_in():
    env = omaha_env.env(seats=3, stack=40, session=Freezeout([(1, 10, 20, 5)], (3, 1)))
    rng, skipped = np.random.default_rng(0), 0
    for seed in range(100):
        env.reset(seed=seed)
        rewards, skipped_rewards, skipped_hands = play_out(env, rng)
        assert sorted(rewards + skipped_rewards) in (pytest.approx([-4, -1, 5]), pytest.approx([-2.5, -2.5, 5]))
        assert sum(skipped_rewards) == pytest.approx(0)  # chips alone, which no seat wins without another losing
        skipped += skipped_hands[0]
    assert skipped > 0


def test_hands_with_no_decision_are_reported_once_and_not_rewarded():
    env, rng = omaha_env.env(stack=12, min_stack=1), np.random.default_rng(0)
    env.reset(seed=0)
    skipped = 0
    for _ in range(50):
        rewards, _, hands = play_out(env, rng)
        assert rewards.tolist() == [payoff / 10 for payoff in env.hand.payoffs]
        skipped += hands[0]
        dealt = env.view("player_0").hand_number[0] + 1
        env.reset()
    assert skipped == dealt - 50 > 0


def test_rules_that_never_leave_a_decision_are_an_error():
    with pytest.raises(ValueError, match="before any seat had a decision"):
        omaha_env.env(stack=5).reset(seed=0)


def test_the_button_moves_and_a_seed_draws_it_and_the_period():
    env = omaha_env.env(betting="mixed", seats=3)
    starts = set()
    for seed in range(40):
        env.reset(seed=seed)
        button = env.hand.button
        starts.add((button, env.hand.betting))
        env.reset()
        assert env.hand.button == (button + 1) % 3
    assert len(starts) == 6


@pytest.mark.parametrize("action", [0, 4, 6, -1, -2, 2**70, 1.0, True, None, "call", [1]])
def test_an_illegal_action_raises_and_changes_nothing(action):
    env = omaha_env.env()
    env.reset(seed=0)
    env.step(1)
    before = pickle.dumps(env.hand), env.agent_selection
    with pytest.raises(IllegalMove, match=r"legal actions are 1 \(call\), 2 \(min raise\), 5 \(max raise\)"):
        env.step(action)
    assert (pickle.dumps(env.hand), env.agent_selection) == before


@pytest.mark.parametrize(("action", "move"), [(0, CALL), (4, 30), (3, 20)])
def test_nearest_never_folds_for_free_and_says_so(action, move):
    env = omaha_env.env(illegal="nearest")
    env.reset(seed=0)
    env.step(1)
    agent = env.agent_selection
    env.step(action)
    assert env.hand.history[-1].move == move
    assert env.infos[agent]["illegal_action"] == 1


def test_order_is_enforced():
    env = omaha_env.env()
    for early in (lambda: env.step(1), env.last, env.state, lambda: env.observe("player_0")):
        with pytest.raises(RuntimeError, match="call reset"):
            early()
    env.reset(seed=0)
    with pytest.raises(RuntimeError, match="must call step"):
        list(env.agent_iter())
    env.step(0)
    with pytest.raises(ValueError, match="only action is None"):
        env.step(1)
    env.step(None)
    env.step(None)
    with pytest.raises(RuntimeError, match="episode is over"):
        env.step(None)


def test_unknown_settings_are_named():
    with pytest.raises(ValueError, match=r"'seat' is not a setting.*Did you mean 'seats'"):
        omaha_env.env(seat=3)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_keep_the_hand_in_progress(clone):
    env = omaha_env.env(seats=4, encoding="strength", render_mode="ansi", session=CashSession(3))
    env.reset(seed=3)
    env.step(2)
    twin = clone(env)
    assert twin.render() == env.render()
    ours = play_out(env, np.random.default_rng(0))
    assert len(twin.hand.history) == 1
    assert play_out(twin, np.random.default_rng(0)).tolist() == ours.tolist()


def test_observations_share_no_memory():
    env = omaha_env.env()
    env.reset(seed=0)
    first, second = env.last()[0], env.last()[0]
    assert not any(np.shares_memory(first[key], second[key]) for key in first)


def test_state_holds_every_hidden_card():
    env = omaha_env.env(seats=3)
    env.reset(seed=0)
    secrets = env.state()[-11 * 52 :].reshape(11, 52)
    assert [np.flatnonzero(cards).tolist() for cards in secrets[:3]] == [sorted(hole) for hole in env.hand.holes]
    while not env.hand.over:
        env.play(CALL)
    assert np.flatnonzero(secrets[-1]).tolist() == sorted(env.hand.board)

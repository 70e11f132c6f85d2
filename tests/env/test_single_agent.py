"""The Gymnasium and SB3 environments."""

import copy
import pickle
import random
import warnings
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import omaha_env
from omaha_env import CashSession, Freezeout, IllegalMove, Rules, SingleAgentEnv, Tables
from tests.env.support import ENCODINGS, SESSIONS, STEPPED, STRUCTURES, Caller, Folder, Moody, own_encoder, pick

ID = "omaha_env:OmahaHiLo-v0"
GAMES = [
    *({"betting": betting, "seats": seats} for betting in STRUCTURES for seats in (2, 6, 10)),
    *({"encoding": encoding, "split": split} for encoding in STEPPED for split in ("hi-lo", "high")),
    *({"rules": rules, "encoding": encoding} for rules in SESSIONS for encoding in ENCODINGS[:3]),
    {"bet_sizes": "exact", "stack": 80},
    {"encoding": own_encoder},
]


@pytest.mark.parametrize("game", GAMES)
def test_gymnasium_and_sb3_checks(game):
    from stable_baselines3.common.env_checker import check_env as sb3_check_env

    with warnings.catch_warnings():
        warnings.filterwarnings("error")
        check_env(gymnasium.make(ID, **game), skip_render_check=True)
        sb3_check_env(gymnasium.make(ID, **game))


def test_gymnasium_checks_every_render_mode(monkeypatch):
    monkeypatch.setattr("omaha_env.rendering.renderer.FPS", 1000)
    check_env(gymnasium.make(ID, seats=3, render_mode="rgb_array"))


def through_aec(rules, encoding, episodes):
    env, seen, total = omaha_env.env(rules, encoding=encoding), [], 0.0
    for episode in range(episodes):
        env.reset(seed=None if episode else 7)
        for agent in env.agent_iter():
            observation, reward, ended, _, info = env.last()
            total += (reward + info["skipped_rewards"]) * (agent == "player_0")
            if ended:
                env.step(None)
                continue
            if agent == "player_0":
                seen.append((observation["observation"].tolist(), observation["action_mask"].tolist(), total))
                env.step(choice(observation["observation"], observation["action_mask"]))
            else:
                env.play(Moody().act(env.view(), None))
    return seen


def choice(observation, mask):
    legal = np.flatnonzero(mask)
    return legal[int(np.asarray(observation, float).sum() * 1000) % len(legal)]


def through_tables(rules, encoding, decisions):
    tables, seen = Tables(rules, 3, seed=7, encoding=encoding), []
    step = tables.reset()
    total = step.skipped_rewards[0, 0]
    while len(seen) < decisions:
        if step.seat[0] == 0:
            seen.append((step.obs[0].tolist(), step.mask[0].astype(int).tolist(), total))
            step = tables.step([choice(step.obs[0], step.mask[0])], [0])
        else:
            step = tables.play(Moody().act(tables.view([0]), None), [0])
        total += step.rewards[0, 0] + step.skipped_rewards[0, 0]
    return seen


def through_gymnasium(rules, encoding, decisions):
    env, seen = gymnasium.make(ID, rules=rules, encoding=encoding, opponents=[Moody()]), []
    observation, info = env.reset(seed=7)
    total = info["skipped_rewards"]
    while len(seen) < decisions:
        seen.append((observation.tolist(), info["action_mask"].tolist(), total))
        observation, reward, ended, _, info = env.step(choice(observation, env.action_masks()))
        total += reward + info["skipped_rewards"]
        if ended:
            observation, info = env.reset()
            total += info["skipped_rewards"]
    return seen


def through_vector(rules, encoding, decisions, mode):
    env = gymnasium.make_vec(ID, 3, rules=rules, encoding=encoding, opponents=[Moody()], autoreset_mode=mode)
    observations, info = env.reset(seed=7)
    seen, total, waiting = [], info["skipped_rewards"][0], False
    while len(seen) < decisions:
        if not waiting:
            seen.append((observations[0].tolist(), info["action_mask"][0].tolist(), total))
        observations, rewards, ended, _, info = env.step(list(map(choice, observations, info["action_mask"])))
        assert env.observation_space.contains(observations)
        total += rewards[0] + info["skipped_rewards"][0]
        waiting = ended[0] and mode is AutoresetMode.NEXT_STEP
    return seen


def through_sb3(rules, encoding, decisions):
    env = omaha_env.sb3.make_vec_env(3, rules, encoding=encoding, opponents=[Moody()], seed=7)
    observations, seen = env.reset(), []
    total = env.reset_infos[0]["skipped_rewards"]
    while len(seen) < decisions:
        masks = np.stack(env.env_method("action_masks"))
        seen.append((observations[0].tolist(), masks[0].astype(int).tolist(), total))
        observations, rewards, _, infos = env.step(np.array(list(map(choice, observations, masks))))
        total += float(rewards[0]) + infos[0]["skipped_rewards"]
    return seen


@pytest.mark.parametrize("encoding", ["cards", "strength", "tokens", own_encoder])
@pytest.mark.parametrize("rules", [Rules(), Rules("no-limit", seats=6, min_stack=3), *SESSIONS])
def test_every_interface_gives_the_same_observations_and_payoffs(rules, encoding):
    expected = through_aec(rules, encoding, 12)
    assert len(expected) >= 8
    others = [through(rules, encoding, len(expected)) for through in (through_tables, through_gymnasium, through_sb3)]
    others += [through_vector(rules, encoding, len(expected), mode) for mode in list(AutoresetMode)[:2]]
    for seen in others:
        assert [entry[:2] for entry in seen] == [entry[:2] for entry in expected]
        assert [entry[2] for entry in seen] == pytest.approx([entry[2] for entry in expected], abs=1e-3)


def test_no_global_random_state_is_read_or_changed():
    import torch

    def states():
        numpy_state = pickle.dumps(np.random.get_state())  # noqa: NPY002
        return random.getstate(), numpy_state, torch.get_rng_state().tolist()

    def play(global_seed):
        random.seed(global_seed)
        np.random.seed(global_seed)  # noqa: NPY002
        torch.manual_seed(global_seed)
        before, rng = states(), np.random.default_rng(0)
        env = gymnasium.make_vec(ID, 8, seats=4, encoding="strength")
        info, rewards = env.reset(seed=1)[1], []
        for _ in range(30):
            _, reward, _, _, info = env.step(pick(info["action_mask"], rng))
            rewards.append(reward.tolist())
        omaha_env.env().reset()
        omaha_env.Hand(Rules()).redeal(0)
        Tables(Rules(), 4).reset()
        assert states() == before
        return rewards

    assert play(1) == play(2)


def test_walks_are_reported_and_never_credited_to_an_action():
    env = SingleAgentEnv(opponents=[Folder()])
    env.reset(seed=0)
    env.step(0)
    for _ in range(5):
        info = env.reset()[1]
        assert (info["skipped_hands"], info["skipped_rewards"]) == (1, 0.5)
        assert env.step(0)[1:3] == (-0.5, True)


def test_a_session_rewards_each_hand_and_ends_with_its_last():
    env = SingleAgentEnv(opponents=[Caller()], session=CashSession(4))
    env.reset(seed=0)
    rewards, payoffs, ended = [], {}, False
    while not ended:
        _, reward, ended, _, _ = env.step(1)
        rewards.append(reward)
        if env.last_hand is not None:
            payoffs[len(rewards) // 4] = env.last_hand.payoffs[0] / 10
    assert len(rewards) == 16
    assert rewards[3::4] == list(payoffs.values())
    assert not any(rewards[0::4] + rewards[1::4] + rewards[2::4])
    with pytest.raises(RuntimeError, match="episode is over"):
        env.step(1)


def test_a_freezeout_ends_for_the_learner_when_it_is_out():
    env = SingleAgentEnv(opponents=[Caller()], seats=4, stack=30, session=Freezeout())
    env.reset(seed=0)
    ended = False
    while not ended:
        _, _, ended, _, info = env.step(0)
    assert info["place"] > 2
    assert sum(stack > 0 for stack in env.hand.stacks) > 1
    assert env.action_masks().tolist() == [False, True, False, False, False, False]


def test_each_seat_draws_its_opponent_by_weight_for_each_episode():
    class Counted(Caller):
        def __init__(self):
            self.seats = set()

        def act(self, view, rng):
            self.seats |= set(zip(view.table.tolist(), view.seat.tolist(), strict=True))
            return super().act(view, rng)

    rare, common = Counted(), Counted()
    env = gymnasium.make_vec(ID, 500, seats=3, opponents=[rare, common], weights=[1, 3])
    env.reset(seed=0)
    for _ in range(4):
        env.step(np.ones(500, int))
    assert not rare.seats & common.seats
    assert len(rare.seats) + len(common.seats) == 1000
    assert 200 < len(rare.seats) < 300


def test_an_opponent_with_memory_has_a_copy_for_each_seat():
    told = []

    class Remembers(Caller):
        def hand_over(self, result):
            told.append((id(self), result.seat, len(result.shown)))

    env = SingleAgentEnv(omaha_env.env(seats=3), [Remembers()])
    env.reset(seed=0)
    for _ in range(4):
        env.step(1)
    assert [entry[1:] for entry in told] == [(1, 3), (2, 3)]
    assert told[0][0] != told[1][0]


def test_a_copy_goes_its_own_way():
    env = SingleAgentEnv(seats=3, opponents=[Caller()])
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    ours = [env.step(1)[:2] for _ in range(4)]
    assert twin.last_hand is None
    assert [(obs.tolist(), reward) for obs, reward in ours] == [(s[0].tolist(), s[1]) for s in map(twin.step, [1] * 4)]


def test_sb3_gets_final_observations_and_episodes():
    env = omaha_env.sb3.make_vec_env(16, opponents=[Caller()], encoding=own_encoder, seed=0)
    env.reset()
    for _ in range(4):
        before = env._tables.observe()
        _, rewards, ended, infos = env.step(np.ones(16, int))
    assert ended.all()
    assert [info["terminal_observation"][2:].tolist() for info in infos] == before[:, 2:].tolist()
    assert [info["episode"] for info in infos] == [{"r": reward, "l": 4} for reward in rewards]


class Cheat:
    def act(self, view, rng):
        return np.full(len(view), 3)


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"opponents": ["rules"]}, ValueError, r"omaha_agents.load\('rules'\)"),
        ({"opponents": [Cheat()], "seats": 6}, IllegalMove, r"Opponent 0 \(Cheat\).*cannot raise to 3"),
        ({"opponents": [Moody]}, ValueError, "Pass an instance"),
        ({"opponents": [SimpleNamespace(act=divmod)], "seats": 6}, ValueError, "Opponent 0 .* failed with TypeError"),
        ({"weights": [1, 2]}, ValueError, "each of the 1 opponents"),
        ({"stack": 2}, ValueError, "before the learner had a decision"),
        ({"encoding": lambda view: view.pot}, ValueError, "a row for each decision"),
    ],
)
def test_bad_settings(settings, error, message):
    with pytest.raises(error, match=message):
        gymnasium.make(ID, **settings).reset(seed=1)


def test_a_prize_is_a_reward_even_when_the_blinds_settle_it():
    """A learner that always folds is blinded out with no say in its last hand, and sometimes finishes in the prizes."""
    rules = Rules(seats=3, stack=60, session=Freezeout(prizes=(1, 1)))
    env = omaha_env.sb3.make_vec_env(1, rules, seed=0)
    env.reset()
    by_place, total = {}, 0.0
    for _ in range(300):
        _, rewards, ended, [info] = env.step(np.array([0]))
        total += rewards[0]
        if ended[0]:
            assert info["episode"]["r"] == pytest.approx({1: 3, 2: 3, 2.5: -1.5, 3: -6}[info["place"]])
            by_place.setdefault(info["place"], []).append(total)
            total = 0.0
    assert np.mean(by_place[2]) > np.mean(by_place[3]) + 6


def test_an_encoder_that_changes_its_view_changes_no_move():
    def careless(view):
        view.pot[:] //= 10
        return view.pot[:, None]

    env = gymnasium.make(ID, betting="no-limit", encoding=careless, opponents=[Caller()])
    env.reset(seed=0)
    env.step(4)
    assert [entry.move for entry in env.hand.history if entry.seat == 0] == [30]


@pytest.mark.parametrize("rules", [Rules(seats=6), Rules("no-limit", seats=3, ante=3, stack=30, min_stack=1)])
def test_leaving_a_hand_after_folding_changes_nothing_that_is_learned(rules):
    def play(hurried):
        env, rng = omaha_env.sb3.make_vec_env(200, rules, opponents=[Moody()], seed=0), np.random.default_rng(0)
        if hurried:
            env._tables.skip_after_fold()
        env.reset()
        return [[part.tobytes() for part in env.step(pick(env.action_masks(), rng))[:3]] for _ in range(20)]

    assert play(hurried=True) == play(hurried=False)

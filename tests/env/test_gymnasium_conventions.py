"""What Gymnasium, SB3 and PettingZoo do for their own environments, and so what their users expect of ours."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from pettingzoo.utils import random_demo

import omaha_env
from omaha_env.sb3 import make_vec_env

ID, CALL_ACTION = "omaha_env:OmahaHiLo-v0", 1


@pytest.mark.parametrize("make", [lambda: gymnasium.make(ID), lambda: gymnasium.make_vec(ID, 3)])
def test_an_assigned_generator_decides_the_deals(make):
    def deals(seed):
        env = make()
        env.np_random = np.random.default_rng(seed)
        return np.array([env.reset()[0] for _ in range(3)])

    assert np.array_equal(deals(1), deals(1)) and not np.array_equal(deals(1), deals(2))
    assert not np.array_equal(*deals(1)[:2])


def played(mode, vectorization, **settings):
    env = gymnasium.make_vec(
        ID,
        1,
        vectorization,
        **settings
        | (
            {"autoreset_mode": mode}
            if vectorization == "vector_entry_point"
            else {"vector_kwargs": {"autoreset_mode": mode}}
        ),
    )
    env.reset(seed=4)
    return [env.step(np.array([CALL_ACTION])) for _ in range(40)]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("settings", [{}, {"max_episode_steps": 3}, {"max_episode_steps": 5, "session": "cash"}])
def test_one_table_reports_as_gymnasiums_own_vector_environment_does(mode, settings):
    ours, theirs = (played(mode, way, **settings) for way in ("vector_entry_point", "sync"))
    assert any(step[3].any() for step in ours) == bool(settings)
    for (*step, info), (*same, expected) in zip(ours, theirs, strict=True):
        assert all(np.allclose(one, other) for one, other in zip(step, same, strict=True))
        assert ("final_info" in info) == ("final_info" in expected)
        if "final_info" in info:
            assert np.array_equal(info["final_obs"][0], expected["final_obs"][0])
            assert {key: own.tolist() for key, own in info["final_info"].items()} == {
                key: own.tolist() for key, own in expected["final_info"].items()
            }


def test_sb3_is_told_that_no_episode_was_cut_short():
    env = make_vec_env(4, seed=0)
    env.reset()
    infos = [info for _ in range(6) for info in env.step(np.full(4, CALL_ACTION))[3]]
    assert {info["TimeLimit.truncated"] for info in infos} == {False}
    assert any("terminal_observation" in info for info in infos)


def test_pettingzoos_random_demo():
    with pytest.warns(UserWarning, match="render_mode"):
        assert random_demo(omaha_env.env(seats=3), episodes=2) == pytest.approx(0, abs=1e-4)

"""Compiled code checks no bounds, so these must hold by design. `make test-bounds` runs them with the checks on."""

import pickle
import tracemalloc

import numpy as np
import pytest

import omaha_env
from omaha_env import Hand, Rules, Tables
from omaha_env.engine.bits import scratch
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.tables import dealing, stepping

DEEP = Rules("no-limit", stack=10**6)


def interrupted(function):
    """Ctrl-C is heard just as a kernel returns."""

    def call(*arguments):
        function(*arguments)
        raise KeyboardInterrupt

    return call


@pytest.mark.parametrize("interface", ["tables", "hand", "aec"])
def test_ctrl_c_after_every_kernel_loses_no_move(interface, monkeypatch):
    tables, hand, env = Tables(DEEP, 3, seed=0, encoding=None), Hand(DEEP), omaha_env.env(DEEP)
    tables.reset(), env.reset()
    for module, name in ((stepping, "step_rows"), (stepping, "act_once"), (dealing, "play_rows")):
        monkeypatch.setattr(module, name, interrupted(getattr(module, name)))
    play, look = {
        "tables": (lambda total: tables.play([total] * 3), tables.view),
        "hand": (hand.play, hand.view),
        "aec": (lambda total: env.step(2), env.view),
    }[interface]
    for total in range(20, 2020, 10):
        with pytest.raises(KeyboardInterrupt):
            play(total)
    assert (look().history[:, :, 2] == np.arange(20, 2020, 10)).all()


def test_one_long_hand_enlarges_only_its_own_table():
    tables = Tables(DEEP, 2000, seed=0, encoding=None, copy=False)
    tables.reset()
    tables.play(np.full(2000, 30))
    tables.play([50], [7])
    others = pickle.dumps(tables.view(np.arange(2000) != 7))
    tracemalloc.start()
    for total in range(70, 40_070, 20):
        tables.play([total], [7])
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 3_000_000  # 2,000 moves at every table would take 128 million bytes
    assert tables.view([7]).history[0, :, 2].tolist() == list(range(30, 40_070, 20))
    assert pickle.dumps(tables.view(np.arange(2000) != 7)) == others


def test_hands_of_many_lengths_keep_their_histories_as_spans_move():
    tables, rng = Tables(DEEP, 40, seed=0, encoding=None), np.random.default_rng(0)
    tables.reset()
    expected, stops = [[] for _ in range(40)], np.geomspace(0.002, 0.2, 40)
    for _ in range(600):
        moves = np.where(rng.random(40) < stops, tables.view().can_fold * -1 - 1, tables.view().min_raise)
        done = tables.play(moves).done
        expected = [[] if over else [*line, move] for line, move, over in zip(expected, moves, done, strict=True)]
        assert [[entry[2] for entry in line if entry[0] >= 0] for line in tables.view().history.tolist()] == expected


def test_a_scratch_array_cannot_leave_its_function():
    @compiled
    def leak():
        return scratch(), 1

    with pytest.raises(Exception, match="must not return an array"):
        kernel(lambda: leak()[1])()

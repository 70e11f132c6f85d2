import os
import pickle
import subprocess
import sys
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest

from omaha_env import CALL, FOLD, Actions, Hand, IllegalMove, Rules, Step, Tables, View, encode
from tests.env.support import SESSIONS, own_encoder, pick


def as_bytes(step):
    return [getattr(step, name).tobytes() for name in Step.__slots__]


def playthrough(rules, count=600, steps=25, some_rows=False, **settings):
    tables, rng = Tables(rules, count, seed=5, **settings), np.random.default_rng(0)
    step = tables.reset()
    seen = [as_bytes(step)]
    for turn in range(steps):
        rows = rng.permutation(count)[: count // 2] if some_rows and turn % 3 else None
        step = tables.step(pick(step.mask if rows is None else step.mask[rows], rng), rows)
        seen.append(as_bytes(step))
    return seen


@pytest.mark.parametrize("rules", [Rules(seats=6, min_stack=2), *SESSIONS])
@pytest.mark.parametrize("some_rows", [False, True])
def test_threads_and_reused_buffers_change_no_result(rules, some_rows):
    expected = playthrough(rules, some_rows=some_rows, encoding="strength")
    for settings in ({"threads": 2}, {"threads": 3, "copy": False}, {"copy": False}):
        assert playthrough(rules, some_rows=some_rows, encoding="strength", **settings) == expected


@pytest.mark.parametrize("some_rows", [False, True])
def test_stepping_a_large_batch_in_parts_changes_no_result(some_rows, monkeypatch):
    expected = playthrough(SESSIONS[2], some_rows=some_rows)
    monkeypatch.setattr("omaha_env.batch.stepper._ROWS_A_PART", 70)
    for settings in ({}, {"copy": False}, {"threads": 2, "copy": False}):
        assert playthrough(SESSIONS[2], some_rows=some_rows, **settings) == expected


def test_threaded_tables_can_be_stepped_from_several_threads():
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: playthrough(Rules(), threads=2), range(3))
    assert all(other == first for other in others)


_FORK = """
import multiprocessing, numpy as np, torch
from omaha_env import Rules, Tables
torch.set_num_threads(2)
tables = Tables(Rules(), 2048, seed=0, threads=2)
tables.reset()
def step(_):
    return tables.step(np.ones(2048, int)).obs.sum()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(step, [0]) == [step(0)]
assert torch.get_num_threads() == 2
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_threads_survive_a_fork_and_leave_torch_alone():
    subprocess.run([sys.executable, "-c", _FORK], check=True, timeout=200)


def test_reused_buffers_allocate_nothing_that_grows_with_the_tables():
    tables, actions = Tables(Rules(seats=6), 20_000, seed=0, copy=False), np.ones(20_000, int)
    first = tables.reset()
    tables.step(actions)  # loads the kernels
    tracemalloc.start()
    peaks = []
    for _ in range(2):  # a cache of a library's may happen to grow in one of them
        tracemalloc.clear_traces()
        steps = [tables.step(actions) for _ in range(10)]
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    assert all(step is first for step in steps)
    assert min(peaks) < 10_000  # half a byte a table


def test_reused_buffers_survive_reshaping_and_copying():
    tables = Tables(Rules(), 4, seed=0, copy=False)
    with warnings.catch_warnings(action="ignore"):  # newer NumPy frowns on this, too
        tables.reset().obs.shape = (-1, 1)
    twin = pickle.loads(pickle.dumps(tables))
    assert as_bytes(twin.step([1] * 4)) == as_bytes(tables.step([1] * 4))


def test_steps_are_safe_copies_by_default():
    tables = Tables(Rules(), 4, seed=0)
    steps = [tables.reset(), tables.step([1], [0]), tables.step([1], [1]), tables.step([1] * 4)]
    for name in Step.__slots__:
        arrays = [getattr(step, name) for step in steps]
        assert not any(np.shares_memory(one, other) for one, other in combinations(arrays, 2))


@pytest.mark.parametrize("encoding", ["cards", "tokens", own_encoder])
def test_a_step_agrees_with_the_view_also_at_tables_that_wait(encoding):
    rules, rng = Rules("no-limit", seats=4), np.random.default_rng(0)
    tables = Tables(rules, 40, seed=0, encoding=encoding, bet_sizes=(1.0, 0.3, 0.3))
    step = tables.reset()
    for turn in range(40):
        rows = np.arange(40) if turn % 4 == 0 else np.flatnonzero(rng.random(40) < 0.5)
        before, actions = tables.view(), pick(step.mask[rows], rng)
        moves = tables.actions.to_moves(before[rows], actions)
        step = tables.step(actions, rows) if turn % 2 else tables.play(moves, rows)
        view, waiting = tables.view(), np.setdiff1d(np.arange(40), rows)
        assert np.array_equal(step.obs, encode(view, encoding))
        assert np.array_equal(step.mask, tables.actions.mask(view))
        assert np.array_equal(step.seat, view.seat)
        assert pickle.dumps(view[waiting]) == pickle.dumps(before[waiting])
        assert not step.done[waiting].any()
        assert not step.rewards[~step.done].any()


def test_deals_depend_on_the_seed_and_table_alone():
    def fourth_hands(count, action, seed=0):
        tables = Tables(Rules(), count, seed=seed)
        tables.reset()
        while len(rows := np.flatnonzero(tables.view().hand_number < 3)):
            tables.step(np.full(len(rows), action), rows)
        return [tables.hand(row).holes for row in range(3)]

    assert fourth_hands(3, 0) == fourth_hands(9, 1) != fourth_hands(3, 0, seed=1)
    assert Hand(Rules(), seed=4).holes == (lambda t: (t.reset(), t.hand(0).holes)[1])(Tables(Rules(), 2, seed=4))


def test_every_card_is_equally_likely_in_every_place():
    from scipy.stats import chisquare

    tables = Tables(Rules(seats=10), 26_000, seed=0, encoding=None)
    tables.reset()
    deck = tables._dealer.states["deck"]
    cards = np.hstack([deck["board"], deck["holes"].reshape(-1, 40)])
    assert chisquare([np.bincount(place, minlength=52) for place in cards.T], axis=1).pvalue.min() > 1e-4


def test_a_hand_of_any_length_keeps_its_whole_history():
    tables = Tables(Rules("no-limit", stack=5000), 3, seed=0)
    tables.reset()
    for _ in range(300):
        tables.play(tables.view([1]).min_raise, [1])
    assert tables.view().history[1, :, 2].tolist() == list(range(20, 3020, 10))
    assert tables.view().history[0].tolist() == [[-1, -1, 0, 0]] * 300


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.step([1, 1, 6]), "from 0 to 5, so 6 is not one for seat . at table 2"),
        (lambda t: t.step([1, 1, CALL]), "so -1 is not one"),
        (lambda t: t.step([1, 3, 1]), r"Action 3 \(0.5 pot\) is masked.*table 1.*legal actions are 0 \(fold\)"),
        (lambda t: t.step([1, 1, -(2**63)]), "is not one"),
        (lambda t: t.step([1, 1]), r"shape \(3,\), not \(2,\)"),
        (lambda t: t.step(np.ones((3, 1), int)), "shape"),
        (lambda t: t.step([1.0, 1.0, 1.0]), "must be integers"),
        (lambda t: t.step([1, None, 1]), "must be integers"),
        (lambda t: t.step([1, [1], 1]), "array of integers"),
        (lambda t: t.step([1, 1], [0, 3]), "no table 3"),
        (lambda t: t.step([1], [-1]), "no table -1"),
        (lambda t: t.step([1, 1], [2, 2]), "Table 2 is in rows twice"),
        (lambda t: t.view([[0]]), "list of table numbers"),
        (
            lambda t: t.play([CALL, CALL, 31]),
            "at table 2 cannot raise to 31. It may: fold, call 5, raise to 20 up to 30",
        ),
        (lambda t: t.play([CALL, 1, CALL]), "not an action number"),
        (lambda t: t.play(np.full(3, 2**64 - 1, np.uint64)), "cannot be as large"),
    ],
)
def test_bad_input_is_refused_and_no_table_changes(call, message):
    tables = Tables(Rules(), 3, seed=0)
    tables.reset().mask[:] = True  # the caller's copy
    before = pickle.dumps(tables._dealer)
    with pytest.raises(ValueError, match=message):
        call(tables)
    assert pickle.dumps(tables._dealer) == before


def test_any_integer_array_will_do():
    odd = [np.ones(8, np.uint8)[::2], np.ones(4, ">i4"), np.broadcast_to(1, 4), (1, 1, 1, 1)]
    tables = [Tables(Rules(), 4, seed=0) for _ in odd]
    steps = [(table.reset(), as_bytes(table.step(actions)))[1] for table, actions in zip(tables, odd, strict=True)]
    assert steps[1:] == steps[:-1]
    assert not tables[0].step([], []).done.any()


def test_order_and_endless_skipping_are_errors():
    with pytest.raises(RuntimeError, match="call reset"):
        Tables(Rules(), 2).step([1, 1])
    with pytest.raises(ValueError, match="before any seat had a decision"):
        Tables(Rules(stack=5), 1000).reset()


@pytest.mark.parametrize(
    ("rules", "sizes", "moves", "expected"),
    [
        (Rules(), (0.5, 1.0), [], [FOLD, CALL, 20, None, None, 30]),
        (Rules("limit"), (0.5, 1.0), [CALL], [None, CALL, 20]),
        (Rules("no-limit"), (2, 0.75, 0.76, 99), [], [FOLD, CALL, 20, 50, 25, None, None, 1000]),
        (Rules("no-limit"), (0.29,), [50, CALL], [None, CALL, 10, 29, 950]),
        (Rules("no-limit", stack=15), (1,), [], [FOLD, CALL, None, None, 15]),
        (Rules("no-limit", blinds=(1, 2), stack=5), "exact", [], [FOLD, CALL, None, None, None, 4, 5]),
    ],
)
def test_actions(rules, sizes, moves, expected):
    hand, actions = Hand(rules, seed=0), Actions(rules, sizes)
    for move in moves:
        hand.play(move)
    assert actions.mask(hand.view())[0].tolist() == [move is not None for move in expected]
    for number, move in enumerate(expected):
        if move is None:
            with pytest.raises(IllegalMove, match="is masked"):
                actions.to_moves(hand.view(), [number])
        else:
            assert actions.to_moves(hand.view(), [number]).tolist() == [move]


def test_the_mixed_game_has_pot_limits_actions_in_both_periods():
    hand = Hand(Rules("mixed"), seed=0, betting="limit")
    assert (hand.blinds, hand.view().betting.tolist()) == ((10, 20), ["limit"])
    assert Actions(hand.rules).mask(hand.view())[0].tolist() == [True, True, False, False, False, True]


@pytest.mark.parametrize("sizes", [0.5, "half", [0], [float("nan")], [101], [0.5] * 33, [True]])
def test_bad_bet_sizes(sizes):
    with pytest.raises(ValueError, match="bet_sizes must be"):
        Actions(Rules(), sizes)


def test_a_view_is_a_copy_that_can_be_cut_and_joined():
    tables = Tables(Rules(seats=3), 5, seed=0)
    tables.reset()
    tables.step([2, 1], [1, 3])
    view = tables.view()
    whole = pickle.dumps(view)
    assert pickle.dumps(View.concatenate([view[:1], view[1], view[view.table > 1]])) == whole
    view.stacks[:] = view.hole[:] = view.history[:] = 0
    assert pickle.dumps(tables.view()) == whole

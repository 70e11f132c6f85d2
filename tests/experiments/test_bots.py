"""Bots from files, each in a process of its own."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import omaha_agents
from omaha_env import Rules
from omaha_experiments import tournament
from omaha_experiments.tournaments import bot_process, dispatch, roster
from tests.experiments.support import OMAHA, write_bots

LIMIT = Rules("limit")
GUILTY = {
    "aborts.py": "import os\ndef decide(spot):\n    os.abort()",
    "exits.py": "import os\ndef decide(spot):\n    os._exit(0)",
    "interrupts.py": "def decide(spot):\n    raise KeyboardInterrupt",
    "loops.py": "def decide(spot):\n    while True:\n        pass",
    "zz_late.py": "import os\ndef decide(d):\n    return os._exit(3) if d.table == 5 and d.street == 3 else -1",
}
CACHED = """
import functools
@functools.lru_cache(maxsize=None)
def aces(hole):
    return (hole[0] // 4 == 12) + aces(hole[1:]) if hole else 0
def decide(spot):
    return spot.max_raise if aces(tuple(spot.hole)) else -1
"""
TWO_DRAWS = """
import numpy as np
class Mixer:
    def act(self, view, rng):
        return np.where(rng.random(len(view)) < rng.random(len(view)), view.min_raise, -1)
"""
SOUND = {
    "bob/bot.py": "from tools import MOVE\ndef decide(spot):\n    return MOVE",
    "bob/tools.py": "MOVE = -1",
    "cached.py": CACHED,
    "carl.py.txt": "",
    "changes_folder.py": "import os\nos.chdir(os.path.dirname(__file__))\ndef decide(spot):\n    return spot.max_raise",
    "notes.ipynb": "{}",
    "own_random.py": "import random\ndef decide(spot):\n    return random.choice([-1, spot.min_raise])",
    "patches.py": "import numpy\nnumpy.bincount = numpy.lexsort = None\ndef decide(spot):\n    return -1",
    "remembers.py": "class Bot:\n    n = 0\n    def hand_over(self, result):\n        self.n += 1\n"
    "    def act(self, view, rng):\n        return view.min_raise if self.n % 2 else [-1]",
    "two_draws.py": TWO_DRAWS,
}


def figures(results):
    return {key: value for key, value in results.items() if key not in ("failures", "timing")}


@pytest.mark.parametrize("workers", [1, 2])
def test_only_the_guilty_are_named_and_the_others_figures_are_those_without_them(workers, tmp_path, monkeypatch):
    monkeypatch.chdir(write_bots(tmp_path / "bots", SOUND).parent)
    settings = {"hands": 220, "memory_hands": 3, "time_limit": 2}
    alone = tournament("bots", LIMIT, **settings)
    write_bots(tmp_path / "bots", GUILTY)
    results = tournament("bots", LIMIT, workers=workers, **settings)

    failures = {failure["agent"]: failure for failure in results["failures"]}
    causes = {"aborts": "Abort", "exits": "status 0", "interrupts": "KeyboardInterrupt", "loops": "limit of 2 seconds"}
    assert set(failures) == {*causes, "zz_late"}
    assert all(cause in failures[name]["error"] for name, cause in causes.items())
    assert len(failures["zz_late"]["hand"]["board"].split()) == 5
    assert (figures(results), alone["failures"], Path.cwd()) == (figures(alone), [], tmp_path)
    names = {"bob", "cached", "changes_folder", "own_random", "patches", "remembers", "two_draws"}
    assert {row["agent"] for row in results["standings"]} == {row["agent"] for row in results["timing"]} == names
    assert "ignored in bots: carl.py.txt, notes.ipynb." in results["warnings"][-1]


def test_a_slow_bot_is_asked_in_smaller_batches_and_plays_the_same(tmp_path, monkeypatch):
    code = """
import os, time
def decide(spot):
    time.sleep(float(os.environ["PAUSE"]) * (spot.street == 0))
    return spot.rng.choice([-1, spot.min_raise])
"""
    results = []
    for pause in (0, 0.03):
        write_bots(tmp_path, {"bot.py": code})
        monkeypatch.setenv("PAUSE", str(pause))
        results.append(tournament({"bot": tmp_path / "bot.py", "call": "call"}, LIMIT, 100, time_limit=0.6))
    assert (results[1]["failures"], figures(results[1])) == ([], figures(results[0]))
    assert results[1]["timing"][0]["ms_a_decision"] > 3


def test_the_hand_that_a_bot_hangs_on_is_named(tmp_path):
    code = (
        "import time\ndef decide(spot):\n    time.sleep(99 * (spot.street == 2 and spot.hole[0] == 51))\n    return -1"
    )
    [failure] = tournament([write_bots(tmp_path, {"a.py": code}), "call"], LIMIT, 600, time_limit=1)["failures"]
    hand = failure["hand"]
    assert (hand["holes"][hand["seat"]][:2], len(hand["board"].split())) == ("As", 4)


def test_bots_that_fail_before_play(tmp_path, monkeypatch):
    monkeypatch.setattr(bot_process, "LEAST_TO_LOAD", 2)
    tournament([write_bots(tmp_path / "warm", {"cached.py": CACHED}), "call"], LIMIT, 4)
    bots = {
        "dies.py": "import os\nos._exit(7)",
        "hangs.py": "while True:\n    pass",
        "refuses.py": TWO_DRAWS + "    def check_rules(self, rules):\n        raise ValueError('only draw poker')",
    }
    results = tournament([write_bots(tmp_path / "bots", bots), "call", "raise"], LIMIT, 4, time_limit=1)
    errors = [failure["error"] for failure in results["failures"]]
    assert [part in error for part, error in zip(("status 7", "over loading", "draw poker"), errors, strict=True)] == [
        True
    ] * 3
    assert len(results["standings"]) == 2
    with pytest.raises(ValueError, match=r"cannot play 2-seat limit.*only draw poker"):
        tournament([tmp_path / "bots" / "refuses.py", "call"], LIMIT)


def test_only_so_many_bots_run_at_once_and_none_is_left(tmp_path, monkeypatch):
    code = """
import os, psutil
with open({log!r}, "a+") as log:
    log.seek(0)
    print(os.getpid(), sum(psutil.pid_exists(int(line.split()[0])) for line in log), file=log)
def decide(spot):
    return -1
""".format(log=str(log := tmp_path / "log"))
    for module in (roster, dispatch):
        monkeypatch.setattr(module, "MOST_RUNNING", 2)
    results = tournament(write_bots(tmp_path / "bots", {f"{name}.py": code for name in "abcde"}), LIMIT, 16)
    processes, others = zip(*(map(int, line.split()) for line in log.read_text().splitlines()), strict=True)
    assert (len(results["standings"]), max(others), any(map(psutil.pid_exists, processes))) == (5, 2, False)
    assert os.getpid() not in processes


def test_a_bot_from_a_package_is_isolated_too(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write_bots(tmp_path, {"entry/__init__.py": "", "entry/bad.py": GUILTY["exits.py"]}))
    results = tournament(["entry.bad:decide", "call", "raise"], LIMIT, 4)
    assert [failure["agent"] for failure in results["failures"]] == ["entry.bad:decide"]


def test_a_cached_bot_that_was_loaded_here_reaches_workers(tmp_path):
    agent = omaha_agents.load(write_bots(tmp_path, {"cached.py": CACHED}) / "cached.py")
    assert tournament([agent, "call"], LIMIT, 20, workers=2) == tournament([agent, "call"], LIMIT, 20)


def test_a_hanging_bot_does_not_outlive_a_killed_tournament(tmp_path):
    code = """
import os, pathlib
def decide(spot):
    pathlib.Path("pid.part").write_text(str(os.getpid()))
    os.rename("pid.part", "pid")
    sum(range(10**10))  # in which no other thread can run
"""
    write_bots(tmp_path, {"loops.py": code})
    with subprocess.Popen([*OMAHA, "tournament", "loops.py", "call"], cwd=tmp_path) as command:
        while not (tmp_path / "pid").exists():
            assert command.poll() is None
            time.sleep(0.05)
        bot = psutil.Process(int((tmp_path / "pid").read_text()))
        command.kill()
    deadline = time.monotonic() + 20
    with contextlib.suppress(psutil.NoSuchProcess):
        while bot.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.mark.parametrize("limit", [0, -1, float("nan"), "60", True])
def test_a_bad_time_limit(limit):
    with pytest.raises(ValueError, match="time_limit must be"):
        tournament(["call", "call"], time_limit=limit)


def test_a_bot_may_use_processes_and_a_neighbour_hides_no_library(tmp_path):
    pool = """
from concurrent.futures import ProcessPoolExecutor
from colorsys import rgb_to_hls
def call():
    return -1
def decide(spot):
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(call).result()
"""
    bots = write_bots(tmp_path, {"ann.py": pool, "colorsys.py": "def decide(spot):\n    return -1"})
    assert tournament(bots, LIMIT, 4)["failures"] == []

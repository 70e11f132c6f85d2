"""Tournaments that are stopped, and that gain or lose entrants, play only what is missing."""

import contextlib
import json
import shutil
import signal
import sqlite3
import subprocess
from pathlib import Path

import filelock
import pytest

from omaha_env import Rules
from omaha_experiments import run, tournament
from omaha_experiments.stopping import Stopped
from omaha_experiments.tournaments import dispatch
from tests.env.support import Caller
from tests.experiments.support import OMAHA, write_bots

LIMIT = Rules("limit")
MIXER = "def decide(spot):\n    return spot.min_raise if spot.rng.random() < {} else -1"


@pytest.fixture
def played(monkeypatch):
    """The jobs that are finished in this process."""
    jobs, play = [], dispatch.play_jobs

    def watched(some, players):
        scores, failure = play(some, players)
        jobs.extend(some[: len(scores)])
        return scores, failure

    monkeypatch.setattr(dispatch, "play_jobs", watched)
    return jobs


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A shell starts background jobs with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def figures(results):
    return [results[key] for key in ("standings", "cross_table", "winnings")]


def test_adding_one_bot_to_twenty_plays_only_its_matches(tmp_path, played):
    bots = write_bots(tmp_path / "bots", {f"bot{number:02}/agent.py": MIXER.format(0.3) for number in range(4, 8)})
    entrants = [*["random"] * 8, bots, *["rules"] * 8]
    tournament(entrants, LIMIT, 200, out=tmp_path / "out")
    assert len(played) == 190
    write_bots(bots, {"bot05b/agent.py": MIXER.format(0.3)})
    grown = tournament(entrants, LIMIT, 200, out=tmp_path / "out")
    assert ["bot05b" in job.match.name for job in played[190:]] == [True] * 20
    assert figures(grown) == figures(tournament(entrants, LIMIT, 200))
    assert json.loads((tmp_path / "out" / "results.json").read_text()) == grown


def test_built_in_agents_from_one_source_file_do_not_share_matches(tmp_path, played):
    for name in ("call", "raise", "raise"):
        tournament({"mine": name, "other": "random"}, LIMIT, 20, out=tmp_path)
    assert len(played) == 2


def test_a_bot_plays_again_when_a_file_that_it_uses_has_changed(tmp_path, played):
    code = "import tools\nODDS = tools.ODDS + float(open(__file__.replace('bot.py', 'odds')).read())\n"
    code += "def later():\n    import lazy\n"
    files = {
        "a/lazy.py": "",
        "a/w.onnx": "",
        "a/bot.py": code + MIXER.format("ODDS"),
        "a/tools.py": "ODDS = 0",
        "a/odds": "0",
        "b.py": MIXER.format(0),
    }
    edits = [
        (files, 4),
        ({"a/notes": ""}, 0),
        ({"a/lazy.py": "WEIGHTS = 'w.onnx'"}, 2),
        ({"a/w.onnx": "1"}, 2),
        ({"a/odds": "0.5"}, 2),
        ({"a/tools.py": "ODDS = 0.25"}, 2),
        ({"b.py": MIXER.format(1)}, 2),
    ]
    for edit, matches in edits:
        played.clear()
        tournament(write_bots(tmp_path / "bots", edit), LIMIT, 20, field=["call", "random"], out=tmp_path / "out")
        assert len(played) == matches


def test_finished_matches_stand_when_another_agent_fails(played, monkeypatch):
    monkeypatch.setattr(dispatch, "_MOST_JOBS", 1)

    class Late(Caller):
        def act(self, view, rng):
            assert len(played) < 5
            return super().act(view, rng)

    results = tournament(["rules", "random", "raise", Late()], Rules(), 600)
    rounds = sorted((job.rounds.start, job.rounds.stop) for job in played if "Late" not in job.match.name)
    assert rounds == [(0, 100)] * 3 + [(100, 150)] * 3
    assert results | {"failures": []} == tournament(["rules", "random", "raise"], Rules(), 600)


@pytest.mark.parametrize("rules", [LIMIT, Rules("limit", seats=3)])
def test_a_stop_gives_the_standings_so_far_and_the_same_call_goes_on(rules, tmp_path, played, monkeypatch):
    entrants, hands, play = ["call", "raise", "random", "rules"], 300 if rules.seats == 2 else 6300, dispatch.play_jobs
    whole, jobs = tournament(entrants, rules, hands), len(played)

    with monkeypatch.context() as patch, pytest.raises(Stopped, match="goes on from here") as stopped:
        patch.setattr(
            dispatch,
            "play_jobs",
            lambda *work: signal.raise_signal(signal.SIGINT) if len(played) > jobs else play(*work),
        )
        tournament(entrants, rules, hands, out=tmp_path)
    so_far = stopped.value.results
    assert [row["hands"] for row in so_far["standings"]] == ([100] * 2 if rules.seats == 2 else [6144] * 4)
    assert so_far["stopped"] and json.loads((tmp_path / "results.json").read_text()) == so_far
    assert tournament(entrants, rules, hands, out=tmp_path) == whole
    assert len(played) == 2 * jobs


def test_the_real_command_resumes_after_a_kill_and_after_ctrl_c(tmp_path, omaha, monkeypatch):
    """The bot sends the signal, so that it comes in the middle of a match, whatever the machine's speed."""
    code = """
import os, pathlib, time
asked, order = 0, pathlib.Path("order")
def decide(spot):
    global asked
    if (asked := asked + 1) % 100 == 0 and order.exists():
        time.sleep(0.3)
        if asked == 300:
            os.kill(*map(int, order.read_text().split()))
            time.sleep(99)
    return spot.min_raise if spot.rng.random() < 0.3 else -1
"""
    monkeypatch.chdir(write_bots(tmp_path, {"bot.py": code}))
    arguments = [
        "tournament",
        "bot.py",
        *["random"] * 6,
        "--betting",
        "limit",
        "--hands",
        "240",
        "--json",
        "--workers",
        "1",
    ]
    whole = omaha(*arguments).json
    for number, status in ((signal.SIGKILL, -9), (signal.SIGINT, 130)):
        with subprocess.Popen([*OMAHA, *arguments, "--out", f"out{number}"], stdout=subprocess.PIPE) as command:
            Path("order").write_text(f"{command.pid} {number}")
            printed = command.communicate()[0]
        assert command.returncode == status
        Path("order").unlink()
        assert figures(omaha(*arguments, "--out", f"out{number}").json) == figures(whole)
    assert json.loads(printed)["standings"]


def test_the_folder_is_checked_and_locked_before_play(tmp_path, played):
    out = tmp_path / "out"
    first = tournament(["call", "random"], LIMIT, 4, out=out)
    for change, message in (({"seed": 1}, "differs in seed"), ({"rules": Rules()}, "differs in rules.betting")):
        with pytest.raises(ValueError, match=message):
            tournament(["call", "random"], **{"rules": LIMIT} | change, out=out)
    with filelock.FileLock(out / ".lock"), pytest.raises(ValueError, match="Another process is using"):
        tournament(["call", "random"], LIMIT, out=out)
    for place, message in ((tmp_path, "holds no tournament"), (out / "results.json", "is a file")):
        with pytest.raises(ValueError, match=message):
            tournament(["call", "random"], LIMIT, out=place)
    (out / "matches.sqlite").write_text("not a database" * 20)
    with pytest.raises(ValueError, match=r"matches\.sqlite is damaged"):
        tournament(["call", "random"], LIMIT, out=out)
    assert (len(played), json.loads((out / "results.json").read_text())) == (1, first)


def test_a_run_notices_bots_that_were_edited_or_added(tmp_path, played, caplog):
    bots = write_bots(tmp_path / "bots", {"a.py": MIXER.format(0), "b.py": MIXER.format(1)})
    config = {"rules": {"betting": "limit"}, "tournament": {"agents": [str(bots), "call"], "hands": 40}}
    steps = [
        ({}, [], 3, ""),
        ({}, [], 0, ""),
        ({"a.py": MIXER.format(0.5)}, [], 2, "a."),
        ({"c.py": MIXER.format(0)}, [], 3, "c."),
    ]
    for edit, more, matches, named in [
        *steps,
        ({"late.ipynb": ""}, [], 0, "ignored files."),
        ({}, ["rules"], 4, "rules."),
    ]:
        played.clear(), caplog.clear(), write_bots(bots, edit)
        config["tournament"]["agents"] += more
        results = run(config, tmp_path / "run")
        assert (len(played), caplog.text.partition("new or changed: ")[2].strip()) == (matches, named)
    assert figures(results) == figures(tournament(config["tournament"]["agents"], LIMIT, 40))


def test_a_folder_of_the_first_format_goes_on(tmp_path, played):
    stored = Path(__file__).parent / "stored" / "tournament-1"
    folder = shutil.copytree(stored, tmp_path / "out")
    results = tournament([stored.parent / "tournament-1-bots"], Rules(), 8, out=folder)
    assert (played, figures(results)) == ([], figures(json.loads((stored / "results.json").read_text())))


def test_matches_are_on_disk_before_the_next_is_waited_for(tmp_path):
    class Looks(Caller):
        def act(self, view, rng):
            with contextlib.closing(sqlite3.connect(tmp_path / "matches.sqlite")) as database:
                seen.append(database.execute("SELECT count(*) FROM scores").fetchone()[0])
            return super().act(view, rng)

    seen = []
    tournament(["call", "raise", Looks()], LIMIT, 4, out=tmp_path)
    assert seen[0] == 1

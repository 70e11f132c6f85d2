"""Minutes, extending a run, and mending one."""

import json
import shutil
from pathlib import Path

import pytest

import omaha_agents
from omaha_experiments import run
from omaha_experiments.config.algorithms import DEFAULTS
from omaha_experiments.config.files import read_draft
from omaha_experiments.run_folder import started_with
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.training import clock
from omaha_experiments.training.job import TrainingJob
from omaha_experiments.training.policy_gradient.learner import PolicyGradientLearner
from tests.experiments.support import TINY, outcome

SMALL = TINY | {"train": TINY["train"] | {"algorithm": "regularised-pg"}}


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    monkeypatch.setattr("omaha_experiments.report.write_report", lambda path, *_, **__: path.touch())
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def staged_time(monkeypatch):
    """Each rollout takes 10 seconds, and compiles for 100 more; each evaluation takes 1,000."""
    from numba.core.compiler_lock import global_compiler_lock

    now, learn, evaluate = [0.0], PolicyGradientLearner.learn, TrainingJob._evaluate

    def wait(seconds):
        now[0] += seconds

    def slow_learn(self, done):
        wait(10)
        with global_compiler_lock:
            wait(100)
        return learn(self, done)

    monkeypatch.setattr(clock, "time", type("Time", (), {"monotonic": lambda: now[0]}))
    monkeypatch.setattr(PolicyGradientLearner, "learn", slow_learn)
    monkeypatch.setattr(TrainingJob, "_evaluate", lambda *arguments: wait(1000) or evaluate(*arguments))


def test_minutes_count_only_learning_and_drive_the_schedule(staged_time):
    run(SMALL, "run", ["train.minutes=1"])
    rows = read_metrics(Path("run"))
    assert [row["seconds"] for row in rows] == [10, 20, 30, 40, 50, 60]
    assert rows[3]["learning_rate"] == pytest.approx(rows[0]["learning_rate"] * (1 - 0.97 / 2), rel=1e-4)
    assert "vs/call" in rows[-1]
    run("run", overrides=["train.minutes=1.5"], extend=True)
    assert [row["seconds"] for row in read_metrics(Path("run"))][5:] == [60, 70, 80, 90]
    assert run("run")["finished"] == ["train", "tournament"]
    assert run("run", overrides=["train.decisions=5000"], extend=True)["train"]["decisions"] >= 5000


def test_another_algorithm_does_not_inherit_workers():
    assert read_draft("self-play", ["train.algorithm=regularised-pg"]).validate().train.workers == 2
    assert read_draft("self-play", ["train.algorithm=maskable-ppo"]).validate().train.workers == 1
    own = {"train": {"algorithm": "regularised-pg", "workers": 3}}
    assert read_draft(own, ["train.algorithm=mine.py:Mine"]).validate().train.workers == 3


def test_the_later_budget_replaces_the_earlier():
    Path("timed.yaml").write_text("extends: self-play\ntrain: {minutes: 3}")
    assert read_draft("timed.yaml").validate().train.minutes == 3
    assert read_draft("timed.yaml", ["train.decisions=9"]).validate().train.minutes is None
    with pytest.raises(ValueError, match="not both"):
        read_draft("self-play", ["train.decisions=9", "train.minutes=1"])


@pytest.mark.parametrize("algorithm", ["regularised-pg", "maskable-ppo"])
def test_extending_trains_on_and_keeps_what_was_found(algorithm, omaha):
    first, folder = run(TINY, "run", {"train.algorithm": algorithm}), Path("run")
    rows, weights = read_metrics(folder), outcome(folder)[0]
    command = ("run", "run", "--extend", "train.decisions=1e4", "--json")
    longer = omaha(*command).json
    assert longer["train"]["decisions"] >= 10_000 and longer["finished"] == ["train", "tournament"]
    now = read_metrics(folder)
    assert now[: len(rows)] == rows and now[len(rows)]["learning_rate"] > rows[-1]["learning_rate"]
    earlier = folder / "earlier" / str(first["train"]["decisions"])
    assert (earlier / "agent" / "weights.safetensors").read_bytes() == weights != outcome(folder)[0]
    assert json.loads((earlier / "results.json").read_text())["standings"] == first["standings"]
    assert omaha(*command).json == omaha("run", "run", "--json").json == longer


def test_what_cannot_be_extended_changes_nothing(omaha):
    run(SMALL, "run")
    before = outcome(Path("run"))
    for arguments, message in [
        (["run", "--extend", "train.decisions=100"], "give a larger"),
        (["run", "--extend", "train.decisions=1e4", "train.network=[9]"], "and not train.network"),
        (["limit", "--extend", "train.decisions=1e7"], "holds none"),
        (["run", "train.decisions=1e4", "--out", "run"], "add --extend"),
    ]:
        done = omaha("run", *arguments)
        assert (done.status, message in done.err) == (2, True), done.err
    assert outcome(Path("run")) == before


def test_overriding_a_folder_says_that_it_starts_from_nothing(omaha):
    run(SMALL, "run")
    for config, decisions in (("run", 300), ("run/config.yaml", 400)):
        done = omaha("run", config, f"train.decisions={decisions}")
        assert done.status == 0 and "starts from nothing" in done.err and "--extend" in done.err


def test_a_stopped_run_outlives_a_change_of_defaults_but_not_of_its_own_settings(monkeypatch):
    run(SMALL, "run", {"train.pull": 0.2})
    monkeypatch.setitem(DEFAULTS["regularised-pg"], "entropy", 0.5)
    run(SMALL, "run", {"train.pull": 0.2})
    assert started_with(Path("run")).train.entropy != 0.5
    with pytest.raises(ValueError, match=r"differs in train.pull\."):
        run(SMALL, "run")


def test_too_many_snapshots_are_refused_before_training_or_thinned_after(monkeypatch, staged_time):
    with pytest.raises(ValueError, match=r"300 snapshots.*snapshot_every to 154,640"):
        run("sb3", "run", ["train.decisions=3e7", "tournament.snapshots=true"])
    monkeypatch.setattr("omaha_experiments.stages.MAX_ENTRANTS", 5)
    results = run(SMALL, "run", ["train.minutes=1", "train.snapshot_every=1", "tournament.snapshots=true"])
    names = sorted(path.name for path in Path("run/snapshots").iterdir())
    assert {row["agent"] for row in results["standings"]} == {
        "trained",
        "call",
        "random",
        f"snapshot/{names[2]}",
        f"snapshot/{names[5]}",
    }


@pytest.mark.parametrize("damage", ["cut", "flipped", "description", "gone"])
def test_a_damaged_agent_is_made_again_from_the_checkpoint(damage):
    run(SMALL, "run")
    before, weights = outcome(Path("run")), Path("run/agent/weights.safetensors")
    data = weights.read_bytes()
    {
        "cut": lambda: weights.write_bytes(data[:-9]),
        "flipped": lambda: weights.write_bytes(data[:-4] + bytes([data[-4] ^ 1]) + data[-3:]),
        "description": lambda: weights.with_name("agent.json").write_text("{"),
        "gone": lambda: shutil.rmtree(weights.parent),
    }[damage]()
    run("run")
    assert outcome(Path("run")) == before and omaha_agents.load("run")
    assert Path("run/agent.damaged-1").exists() == (damage != "gone")


def test_quickstart_is_the_old_name_of_sb3(omaha):
    old, new = (read_draft(name).validate() for name in ("quickstart", "sb3"))
    assert old == new and (old.train.algorithm, old.train.decisions, old.train.encoding) == (
        "maskable-ppo",
        10**6,
        "strength",
    )
    listed = [line.split()[0] for line in omaha("configs").out.splitlines()]
    assert "sb3" in listed and "quickstart" not in listed
    assert omaha("configs", "quickstart").status == 0 and "bet_sizes" in Path("quickstart.yaml").read_text()

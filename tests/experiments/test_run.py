import errno
import json
import os
import runpy
import shutil
import signal
import sys
from pathlib import Path

import filelock
import numpy as np
import pytest
import torch

import omaha_agents
from omaha_env import Hand, Rules
from omaha_experiments import run, scripts, write_report
from omaha_experiments.config.files import read_draft
from omaha_experiments.config.shipped import shipped
from omaha_experiments.config.yaml_data import write_yaml
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.stopping import Stopped
from omaha_experiments.training import trainer
from omaha_experiments.training.checkpoints import latest_checkpoint
from omaha_experiments.training.sb3.learner import SB3Learner
from tests.experiments.support import TINY, outcome

STORED = Path(__file__).parent / "stored" / "run-1"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    run(TINY, folder)
    return folder


@pytest.fixture(autouse=True)
def quick_reports(monkeypatch):
    monkeypatch.setattr("omaha_experiments.report.write_report", lambda path, *_, **__: path.touch())


def interrupt(monkeypatch, at, how):
    """Calls `how` once, during the rollout that starts at `at` decisions."""
    learn, to_do = SB3Learner.learn, [how]

    def learn_and_interrupt(self, done):
        if self.decisions == at and to_do:
            to_do.pop()()
        return learn(self, done)

    monkeypatch.setattr(SB3Learner, "learn", learn_and_interrupt)


def crash():
    raise MemoryError


def test_the_run_folder(whole):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    names = {"config.yaml", "metrics.csv", "results.json", "report.html", "agent", "versions.json", "snapshots"}
    assert names <= {path.name for path in whole.iterdir()}
    assert (whole / "metrics.csv").read_text().startswith("decisions,")
    rows = read_metrics(whole)
    assert [row["decisions"] for row in rows] == list(range(256, 2049, 256))
    assert [row["decisions"] for row in rows if "vs/call" in row] == [1024, 2048]
    logged = EventAccumulator(str(whole / "tensorboard")).Reload().Scalars("entropy")
    assert [event.value for event in logged] == pytest.approx([row["entropy"] for row in rows])
    assert {row["agent"] for row in json.loads((whole / "results.json").read_text())["standings"]} == {
        "trained",
        "call",
        "random",
    }
    assert omaha_agents.load(whole).rules == Rules("limit")
    assert "bb/100" in (whole / "report.html").read_text("utf-8")
    docs = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text("utf-8")
    assert [name for name in rows[-1] if f"`{name.replace('/call', '/NAME')}`" not in docs] == []


def test_a_config_and_seed_repeat_and_so_does_the_folders_own_config(whole, tmp_path):
    before = torch.get_rng_state()
    run(whole / "config.yaml", tmp_path / "again")
    run(TINY, tmp_path / "other", ["seed=1"])
    assert outcome(tmp_path / "again") == outcome(whole)
    assert outcome(tmp_path / "other")[0] != outcome(whole)[0]
    assert torch.equal(torch.get_rng_state(), before)


def test_a_run_that_died_goes_on_as_if_it_had_not(whole, tmp_path, monkeypatch):
    interrupt(monkeypatch, 1280, crash)
    with pytest.raises(MemoryError):
        run(TINY, tmp_path)
    assert read_metrics(tmp_path)[-1]["decisions"] == 1280 > latest_checkpoint(tmp_path / "checkpoints")["decisions"]
    run(TINY, tmp_path)
    assert outcome(tmp_path) == outcome(whole)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signals_save_first(whole, tmp_path, monkeypatch, number):
    interrupt(monkeypatch, 512, lambda: signal.raise_signal(number))
    with pytest.raises(Stopped) as stopped:
        run(TINY, tmp_path)
    assert stopped.value.status == 128 + number
    assert latest_checkpoint(tmp_path / "checkpoints")["decisions"] == 768
    run(TINY, tmp_path)
    assert outcome(tmp_path) == outcome(whole)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-100], lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda _: b""]
)
def test_a_damaged_checkpoint_is_named_and_the_one_before_it_used(whole, tmp_path, caplog, damage):
    folder = shutil.copytree(whole, tmp_path / "run")
    (folder / "results.json").unlink()
    newest = max((folder / "checkpoints").iterdir())
    newest.write_bytes(damage(newest.read_bytes()))
    with caplog.at_level("INFO"):
        run(TINY, folder)
    assert f"{newest} is damaged" in caplog.text
    assert "checkpoint at 1,536 decisions" in caplog.text
    assert outcome(folder) == outcome(whole)


def test_a_full_disk_leaves_the_last_checkpoint_whole(whole, tmp_path, monkeypatch):
    def full(descriptor):
        os.ftruncate(descriptor, 100)
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        interrupt(patch, 1280, lambda: patch.setattr(os, "fsync", full))
        patch.setattr(trainer, "save", lambda *_: None)
        with pytest.raises(OSError, match=r"No space left.*1536.safetensors"):
            run(TINY, tmp_path)
    assert [path.name[-16:] for path in sorted((tmp_path / "checkpoints").iterdir())] == [
        "0512.safetensors",
        "1024.safetensors",
    ]
    run(TINY, tmp_path)
    assert outcome(tmp_path) == outcome(whole)


def test_a_finished_run_is_not_done_again(whole, monkeypatch, omaha):
    interrupt(monkeypatch, 0, crash)
    monkeypatch.setattr("omaha_experiments.stages.hold", crash)
    monkeypatch.setattr("omaha_experiments.report.write_report", lambda *_, **__: None)
    done = omaha("run", whole, "--json")
    assert done.json == json.loads((whole / "results.json").read_text()) | {"folder": str(whole)}


def test_a_folder_is_never_taken_from_another_run_or_process(whole, tmp_path):
    before = outcome(whole)
    with pytest.raises(ValueError, match=r"holds a different run: it differs in train.epochs"):
        run(TINY, whole, {"train.epochs": 3})
    with filelock.FileLock(whole / ".lock"), pytest.raises(ValueError, match="Another process is using"):
        run(TINY, whole)
    assert outcome(whole) == before
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="not a run's folder"):
        run(TINY, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_nothing_is_written_before_the_whole_config_is_checked(omaha, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = omaha("run", "quickstart", "tournament.agents=[equty]")
    assert (done.status, "Did you mean 'equity'" in done.err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize("algorithm", ["ppo", "a2c", "dqn"])
def test_plain_sb3_trains_and_resumes(algorithm, tmp_path, monkeypatch):
    interrupt(monkeypatch, 1280, crash)
    with pytest.raises(MemoryError):
        run(TINY, tmp_path, [f"train.algorithm={algorithm}"])
    assert run(TINY, tmp_path, [f"train.algorithm={algorithm}"])["failures"] == []
    first, last = (omaha_agents.load(tmp_path / name).network.state_dict() for name in ("snapshots/00512", "agent"))
    assert not any(map(torch.equal, first.values(), last.values()))


@pytest.mark.parametrize("name", [name for name in shipped() if not name.startswith(("study", "benchmark"))])
def test_shipped_configs_run(name, tmp_path):
    small = {"train": TINY["train"] | {"decisions": 512, "workers": 1}, "tournament.hands": 60}
    small |= {"tournament.agents": ["call"]} if name.startswith("champion") else {}
    small["train"] |= {"network": "transformer"} if name == "transformer" else {}
    small |= {"tournament.freezeouts": 12} if name == "freezeout" else {}
    small |= {"exploit": {"decisions": 1, "hands": 100, "local_hands": 4}} if name == "exploit" else {}
    small |= {"exploit": False, "train.evaluation.attack": None} if name.startswith(("small", "cfr")) else {}
    small |= {"train": {"decisions": 1}} if name == "cfr" else {}
    if read_draft(name, []).validate().train.algorithm == "vector-pg":
        small |= {"train": {"decisions": 1, "workers": 1, "tables": 2, "evaluation": False}, "exploit": False}
    results = run(name, tmp_path, small, workers=1)
    assert results["failures"] == []
    assert "trained" in [row["agent"] for row in results["standings"]]
    assert len(results.get("attacks", [])) == 6 * (name == "exploit")


def test_a_runs_snapshots_enter_at_once_under_its_rules(whole, omaha):
    results = omaha("tournament", whole / "snapshots", "--hands", 60, "--json").json
    assert {row["agent"] for row in results["standings"]} == {"00512", "01024", "01536", "02048"}
    assert results["rules"]["betting"] == "limit"


def test_overrides_get_a_folder_of_their_own(omaha, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("duel.yaml").write_text(write_yaml({"tournament": TINY["tournament"]}))
    folders = [omaha("run", "duel.yaml", *more, "--json").json["folder"] for more in ([], ["--seed", 2], ["seed=2"])]
    assert folders == [str(Path("runs", name)) for name in ("duel", "duel-seed-2", "duel-seed-2")]


def test_a_run_stored_in_format_1_opens_whole(tmp_path):
    """It holds a config, an agent, results, and a checkpoint from halfway through its training."""
    folder = shutil.copytree(STORED, tmp_path / "run")
    stored = json.loads((folder / "results.json").read_text())
    assert run(folder, folder) == stored | {"folder": str(folder)}
    write_report(tmp_path / "report.html", stored, read_metrics(folder))
    view = Hand(Rules("limit"), button=0, holes=["AsAh2s3h", None], seed=0).view()
    np.testing.assert_allclose(
        omaha_agents.load(folder).probabilities(view)[1][0], [0.331964, 0.333178, 0.334858], atol=1e-5
    )

    (folder / "results.json").unlink()
    run(folder, folder)
    assert read_metrics(folder)[:2] == read_metrics(STORED)[:2]
    assert len(read_metrics(folder)) == len(read_metrics(STORED)) == 4


@pytest.mark.parametrize(
    ("script", "size", "expected"),
    [("play_aec", 5, "equity"), ("train_sb3", 1, "against rules"), ("self_play_tournament", 5000, "snapshot/")],
)
def test_scripts(script, size, expected, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [script, str(size)])
    runpy.run_path(str(Path(scripts.__file__).with_name(f"{script}.py")), run_name="__main__")
    printed = capsys.readouterr().out
    assert expected in printed
    assert "bb/100" in printed


def test_a_config_yaml_that_a_user_wrote_or_edited_does_not_make_a_folder_the_runs(whole, tmp_path):
    (tmp_path / "own").mkdir()
    shutil.copy(whole / "config.yaml", tmp_path / "own")
    with pytest.raises(ValueError, match="not a run's folder"):
        run(tmp_path / "own" / "config.yaml", tmp_path / "own")
    edited = shutil.copytree(whole, tmp_path / "edited") / "config.yaml"
    edited.write_text(edited.read_text().replace("decisions: 2048", "decisions: 4096"))
    with pytest.raises(ValueError, match=r"differs in train.decisions"):
        run(edited.parent)


def test_a_tournament_in_which_an_agent_failed_is_played_again(tmp_path):
    config = {"tournament": {"agents": ["call", "random", f"bot={tmp_path / 'bot.py'}"], "hands": 20}}
    (tmp_path / "bot.py").write_text("def decide(decision): return 1 / 0")
    assert len(run(config, tmp_path / "run")["failures"]) == 1
    (tmp_path / "bot.py").write_text("def decide(decision): return -1")
    assert len(run(config, tmp_path / "run")["standings"]) == 3

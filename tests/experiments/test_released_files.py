"""What commit ead4580 wrote opens, and goes on."""

import shutil
from pathlib import Path

import pytest

import omaha_agents
from omaha_env import Hand, Rules
from omaha_env.histories import read_hands
from omaha_experiments import run, tournament
from omaha_experiments.config.train import TrainSection
from omaha_experiments.run_folder import started_with
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.training.checkpoints import latest_checkpoint

STORED = Path(__file__).parent / "stored" / "ead4580"


def steps(checkpoint):
    learner = checkpoint["workers"][0]["learner"]
    return (learner["algorithm"]["moments"][1] if "algorithm" in learner else learner["moments"])[0]["step"]


def test_an_agent():
    view = Hand(Rules(seats=3), button=0, holes=["AsAh2s3h", None, None], seed=0).view()
    probs = omaha_agents.load(STORED / "agent").probabilities(view)[1][0]
    assert probs == pytest.approx([0.216212, 0.220592, 0.140234, 0.118557, 0, 0.304405], abs=1e-5)


@pytest.mark.parametrize("algorithm", ["regularised-pg", "maskable-ppo"])
def test_a_half_done_run(algorithm, tmp_path):
    folder = shutil.copytree(STORED / algorithm, tmp_path / "run")
    before, then = read_metrics(folder), latest_checkpoint(folder / "checkpoints")
    assert run(folder)["train"]["decisions"] >= 256 > before[-1]["decisions"]
    assert read_metrics(folder)[: len(before)] == before
    assert omaha_agents.load(folder).rules.seats == 3
    assert steps(latest_checkpoint(folder / "checkpoints")) > steps(then) > 0  # the optimiser went on from there


def test_a_stopped_run_keeps_its_settings_under_the_same_command_though_defaults_have_changed(tmp_path):
    folder = shutil.copytree(STORED / "regularised-pg", tmp_path / "run")
    train = {
        "algorithm": "regularised-pg",
        "decisions": 256,
        "tables": 4,
        "rollout": 8,
        "batch_size": 16,
        "network": [2],
    }
    config = {"rules": {"seats": 3, "session": {"kind": "cash", "hands": 5}}, "train": train | {"evaluation": False}}
    assert TrainSection(**train).critic is not None
    with pytest.raises(ValueError, match=r"differs in train.critic"):
        run(config, folder, {"train.critic": [4]})
    run(config, folder)
    assert read_metrics(folder)[:1] == read_metrics(STORED / "regularised-pg")[:1]
    assert started_with(folder).train.critic is None


def test_a_hand_log(tmp_path):
    log = shutil.copy(STORED / "hands.phhs", tmp_path)
    tournament(["rules", "random"], Rules(seats=3), 4, log=log)
    assert [record.status for record in read_hands(log)] == ["ok"] * 8

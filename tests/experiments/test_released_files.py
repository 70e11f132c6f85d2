"""What commit ead4580 wrote opens, and goes on."""

import shutil
from pathlib import Path

import pytest

import omaha_agents
from omaha_env import Hand, Rules
from omaha_env.histories import read_hands
from omaha_experiments import run, tournament
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.training.checkpoints import latest_checkpoint

STORED = Path(__file__).parent / "stored" / "ead4580"


def test_an_agent():
    view = Hand(Rules(seats=3), button=0, holes=["AsAh2s3h", None, None], seed=0).view()
    probs = omaha_agents.load(STORED / "agent").probabilities(view)[1][0]
    assert probs == pytest.approx([0.216212, 0.220592, 0.140234, 0.118557, 0, 0.304405], abs=1e-5)


@pytest.mark.parametrize("algorithm", ["regularised-pg", "maskable-ppo"])
def test_a_half_done_run(algorithm, tmp_path):
    folder = shutil.copytree(STORED / algorithm, tmp_path / "run")
    before, (then, _) = read_metrics(folder), latest_checkpoint(folder / "checkpoints")
    assert run(folder)["train"]["decisions"] >= 256 > before[-1]["decisions"]
    assert read_metrics(folder)[: len(before)] == before
    assert omaha_agents.load(folder).rules.seats == 3
    now = latest_checkpoint(folder / "checkpoints")[0]
    steps = next(name for name in then if name.endswith(".step"))
    assert now[steps] > then[steps] > 0  # the optimiser went on from where it was


def test_a_hand_log(tmp_path):
    log = shutil.copy(STORED / "hands.phhs", tmp_path)
    tournament(["rules", "random"], Rules(seats=3), 4, log=log)
    assert [record.status for record in read_hands(log)] == ["ok"] * 8

"""Processes that learn one policy. All of them listen on 127.0.0.1 alone."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
import torch

from omaha_experiments import run
from omaha_experiments.config.yaml_data import write_yaml
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.training.checkpoints import latest_checkpoint
from tests.experiments.support import OMAHA, TINY, outcome

TRAIN = TINY["train"] | {"algorithm": "regularised-pg", "workers": 2, "decisions": 50_000, "snapshot_every": 20_000}
CONFIG = {
    "rules": {"seats": 3, "session": "cash"},
    "train": TRAIN | {"evaluation": False, "opponents": ["latest", "past"]},
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    (folder / "two.yaml").write_text(write_yaml(CONFIG))
    run(folder / "two.yaml", folder / "run")
    return folder / "run"


def test_two_workers_play_their_own_hands_and_keep_the_same_weights(whole):
    checkpoint = latest_checkpoint(whole / "checkpoints")
    first, second = (worker["learner"] for worker in checkpoint["workers"])
    assert all(map(torch.equal, first["algorithm"]["policy"].values(), second["algorithm"]["policy"].values()))
    assert first["decisions"] + second["decisions"] == checkpoint["decisions"] >= 50_000
    assert (first["collectors"][0]["tables"]["states"] != second["collectors"][0]["tables"]["states"]).any()


def wait_for(condition, process):
    deadline = time.monotonic() + 200
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)


def test_after_the_death_of_either_worker_or_a_signal_it_resumes_to_the_same_weights(whole, tmp_path):
    command = [*OMAHA, "run", whole.with_name("two.yaml"), "--out", tmp_path]
    for rows, victim, number, status in (
        (5, 1, signal.SIGKILL, 2),
        (15, 0, signal.SIGKILL, -9),
        (25, 0, signal.SIGINT, 130),
    ):
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            wait_for(lambda rows=rows: len(read_metrics(tmp_path)) > rows, process)
            workers = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
            listening = {link.laddr.ip for one in workers for link in one.net_connections() if link.status == "LISTEN"}
            workers[victim].send_signal(number)
            said = process.communicate(timeout=60)[1]  # which returns only when both have closed their output
        assert (len(workers), listening, process.returncode) == (2, {"127.0.0.1"}, status), said
        assert ("worker died" in said) == (victim == 1) and "Traceback" not in said
    run(whole.with_name("two.yaml"), tmp_path)
    assert outcome(tmp_path) == outcome(whole)


def test_a_worker_that_cannot_begin_is_named(tmp_path):
    source = "from omaha_experiments.training.policy_gradient.learner import PolicyGradientLearner as Base\n"
    source += "class Mine(Base):\n    def __init__(self, job):\n        assert not job.workers.rank, 'no GPU here'\n"
    (tmp_path / "mine.py").write_text(source + "        super().__init__(job)")
    with pytest.raises(ValueError, match="Worker 1 cannot train: no GPU here"):
        run(CONFIG, tmp_path / "run", {"train.algorithm": f"{tmp_path / 'mine.py'}:Mine"})


def test_two_torchrun_nodes_train_the_same_policy(whole, tmp_path):
    """The nodes meet through a file, since torchrun's own store would listen on every address."""
    nodes = ["--nnodes=2", "--nproc-per-node=1", "--local-addr=127.0.0.1", "--rdzv-backend=c10d", "--rdzv-id=1"]
    nodes += [f"--rdzv-endpoint={tmp_path / 'meeting'}", "--rdzv-conf=store_type=file"]
    command = [sys.executable, "-m", "torch.distributed.run", *nodes, *OMAHA[1:], "run", whole.with_name("two.yaml")]
    environment = os.environ | {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    started = [subprocess.Popen([*command, "--out", tmp_path / "run"], env=environment) for _ in range(2)]
    try:
        assert [node.wait(300) for node in started] == [0, 0]
    finally:
        for node in started:
            node.terminate()
    assert outcome(tmp_path / "run") == outcome(whole)

import csv
import json
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from omaha_env import Rules
from omaha_experiments import run, tournament
from omaha_experiments.config.files import read_draft
from omaha_experiments.config.yaml_data import write_yaml
from omaha_experiments.studies.remote import run_remotely, unpack
from omaha_experiments.studies.summary import verdicts
from tests.experiments.support import TINY, outcome

OWN = """
import os, signal, time
from pathlib import Path
import omaha_agents

def train(job):
    if job.options["name"] == "crash":
        raise RuntimeError("my algorithm broke")
    marker = Path(job.options["notes"], f"{job.options['name']}-{job.seed}")
    first_try = not marker.exists()
    marker.write_text(str(os.getppid()))
    while first_try and Path(job.options["notes"], "hold").exists():
        time.sleep(0.05)
    agent = omaha_agents.load(job.options["name"])
    job.report(job.decisions, agent, loss=0.5)
    return agent
"""


def own_study(folder, *names):
    """Arms that train in no time, by a function of the user's."""
    (folder / "own.py").write_text(OWN)
    train = {"algorithm": f"{folder / 'own.py'}:train", "options": {"notes": str(folder)}}
    study = {"grid": {"train.options.name": list(names)}, "seeds": 2}
    return TINY | {"train": TINY["train"] | train, "study": study}


def test_one_failed_arm_does_not_stop_the_others_and_only_it_is_tried_again(omaha, tmp_path):
    (tmp_path / "study.yaml").write_text(write_yaml(own_study(tmp_path, "rules", "crash")))
    done = omaha("run", tmp_path / "study.yaml", "--out", tmp_path / "out")
    assert done.status == 1
    assert "my algorithm broke" in done.out

    results = json.loads((tmp_path / "out" / "results.json").read_text())
    assert [(failure["arm"], failure["seed"]) for failure in results["failures"]] == [
        ("name=crash", 0),
        ("name=crash", 1),
    ]
    alone = [tournament({"trained": "rules"}, Rules("limit"), 200, seed, field=["call", "random"]) for seed in (0, 1)]
    values = [each["standings"][0]["bb_per_100"] for each in alone]
    figure = results["arms"][0]["figures"]["result"]
    assert list(figure["by_seed"].values()) == values
    assert figure["ci95"] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), abs=1e-3)
    assert [point["decisions"] for point in results["arms"][0]["curve"]] == [2048]
    with (tmp_path / "out" / "summary.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["figure"] == "result"]
    assert [(row["arm"], row["seeds"], row["failed"]) for row in rows] == [
        ("name=rules", "2", "0"),
        ("name=crash", "0", "2"),
    ]
    assert float(rows[0]["mean"]) == pytest.approx(np.mean(values), abs=1e-3)
    assert (tmp_path / "out" / "figure.pdf").read_bytes().startswith(b"%PDF")

    started = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "omaha_experiments.studies.launching.run_in_child",
            lambda _, folder, __: started.append(folder) or ("no", ""),
        )
        run(tmp_path / "study.yaml", tmp_path / "out")
    assert [folder.parent.name for folder in started] == ["2-name-crash"] * 2


def test_verdicts_compare_seed_by_seed():
    def arm(name, *values):
        figure = {"mean": np.mean(values), "by_seed": dict(enumerate(values))}
        return {"arm": name, "seeds": len(values), "figures": {"result": figure}}

    assert verdicts([arm("a", 11, 21, 31.3), arm("b", 10, 20, 30), arm("c", 30, 20, 0), arm("d", 20.5)], "bb/100") == [
        "d has only one seed, so it has no interval.",
        "a is ahead of b by 1.1 ± 0.4 bb/100.",
        "b and c cannot be told apart: 3.3 ± 62.5 bb/100.",
    ]


def test_a_worker_cannot_write_outside_the_runs_folder(tmp_path):
    with pytest.raises(ValueError, match="outside the run's folder"):
        unpack({"../escaped": b""}, tmp_path / "run")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers, each in a folder of its own. Every address is on 127.0.0.1."""
    from distributed import Client

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"],
    )
    commands = [["scheduler", "--port", str(port)], *[["worker", address, "--nthreads", "1", "--no-nanny"]] * 2]
    processes = []
    try:
        for number, command in enumerate(commands):
            (home := tmp_path / f"machine-{number}").mkdir()
            processes.append(
                subprocess.Popen([sys.executable, "-m", "dask", *command, *local], cwd=home, stderr=subprocess.DEVNULL)
            )
        with Client(address, timeout=100, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=100)
        yield address, {process.pid: process for process in processes[1:]}
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_results_even_when_a_worker_is_killed(cluster, tmp_path):
    address, workers = cluster
    entrants = ["rules", "random", "call"]
    assert tournament(entrants, Rules(), 400, scheduler=address) == tournament(entrants, Rules(), 400)

    config = own_study(tmp_path)
    arms = {"own": {"train.options.name": "rules"}, "ppo": {"train.algorithm": "maskable-ppo", "train.options": {}}}
    config["study"] = {"arms": arms, "seeds": 1}
    marker, hold = tmp_path / "rules-0", tmp_path / "hold"

    def kill_the_worker_with_the_run():
        while hold.exists() and not (marker.exists() and marker.read_text()):
            time.sleep(0.05)
        workers[int(marker.read_text())].kill()

    hold.touch()
    threading.Thread(target=kill_the_worker_with_the_run, daemon=True).start()
    there = run(config, tmp_path / "there", scheduler=address)
    hold.unlink()
    assert sum(worker.poll() is not None for worker in workers.values()) == 1
    here = run(config, tmp_path / "here")
    assert here["failures"] == []
    assert there | {"folder": ""} == here | {"folder": ""}
    ppo = Path("arms", "2-ppo", "seed-0")
    assert outcome(tmp_path / "there" / ppo) == outcome(tmp_path / "here" / ppo)


def test_a_run_that_is_paused_and_sent_home_ends_as_one_that_is_not(tmp_path):
    config = read_draft(TINY, ["train.decisions=16384", "train.evaluation=off", "train.snapshot_every=8192"]).validate()
    first = run_remotely((config.to_data(), "run", {}, 0))
    assert (first.paused, first.error, "results.json" in first.files) == (True, None, False)
    unpack(first.files, tmp_path / "home")
    run(config.to_data(), tmp_path / "home")
    run(config.to_data(), tmp_path / "calm")
    assert outcome(tmp_path / "home") == outcome(tmp_path / "calm")

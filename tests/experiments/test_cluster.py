"""A real Dask scheduler and its workers, each in a folder of its own. Every address is on 127.0.0.1."""

import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from omaha_env import CALL, Rules
from omaha_experiments import run, tournament
from tests.experiments.support import outcome, own_study

LOCAL = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
WIDTH = 3  # a scheduler that was asked once, while it was empty, got two tasks at a time


@pytest.fixture
def cluster(tmp_path):
    """Its address, and a function that starts a worker."""
    from distributed import Client

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, processes = f"tcp://127.0.0.1:{port}", []

    def start(*command):
        (home := tmp_path / f"machine-{len(processes)}").mkdir()
        command = [sys.executable, "-m", "dask", *command, *LOCAL]
        processes.append(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
        return processes[-1]

    try:
        start("scheduler", "--port", str(port))
        Client(address, timeout=100, set_as_default=False).close()
        yield address, lambda: start("worker", address, "--nthreads", "1", "--no-nanny")
    finally:
        for process in processes:
            process.kill()
            process.wait()


def wait_until(condition, job):
    deadline = time.monotonic() + 100
    while not condition():
        assert not job.done() and time.monotonic() < deadline, job.done() and job.result()
        time.sleep(0.05)


def waiting_agent(folder):
    """Defined in here, so that it travels by value."""

    class Waits:
        def act(self, view, rng):
            (folder / f"asked.{os.getpid()}").touch()
            while os.getpid() != home and (folder / "hold").exists():
                time.sleep(0.05)
            return np.full(len(view), CALL)

    home = os.getpid()
    return Waits()


@pytest.mark.parametrize("kind", ["study", "tournament"])
def test_workers_that_join_late_are_all_used(kind, cluster, tmp_path, caplog):
    (address, add_worker), hold = cluster, tmp_path / "hold"
    config = own_study(tmp_path, "call")
    config["study"]["seeds"] = WIDTH

    def busy():
        if kind == "study":
            return {path.read_text() for path in tmp_path.glob("call-*")}
        return {path.suffix[1:] for path in tmp_path.glob("asked.*")}

    hold.touch()
    with ThreadPoolExecutor() as threads:
        if kind == "study":
            job = threads.submit(run, config, tmp_path / "out", scheduler=address)
        else:
            job = threads.submit(tournament, [waiting_agent(tmp_path), "call"], Rules(), 100_000, scheduler=address)
        try:
            wait_until(lambda: "Waiting for one to join" in caplog.text, job)
            workers = {str(add_worker().pid) for _ in range(WIDTH)}
            wait_until(lambda: busy() >= workers, job)
        finally:
            hold.unlink()
        assert not job.result().get("failures")


def test_a_cluster_gives_the_same_results_even_when_a_worker_is_killed(cluster, tmp_path):
    address, add_worker = cluster
    workers = {worker.pid: worker for worker in (add_worker(), add_worker())}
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

"""Brings workers together: those that a run starts on this machine, or those that `torchrun` has started anywhere."""

import contextlib
import ipaddress
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any
from unittest import mock

from torch import distributed

from omaha_env import Hand, Luck, Rules, Tables, encode
from omaha_experiments.training.workers import WorkerLost, Workers
from omaha_experiments.workers import child_environment

_PATIENCE = timedelta(hours=6)  # the others wait while the first evaluates; a death is noticed at once all the same
_POLL = 0.05  # seconds


@contextlib.contextmanager
def joined(store: Any, rank: int, count: int, local: bool = True) -> Iterator[Workers]:
    """`local` workers listen on 127.0.0.1 alone. Gloo takes that from its environment, and nowhere else."""
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)} if local else {}
    with mock.patch.dict(os.environ, loopback):
        distributed.init_process_group("gloo", store=store, rank=rank, world_size=count, timeout=_PATIENCE)
    try:
        yield Workers(rank, count)
    finally:
        distributed.destroy_process_group()


@contextlib.contextmanager
def from_torchrun() -> Iterator[Workers]:
    rank, count, port = (int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "MASTER_PORT"))
    address = os.environ["MASTER_ADDR"]
    local = ipaddress.ip_address(socket.gethostbyname(address)).is_loopback
    hosts = rank == 0 and os.environ.get("TORCHELASTIC_USE_AGENT_STORE") != "True"
    listener = socket.create_server((address, port)).detach() if hosts else None  # torch would bind every address
    store = distributed.TCPStore(address, port, count, hosts, master_listen_fd=listener)
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
    with joined(distributed.PrefixStore(f"omaha/{attempt}", store), rank, count, local) as workers:
        yield workers


def compile_share(rank: int) -> None:
    """On a first run, two workers each compile half of the engine, and all then load the rest from its cache."""
    if rank == 0:
        tables = Tables(Rules(), 1, 0, None, deal_on=False)
        luck = Luck(tables, 0)
        tables.reset()
        luck.privileged_features()
    elif rank == 1:
        encode(Hand(Rules(), seed=0).view(), "compact")


class LocalWorkers(contextlib.ExitStack):
    """Starts the other workers at once, so that they load torch while this one gets ready."""

    def __init__(self, count: int, threads: int) -> None:
        super().__init__()
        self._count, self._children = count, []
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        for rank in range(1, count):
            command = [
                sys.executable,
                "-P",
                "-m",
                "omaha_experiments.training.worker",
                str(self._folder),
                str(rank),
                str(count),
            ]
            # In a session of its own, Ctrl-C reaches only this process, which stops the others once all have saved.
            child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=2, env=child_environment(threads), start_new_session=True
            )
            self._children.append(self.enter_context(child))  # leaving closes its input, at which it ends

    def join(self) -> Workers:
        if self._count == 1:
            return Workers()
        while not all((self._folder / f"ready-{rank}").exists() for rank in range(1, self._count)):
            if any(child.poll() is not None for child in self._children):
                raise WorkerLost("A training worker died as it started. The same command tries again.")
            time.sleep(_POLL)
        return self.enter_context(
            joined(distributed.FileStore(str(self._folder / "store"), self._count), 0, self._count)
        )

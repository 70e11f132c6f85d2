"""What runs in a bot's own process: it loads the bot, and answers for it."""

import contextlib
import gc
import multiprocessing
import os
import pickle
import random
import signal
import socket
import sys
import threading
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba.core import event

from omaha_agents import load, without_search
from omaha_env import Rules, View
from omaha_env.plumbing import code_file, pin_source
from omaha_experiments.tournaments.fingerprints import bot_fingerprint, files_used
from omaha_experiments.tournaments.player import Answer, Player, in_words

DONE, FAILED, REFUSED, COMPILING, COMPILED = range(5)  # what a message to the referee says
_TWISTER_WORDS = 624


class Bot(NamedTuple):
    """All that another process, on any machine, needs to load a bot."""

    spec: str
    source: bytes | None  # of its file, so that an edit during play changes nothing
    folder: str
    paths: tuple[str, ...]
    time_limit: float
    shares_folder: bool  # with other people's

    @staticmethod
    def of(spec: str, time_limit: float, shares_folder: bool) -> "Bot":
        path = code_file(without_search(spec)[0])
        source = path.read_bytes() if path and path.is_file() and os.access(path, os.R_OK) else None
        return Bot(spec, source, str(Path.cwd()), tuple(sys.path), time_limit, shares_folder)


class Facts(NamedTuple):
    has_memory: bool
    checks_rules: bool
    rules: Rules | None  # that it was trained for
    other_games: tuple[Rules, ...]
    fingerprint: str


def send(channel: socket.socket, message: Any) -> None:
    """A socket can time out when the other end stops reading, which a `Connection` cannot."""
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    channel.sendall(len(data).to_bytes(8, "little"))
    channel.sendall(data)


def _read(channel: socket.socket, size: int) -> memoryview:
    data, filled = np.empty(size, np.uint8).data, 0
    while filled < size:
        if not (count := channel.recv_into(data[filled:])):
            raise EOFError
        filled += count
    return data


def receive(channel: socket.socket) -> Any:
    return pickle.loads(_read(channel, int.from_bytes(_read(channel, 8), "little")))


def _drew_from_shared() -> bool:
    """Both are Mersenne Twisters, which after seeding stand at the end of their state."""
    legacy: Any = np.random.get_state()  # noqa: NPY002
    return (random.getstate()[1][-1], legacy[2]) != (_TWISTER_WORDS, _TWISTER_WORDS)


class _Host(Player):
    """A bot that draws from `random` or `np.random`, and not from its `rng`, is made to follow the seed as well."""

    def __init__(self, bot: Bot) -> None:
        path = code_file(without_search(bot.spec)[0])
        if path is not None and bot.source is not None:
            pin_source(path, bot.source, bot.shares_folder)
        file = path and path.resolve()  # before the bot can change the working folder
        self._seed_shared(0)
        with files_used() as used:
            super().__init__(load(bot.spec))
        if file is None:
            package = sys.modules[bot.spec.partition(":")[0].partition(".")[0]]
            file = Path(next(iter(getattr(package, "__path__", ())), "."), package.__file__ or "__init__.py").resolve()
        rules, others = getattr(self.agent, "rules", None), getattr(self.agent, "other_games", ())
        self.facts = Facts(
            self.has_memory,
            hasattr(self.agent, "check_rules"),
            rules if type(rules) is Rules else None,
            tuple(game for game in others if type(game) is Rules),
            bot_fingerprint(bot.source or b"", file.parent, used),
        )

    @staticmethod
    def _seed_shared(seed: int) -> None:
        random.seed(seed)
        np.random.seed(seed % 2**32)  # noqa: NPY002

    def _call(self, agent: Any, view: View, seed: int | None) -> Answer:
        if seed is not None:
            self._seed_shared(seed)
        answer = super()._call(agent, view, seed)
        return answer._replace(drew=answer.drew or _drew_from_shared())


class _EngineCompiles(event.Listener):
    """The engine's first use on a machine is not the bot's time."""

    def __init__(self, say: Callable[[int, None], None]) -> None:
        self._say, self._outermost = say, None

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"]
        if self._outermost is None and str(function.py_func.__module__).startswith("omaha_env."):
            self._outermost = function
            self._say(COMPILING, None)

    def on_end(self, ended: Any) -> None:
        if ended.data["dispatcher"] is self._outermost:
            self._outermost = None
            self._say(COMPILED, None)


def _end_with(parent: BaseProcess) -> None:
    if sys.platform == "linux":  # the system does it, so even a bot that is stuck in compiled code ends
        import fcntl

        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)

    def wait() -> None:
        parent.join()
        if hasattr(os, "killpg"):
            os.killpg(0, signal.SIGKILL)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _settle_in(bot: Bot, environment: dict[str, str]) -> None:
    if hasattr(os, "setsid"):
        os.setsid()  # so that whatever the bot starts ends with it, and the terminal's Ctrl-C is not for it
    else:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()  # or else collecting would write to, and so copy, the memory that all the bots share
    if (parent := multiprocessing.parent_process()) is not None:
        _end_with(parent)
    multiprocessing.current_process().daemon = False  # so that the bot may start processes, in the usual way
    multiprocessing.set_start_method(None, force=True)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    os.environ.clear()
    os.environ.update(environment)
    sys.path += [path for path in bot.paths if path not in sys.path]
    with contextlib.suppress(OSError):  # it may be on another machine
        os.chdir(bot.folder)


def serve(channel: socket.socket, bot: Bot, environment: dict[str, str]) -> None:
    _settle_in(bot, environment)
    channel.setblocking(True)
    channel.set_inheritable(False)

    def say(kind: int, value: Any) -> None:
        send(channel, (kind, value))

    event.register("numba:compile", _EngineCompiles(say))
    with contextlib.suppress(EOFError, ConnectionError):  # the referee has gone
        try:
            host = _Host(bot)
        except ValueError as error:
            return say(REFUSED, str(error))
        except BaseException as error:
            return say(FAILED, in_words(error))
        say(DONE, host.facts)
        while True:
            method, arguments = receive(channel)
            try:
                reply = DONE, getattr(host, method)(*arguments)
            except BaseException as error:
                reply = FAILED, str(error) if method.startswith("check") else in_words(error)
            say(*reply)

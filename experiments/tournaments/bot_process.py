"""A bot in a process of its own, as a referee meets it."""

import contextlib
import math
import multiprocessing
import os
import pickle
import signal
import socket
import threading
import time
from collections.abc import Iterator
from multiprocessing import connection
from typing import Any

from omaha_env import HandResult, Rules, View
from omaha_experiments.tournaments import bot_host
from omaha_experiments.tournaments.bot_host import COMPILED, COMPILING, FAILED, REFUSED, Bot, Facts
from omaha_experiments.tournaments.player import AgentError, Answer, Calls, Seat
from omaha_experiments.workers import THREAD_VARIABLES, without_script

LEAST_TO_LOAD = 20.0  # seconds, whatever the time limit: torch alone can take ten
_TO_COMPILE = 600.0
_STARTING = threading.Lock()  # a Dask worker plays in threads


class BotLostError(AgentError):
    """Its process has ended, by itself or because it took too long."""


class OutOfTimeError(BotLostError):
    """It was stopped at the time limit."""


@contextlib.contextmanager
def _launcher() -> Iterator[Any]:
    """Bots are forked from a clean process that has imported the game, but never torch, so they share its memory."""
    can_fork = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if can_fork else "spawn")
    if can_fork:
        context.set_forkserver_preload([bot_host.__name__])
    with _STARTING, without_script():
        this, environment = multiprocessing.current_process(), dict(os.environ)
        was_daemon, this.daemon = this.daemon, False  # a Dask worker is one, and they may start no processes
        os.environ.update(dict.fromkeys((*THREAD_VARIABLES, "PYTHONSAFEPATH"), "1"))
        try:
            yield context
        finally:
            this.daemon = was_daemon
            for name in (*THREAD_VARIABLES, "PYTHONSAFEPATH"):
                del os.environ[name]
            os.environ.update(environment)


class BotProcess:
    """It has the methods of a `Player`. The process starts when it is needed, and again after a `stop`."""

    def __init__(self, bot: Bot, has_memory: bool = False) -> None:
        self.bot, self.has_memory, self._checks_rules = bot, has_memory, True
        self._process: Any = None
        self._most_rows, self._has_answered = math.inf, False
        self._hang: AgentError | None = None

    def start(self) -> Facts:
        """A `ValueError` says why it cannot be loaded, and an `AgentError` how loading it ended."""
        self._channel, theirs = socket.socketpair()
        environment = os.environ | dict.fromkeys(THREAD_VARIABLES, "1")
        with theirs, _launcher() as context:
            process = context.Process(target=bot_host.serve, args=(theirs, self.bot, environment), daemon=True)
            process.start()
            self._process = process
        try:
            facts: Facts = self._exchange(None, max(self.bot.time_limit, LEAST_TO_LOAD), "loading")
        except BaseException:
            self.stop()
            raise
        self.has_memory, self._checks_rules = facts.has_memory, facts.checks_rules
        return facts

    def stop(self) -> None:
        if self._process is not None:
            process, self._process = self._process, None
            process.kill()
            with contextlib.suppress(ProcessLookupError, PermissionError):
                if hasattr(os, "killpg"):
                    os.killpg(process.pid, signal.SIGKILL)
            process.join()
            process.close()
            self._channel.close()

    def _exchange(self, request: Any, limit: float, doing: str) -> Any:
        self._channel.settimeout(limit)
        try:
            if request is not None:
                bot_host.send(self._channel, request)
            kind = COMPILED
            while kind in (COMPILING, COMPILED):
                kind, value = self._receive(_TO_COMPILE if kind == COMPILING else limit)
        except TimeoutError:
            self.stop()
            raise OutOfTimeError(f"It took longer than the time limit of {limit:g} seconds over {doing}.") from None
        except (EOFError, OSError, pickle.UnpicklingError):
            raise BotLostError(f"Its process {self._how_it_ended()} during {doing}.") from None
        if kind in (FAILED, REFUSED):
            raise AgentError(value) if kind == FAILED else ValueError(value)
        return value

    def _receive(self, limit: float) -> tuple[int, Any]:
        ready = connection.wait([self._channel, self._process.sentinel], limit)
        if self._channel not in ready:
            raise EOFError if ready else TimeoutError
        return bot_host.receive(self._channel)

    def _how_it_ended(self) -> str:
        self._process.join(2)
        status = self._process.exitcode
        self.stop()
        if status is None:
            return "stopped answering"
        return f"exited with the status {status}" if status >= 0 else f"died ({signal.strsignal(-status)})"

    def _call(self, doing: str, method: str, *arguments: Any) -> Any:
        if self._hang is not None:  # in a worker that was given more of its matches before the referee heard
            raise self._hang
        if self._process is None:
            self.start()
        limit = max(self.bot.time_limit, LEAST_TO_LOAD * method.startswith("check"))
        return self._exchange((method, arguments), limit, doing)

    def check_rules(self, rules: Rules) -> None:
        if self._checks_rules:
            self._call("check_rules", "check_rules", rules)

    def check_copyable(self) -> None:
        if self.has_memory:
            self._call("being copied", "check_copyable")

    def answer(self, view: View, calls: Calls, seat: Seat | None = None) -> Answer:
        """Only a bot that has proved slow has its calls cut up, so that no other's moves depend on the clock."""
        if not self._has_answered and len(view) > 1:
            self._in_parts(view[:1], calls, seat, 1)  # so that one that always hangs is waited for only once
        self._has_answered = True
        try:
            return self._in_parts(view, calls, seat, None)
        except OutOfTimeError as error:
            if error.row is not None:
                raise
        answer = self._in_parts(view, calls, seat, 1)
        self._most_rows = min(self._rows_in_time(len(view), answer.seconds), max(len(view) // 2, 1))
        return answer

    def _rows_in_time(self, rows: int, seconds: float) -> int:
        return max(int(rows * self.bot.time_limit / 4 / max(seconds, 1e-6)), 1)

    def _in_parts(self, view: View, calls: Calls, seat: Seat | None, most: int | None) -> Answer:
        parts, start = [], 0
        while start < len(view):
            rows, began = int(min(most or self._most_rows, len(view) - start)), time.monotonic()
            part = view if rows == len(view) else view[start : start + rows]
            own = {row - start: seed for row, seed in calls.items() if start <= row < start + rows}
            try:
                parts.append(self._call("one decision", "answer", part, own, seat))
            except OutOfTimeError as error:
                if rows == 1:
                    self._hang = OutOfTimeError(error.text, 0)
                    error.row = start
                raise
            if most is None and time.monotonic() - began > self.bot.time_limit / 2:
                self._most_rows = self._rows_in_time(rows, parts[-1].seconds)
            elif most is None and rows == self._most_rows:
                self._most_rows = min(2 * rows, max(self._rows_in_time(rows, parts[-1].seconds), rows))
            start += rows
        return Answer.joined(parts)

    def tell(self, seat: Seat, result: HandResult) -> None:
        self._call("hand_over", "tell", seat, result)

    def forget(self) -> None:
        if self._process is not None:
            self._call("being dropped", "forget")

"""Lets Ctrl-C and SIGTERM wait until the work is saved."""

import signal
import threading
from typing import Any, Self


class Stopped(KeyboardInterrupt):
    """The run was stopped by a signal, after it saved. A tournament has its `results` so far."""

    def __init__(self, number: int, results: dict[str, Any] | None = None, saved: bool = True) -> None:
        super().__init__("Stopped. The same command goes on from here." if saved else "Stopped.")
        self.number, self.status, self.results = number, 128 + number, results


class StopRequest:
    """Inside it a signal only sets `asked`, and `Stopped` is raised on leaving. A second Ctrl-C does not wait.

    One inside another leaves the signal to the outer one.
    """

    def __init__(self) -> None:
        self._signal: int | None = None
        self._handlers: dict[int, Any] = {}

    @property
    def asked(self) -> bool:
        return self._signal is not None

    def _note(self, number: int, frame: object) -> None:
        if self._signal == number == signal.SIGINT:
            raise KeyboardInterrupt
        self._signal = number

    def __enter__(self) -> Self:
        is_nested = isinstance(getattr(signal.getsignal(signal.SIGINT), "__self__", None), StopRequest)
        if threading.current_thread() is threading.main_thread() and not is_nested:
            self._handlers = {number: signal.signal(number, self._note) for number in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, kind: type | None, *raised: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)
        if kind is None and self._signal is not None:
            raise Stopped(self._signal)

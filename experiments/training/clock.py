"""The time that training takes, without what the engine's compiling does."""

import contextlib
import time
from collections.abc import Iterator

from numba.core import event


class Clock(event.Listener):
    """It runs only inside `running`, and there not while Numba compiles or loads its cache."""

    def __init__(self, seconds: float = 0.0) -> None:
        self._seconds, self._since, self._pauses = seconds, 0.0, 1

    @property
    def seconds(self) -> float:
        return self._seconds + (0 if self._pauses else time.monotonic() - self._since)

    def add(self, seconds: float) -> None:
        self._seconds += seconds

    def _pause(self, change: int) -> None:
        self._seconds, self._since = self.seconds, time.monotonic()
        self._pauses += change

    def on_start(self, compiling: object) -> None:
        self._pause(1)

    def on_end(self, compiling: object) -> None:
        self._pause(-1)

    @contextlib.contextmanager
    def paused(self, change: int = 1) -> Iterator[None]:
        self._pause(change)
        try:
            yield
        finally:
            self._pause(-change)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with event.install_listener("numba:compiler_lock", self), self.paused(-1):
            yield

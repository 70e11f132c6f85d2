"""Loads pygame without its greeting, and leaves the environment as it was."""

import contextlib
import os
from collections.abc import Iterator


@contextlib.contextmanager
def switched_on(variable: str) -> Iterator[None]:
    """Set one of SDL's or pygame's environment variables for a while, unless the user has set it."""
    ours = variable not in os.environ
    os.environ.setdefault(variable, "1")
    try:
        yield
    finally:
        if ours:
            os.environ.pop(variable, None)


with switched_on("PYGAME_HIDE_SUPPORT_PROMPT"):
    import pygame

__all__ = ["pygame", "switched_on"]

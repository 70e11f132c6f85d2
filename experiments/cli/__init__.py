"""The `omaha` command."""

import logging
import os
import sys
import warnings
from typing import Any

from omaha_agents import OutsideTraining
from omaha_experiments.cli import (  # noqa: F401 (each adds itself)
    advise,
    configs,
    equity,
    exploit,
    play,
    profile,
    replay,
    report,
    review,
    run,
    solve,
    tournament,
)
from omaha_experiments.cli.app import app, complain


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


def main() -> None:
    """A user's mistake gives one message and exit status 2. OMAHA_TRACEBACK=1 shows where it was noticed."""
    log, handler = logging.getLogger("omaha_experiments"), _Notes()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    usual = warnings.showwarning

    def show_warning(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
        if category is OutsideTraining:  # it is about the game, not about a line of code
            complain(str(message))
        else:
            usual(message, category, *place, **more)

    warnings.showwarning = show_warning
    try:
        app(prog_name="omaha")
    except (ValueError, OSError) as error:
        if os.environ.get("OMAHA_TRACEBACK"):
            raise
        named = isinstance(error, OSError) and error.filename
        complain(f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and named else str(error))
        sys.exit(2)
    finally:
        log.removeHandler(handler)
        warnings.showwarning = usual

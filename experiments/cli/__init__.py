"""The `omaha` command."""

import os
import sys

from omaha_experiments.cli import equity, play, replay, run, tournament  # noqa: F401 (each adds its command)
from omaha_experiments.cli.app import app, complain


def main() -> None:
    """A user's mistake gives one message and exit status 2. OMAHA_TRACEBACK=1 shows where it was noticed."""
    try:
        app(prog_name="omaha")
    except (ValueError, OSError) as error:
        if os.environ.get("OMAHA_TRACEBACK"):
            raise
        named = isinstance(error, OSError) and error.filename
        complain(f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and named else str(error))
        sys.exit(2)

"""Gives one run a process of its own. This module is both that process and the way to start it."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from omaha_experiments.config.files import read_draft
from omaha_experiments.config.schema import Config
from omaha_experiments.config.yaml_data import write_yaml
from omaha_experiments.stages import run_stages
from omaha_experiments.workers import child_environment

_POLL = 0.2  # seconds


def run_in_child(config: Config, folder: Path, keep_going: Callable[[], bool]) -> tuple[str | None, str]:
    """Returns why the run failed, if it did, and all that it printed. It saves and stops when `keep_going` says no."""
    environment = child_environment(config.train.threads if config.train else 1)
    with tempfile.TemporaryDirectory() as scratch:
        settings, log, verdict = (Path(scratch, name) for name in ("config.yaml", "log.txt", "error.txt"))
        settings.write_text(write_yaml(config.to_data()), "utf-8")
        command = [sys.executable, "-P", "-m", __name__, str(settings), str(folder), str(verdict)]
        with (
            log.open("wb") as output,
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, stderr=output, env=environment, start_new_session=True
            ) as child,
        ):
            while child.poll() is None and keep_going():
                time.sleep(_POLL)
        # Leaving closed the child's input, which it takes as a request to stop, and waited for it.
        error = (
            verdict.read_text("utf-8") if verdict.exists() else f"Its process ended with the status {child.returncode}."
        )
        return error if child.returncode else None, log.read_text("utf-8", "replace")


def _stop_with_parent() -> None:
    os.read(0, 1)  # returns when the parent closes the pipe, or dies
    signal.raise_signal(signal.SIGTERM)


def main(settings: str, folder: str, verdict: str) -> int:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    try:
        run_stages(read_draft(Path(settings)).validate(), Path(folder), workers=1, scheduler=None, progress=False)
    except (Exception, KeyboardInterrupt) as error:
        traceback.print_exc()
        told = isinstance(error, ValueError | OSError | KeyboardInterrupt)
        Path(verdict).write_text(str(error) if told else f"{type(error).__name__}: {error}", "utf-8")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

# The tests run on two workers, so each gets one core.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val):
    """Short names for games, and the same on every worker."""
    if isinstance(val, dict):
        return "-".join(
            pytest_make_parametrize_id(part) or str(part)[:12]
            for part in val.values()
            if not callable(part) and not isinstance(part, list)
        )
    if type(val).__name__ == "Rules":
        return f"{val.betting}-{val.split}-{val.seats}" + (f"-{type(val.session).__name__}" if val.session else "")
    return None


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def omaha(monkeypatch):
    """Runs the command line in this process."""
    from omaha_experiments.cli import main

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["omaha", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        monkeypatch.setenv("COLUMNS", "120")
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stopped:
            main()
        return Outcome(stopped.value.code or 0, out.getvalue(), err.getvalue())

    return run

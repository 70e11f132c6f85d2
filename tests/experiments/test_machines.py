"""Other people's machines, mocked where this one is not of their kind."""

import builtins
import errno
import io
import os
import sys
from pathlib import Path

import pytest

from omaha_env.plumbing import cores, pool_size
from omaha_experiments import run
from omaha_experiments.attacks.processes import Processes
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.training.metrics import Metrics
from tests.experiments.support import TINY

linux = pytest.mark.skipif(sys.platform != "linux", reason="It mocks a part of Linux.")


@linux
@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_run_needs_no_locks(number, tmp_path, monkeypatch, caplog):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", refuse)
    monkeypatch.setattr("omaha_experiments.report.write_report", lambda path, *_, **__: path.touch())
    assert len(run({"tournament": TINY["tournament"]}, tmp_path)["standings"]) == 2
    assert "has no locks" in caplog.text


@linux
def test_a_containers_quota_limits_the_cores(monkeypatch):
    quota, exists, opened = "/sys/fs/cgroup/cpu.max", os.path.exists, builtins.open
    monkeypatch.setattr(os, "cpu_count", lambda: 96)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(96)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr(
        builtins, "open", lambda path, *a, **k: io.StringIO("300000 100000") if path == quota else opened(path, *a, **k)
    )
    assert cores() == Processes(None).local_workers == 3


@pytest.mark.parametrize(("platform", "most"), [("win32", 61), ("linux", 128)])
def test_windows_gets_at_most_61_workers(platform, most, monkeypatch):
    monkeypatch.setattr("omaha_env.plumbing.machine.cores", lambda: 128)
    monkeypatch.setattr(sys, "platform", platform)
    assert (pool_size(None), Processes(128).local_workers, pool_size(5)) == (most, most, 5)


@pytest.fixture
def in_a_spreadsheet(monkeypatch):
    """The names in this set can be read, but not written, replaced or deleted, as on Windows."""
    names = set()

    def guard(owner, method, is_refused):
        real = getattr(owner, method)

        def guarded(*arguments, **options):
            if is_refused(*arguments, **options):
                raise PermissionError(errno.EACCES, "The file is being used by another process")
            return real(*arguments, **options)

        monkeypatch.setattr(owner, method, guarded)

    guard(Path, "open", lambda path, mode="r", *_, **__: path.name in names and "r" not in mode)
    guard(Path, "unlink", lambda path, **_: path.name in names)
    guard(Path, "replace", lambda _, path: Path(path).name in names)
    return names


def test_no_row_is_lost_while_a_spreadsheet_has_the_metrics_open(in_a_spreadsheet, tmp_path, caplog):
    metrics = Metrics(tmp_path)
    for step, names in enumerate([(), ("metrics.csv",), ("metrics.csv",), ("metrics.csv", "metrics.new.csv"), (), ()]):
        in_a_spreadsheet.clear()
        in_a_spreadsheet.update(names)
        metrics.add(step, {"loss": 1.5} | {"new": 2} if step == 2 else {"loss": 1.5})
        assert len(names) == 2 or read_metrics(tmp_path) == metrics.rows
    assert [path.name for path in tmp_path.glob("*.csv")] == ["metrics.csv"]
    assert caplog.text.count("is open in another program") == 1


def test_a_run_ends_well_with_its_tables_open(in_a_spreadsheet, tmp_path, monkeypatch):
    monkeypatch.setattr("omaha_experiments.report.write_report", lambda path, *_, **__: path.touch())
    in_a_spreadsheet.update({"metrics.csv", "standings.csv"})
    assert run(TINY, tmp_path)["train"]["decisions"] == read_metrics(tmp_path)[-1]["decisions"]

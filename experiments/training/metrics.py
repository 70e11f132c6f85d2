"""A run's measurements, in `metrics.csv` and for TensorBoard."""

import contextlib
import shutil
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from omaha_env.plumbing import brief
from omaha_experiments.spreadsheets import METRICS, csv_text, read_metrics, write_csv

Row = dict[str, float]
STEP, PLAYED = "decisions", "played"


class Metrics:
    """It starts both logs again from `rows`, so a resumed run has no row twice and none missing."""

    def __init__(self, folder: Path, rows: Iterable[Row] = ()) -> None:
        self.rows = list(rows)
        self._table, board = folder / METRICS, folder / "tensorboard"
        self._columns = list(dict.fromkeys([STEP, *(name for row in self.rows for name in row)]))
        self._is_whole = write_csv(self._table, csv_text(self._columns, self.rows))
        shutil.rmtree(board, ignore_errors=True)
        board.mkdir(exist_ok=True)
        self._events = board / f"events.out.tfevents.{int(time.time())}.omaha"
        self._announce([Event(wall_time=time.time(), file_version="brain.Event:2"), *map(_event, self.rows)])

    def add(self, decisions: int, values: Mapping[str, float]) -> None:
        row = {STEP: decisions} | {name: _short(name, value) for name, value in values.items()}
        self.rows.append(row)
        self._columns += (new := [name for name in row if name not in self._columns])
        if new or not (self._is_whole and self._append(row)):
            self._is_whole = write_csv(self._table, csv_text(self._columns, self.rows))
        self._announce([_event(row)])

    def _append(self, row: Row) -> bool:
        with contextlib.suppress(PermissionError), self._table.open("a", encoding="utf-8", newline="") as file:
            file.write(csv_text(self._columns, [row], header=False))
            return True
        return False

    def _announce(self, events: list[Event]) -> None:
        # Written here and now: TensorBoard's own writer has a thread, in which a full disk goes unnoticed.
        with self._events.open("ab") as file:
            for event in events:
                RecordWriter(file).write(event.SerializeToString())


def stored_rows(folder: Path) -> list[Row]:
    """The rows of `metrics.csv` as they were added."""
    return [row | {STEP: int(row[STEP])} for row in read_metrics(folder)]


def _short(name: str, value: float) -> float:
    try:
        return value if isinstance(value, int) else float(f"{float(value):.6g}")
    except (TypeError, ValueError, RuntimeError):
        raise ValueError(f"The metric {brief(name)} must be one number, not {brief(value)}.") from None


def _event(row: Row) -> Event:
    values = [Summary.Value(tag=name, simple_value=value) for name, value in row.items() if name != STEP]
    return Event(wall_time=time.time(), step=int(row[STEP]), summary=Summary(value=values))

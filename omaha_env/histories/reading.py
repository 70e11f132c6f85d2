"""From files and folders to records."""

import os
from collections.abc import Iterator
from pathlib import Path

from omaha_env.histories.dialects import phh, pokerstars
from omaha_env.histories.record import Record
from omaha_env.histories.replaying import replay
from omaha_env.histories.splitting import Excerpt, split_hands
from omaha_env.histories.transcript import Mismatch, Skip

_SUFFIXES = (".phh", ".phhs", ".txt")


def read_hands(path: str | os.PathLike[str], hand: str | int | None = None) -> Iterator[Record]:
    """Each hand of a PHH or PokerStars file, played through the engine, one at a time.

    A faulty hand is a record with a reason, never an exception; a file that is no history raises `ValueError`.
    A folder gives the hands of the .phh, .phhs and .txt files under it, and a skipped record for each unreadable one.
    With `hand`, only those of that id are played.
    """
    path = Path(path).expanduser()
    path.stat()  # a wrong path is reported here, not at the first hand
    wanted = None if hand is None else str(hand).removeprefix("#")
    records = _read_folder(path, wanted) if path.is_dir() else _read_file(path, wanted)
    return (record for record in records if wanted in (None, record.id))


def _read_folder(folder: Path, wanted: str | None) -> Iterator[Record]:
    any_read = False
    for path in _files_under(folder):
        try:
            yield from _read_file(path, wanted)
            any_read = True
        except (ValueError, OSError) as error:
            yield Record(path.name, str(path), 1, "skipped", str(error))
    if not any_read:
        raise ValueError(f"{folder} holds no hand histories in files that end in {', '.join(_SUFFIXES)}.")


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in _SUFFIXES and path.is_file())


def _read_file(path: Path, wanted: str | None) -> Iterator[Record]:
    for excerpt in split_hands(path):
        line = excerpt.first_line
        name = excerpt.name or (path.stem if line == 1 else f"{path.stem}:{line}")
        if wanted is None or wanted == name or (excerpt.is_phh and phh.may_have_id(excerpt.lines, wanted)):
            yield _record(excerpt, Record(name, str(path), line))


def _replay_phh(excerpt: Excerpt, record: Record) -> None:
    """If no reading of the hand agrees, the first that gets to the payout is the one that is reported."""
    fields = phh.load_fields(excerpt.lines, excerpt.first_line)
    record.id = phh.hand_id(fields) or record.id
    readings = phh.transcribe(fields)
    try:
        replay(next(readings), record)
    except (Mismatch, Skip):
        for other in readings:
            again = Record(record.id, record.file, record.line)
            try:
                replay(other, again)
            except ValueError:
                if record.hand or not again.hand:
                    continue
                vars(record).update(vars(again))
                raise
            return vars(record).update(vars(again))
        raise


def _record(excerpt: Excerpt, record: Record) -> Record:
    try:
        if excerpt.too_large:
            raise Skip(excerpt.too_large)
        if excerpt.is_phh:
            _replay_phh(excerpt, record)
        else:
            replay(pokerstars.transcribe(excerpt.lines), record)
    except Mismatch as mismatch:
        record.status, record.reason = "mismatch", str(mismatch)
    except ValueError as error:  # a Skip, or stakes and stacks that the engine refuses
        reason = str(error) if isinstance(error, Skip) else f"outside our rules or damaged: {error}"
        return Record(record.id, record.file, record.line, "skipped", reason)
    return record

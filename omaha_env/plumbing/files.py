"""Writes files so that a crash or a full disk leaves the old contents whole."""

import os
from pathlib import Path

PARTIAL = ".partial"


def write_whole(path: Path, contents: str | bytes) -> None:
    partial = path.with_name(f".{path.name}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(contents.encode() if isinstance(contents, str) else contents)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)

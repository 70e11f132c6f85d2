"""Users' text, read as people save it and shown as nothing but text."""

import functools
import io
import itertools
from pathlib import Path
from typing import BinaryIO

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_START, _LINES = 64, 20


def printable(text: object) -> str:
    """Text with control characters escaped, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def encodable(text: str, encoding: str) -> str:
    """Text with ? for each character that a terminal's encoding lacks."""
    return text.encode(encoding, "replace").decode(encoding)


def encoding_of(file: BinaryIO) -> str:
    """A Unicode encoding, or that of older Windows programs. The sample is small, so later damage does not mislead."""
    import chardet  # most programs read no file

    start = file.read(_START)
    file.seek(0)
    if start[:2].isascii() and all(start[:2]):  # ASCII fits several encodings, so the other lines must tell
        lines = itertools.filterfalse(bytes.isascii, iter(functools.partial(file.readline, 1 << 20), b""))
        sample = b"".join(itertools.islice(lines, _LINES))
    else:
        sample = start if all(start[:2]) else 16 * start[:4]  # chardet cannot judge a few bytes
    file.seek(0)
    found = chardet.detect(sample, max_bytes=len(sample) + 1, compat_names=False, include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


def read_small(path: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"{path} is larger than the limit of {limit:,} bytes.")
    return data.decode(encoding_of(io.BytesIO(data)), "replace")

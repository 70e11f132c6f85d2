"""Users' text, read as people save it and shown as nothing but text."""

from pathlib import Path

import chardet

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def printable(text: object) -> str:
    """Text with control characters escaped, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def encodable(text: str, encoding: str) -> str:
    """Text with ? for each character that a terminal's encoding lacks."""
    return text.encode(encoding, "replace").decode(encoding)


def encoding_of(data: bytes) -> str:
    """A Unicode encoding, or that of older Windows programs. What is no text at all counts as UTF-8."""
    found = chardet.detect(data, max_bytes=len(data) + 1, compat_names=False, include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


def read_small(path: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"{path} is larger than the limit of {limit:,} bytes.")
    return data.decode(encoding_of(data), "replace")

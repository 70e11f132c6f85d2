"""Users' text, read as people save it and shown as nothing but text."""

import codecs
from pathlib import Path

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def printable(text: object) -> str:
    """Text with control characters escaped, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def encodable(text: str, encoding: str) -> str:
    """Text with ? for each character that a terminal's encoding lacks."""
    return text.encode(encoding, "replace").decode(encoding)


def encoding_of(start: bytes) -> str:
    """The encoding that a file's first bytes show; UTF-8 unless they show another."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if len(start) >= 4 and not any(start[1:4:2]) and all(start[0:4:2]):
        return "utf-16-le"
    if len(start) >= 4 and not any(start[0:4:2]) and all(start[1:4:2]):
        return "utf-16-be"
    return "utf-8-sig"


def read_small(path: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"{path} is larger than the limit of {limit:,} bytes.")
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8-sig":
            raise ValueError(f"{path} starts as {encoding} text but is damaged or cut off.") from None
        return data.decode("cp1252", errors="replace")  # what older Windows editors save

"""Digests of the files that an agent is made of, to tell when it has changed."""

import contextlib
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR
_IMPORT = re.compile(r"^\s*(?:from|import)\s+\.?(\w+)", re.MULTILINE)
_DATA = re.compile(r"""["']/?([\w./ -]{1,200}\.(?:safetensors|onnx|h5|hdf5|np[yz]|pth?|pkl|bin|json|parquet|so))["']""")


def digest_of(files: Iterable[Path], start: bytes = b"") -> str:
    digest = hashlib.sha256(start)
    for path in sorted(files):
        if "__pycache__" not in path.parts and path.is_file():
            with contextlib.suppress(PermissionError), path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@contextlib.contextmanager
def files_used() -> Iterator[set[Path]]:
    """The files that are run or read inside it."""
    files, watching = set[Path](), True

    def note(name: str, arguments: tuple[Any, ...]) -> None:
        if not watching:
            return
        if name == "exec" and hasattr(arguments[0], "co_filename"):
            files.add(Path(arguments[0].co_filename).absolute())
        elif name == "open" and isinstance(arguments[0], str | os.PathLike) and not arguments[2] & _WRITING:
            files.add(Path(arguments[0]).absolute())

    sys.addaudithook(note)  # which cannot be taken out again
    try:
        yield files
    finally:
        watching = False


def _named_by(path: Path) -> set[Path]:
    """Modules that it imports only later, and weights that a compiled library opens, are not seen being used."""
    text, folder = path.read_text("utf-8", "replace"), path.parent
    modules = [(folder / f"{name}.py", *(folder / name).rglob("*.py")) for name in set(_IMPORT.findall(text))]
    return {*(file for files in modules for file in files), *(folder / name for name in _DATA.findall(text))}


def bot_fingerprint(source: bytes, home: Path, used: set[Path]) -> str:
    """Of its source, and of the files in or below its folder that it used while loading or that its code names."""
    installed = [prefix for prefix in (sys.prefix, sys.base_prefix) if not home.is_relative_to(prefix)]
    own, waiting = set[Path](), list(used)
    while waiting:
        path = waiting.pop().resolve()
        is_own = path.is_relative_to(home) and not any(map(path.is_relative_to, installed))
        if is_own and path not in own and path.is_file():
            own.add(path)
            waiting += _named_by(path) if path.suffix.lower() == ".py" else ()
    return digest_of(own, source)

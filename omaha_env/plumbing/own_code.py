"""Imports what a user names: `package.module:name`, or `file.py[:name]`."""

import hashlib
import importlib
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from omaha_env.plumbing.checks import suggest

_IN_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)
_IN_MODULE = re.compile(r"([^\W\d]\w*(?:\.\w+)*):(\w+)")
_PINNED: dict[Path, bytes] = {}
_AMONG_STRANGERS: set[Path] = set()


def names_code(spec: str) -> bool:
    return bool(_IN_FILE.fullmatch(spec) or _IN_MODULE.fullmatch(spec))


def code_file(spec: str) -> Path | None:
    """The file that `file.py[:name]` names."""
    return Path(match[1]).expanduser() if (match := _IN_FILE.fullmatch(spec)) else None


def pin_source(path: Path, source: bytes, among_strangers: bool) -> None:
    """In this process the file is imported from `source`, whatever it holds by then, and even if it is not there.

    `among_strangers`, a statistics.py beside it does not hide the library of that name.
    """
    _PINNED[path] = source
    if among_strangers:
        _AMONG_STRANGERS.add(path)


def _search_last(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _import_file(path: Path) -> ModuleType:
    # Two bots may both be called bot.py.
    name = "omaha_bot_" + hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    module = ModuleType(name)
    module.__file__ = str(path.resolve())
    folder, before = path.resolve().parent, set(sys.modules)
    sys.modules[name] = module
    sys.path.insert(len(sys.path) if path in _AMONG_STRANGERS else 0, str(folder))
    try:
        exec(compile(_PINNED.get(path) or path.read_bytes(), str(path), "exec"), vars(module))
    finally:
        sys.path.remove(str(folder))
        _forget_neighbours(folder, set(sys.modules) - before - {name})
    _search_last(folder)  # for what it imports later
    cloudpickle.register_pickle_by_value(module)  # other processes cannot import it by that name
    return module


def _forget_neighbours(folder: Path, imported: set[str]) -> None:
    """Two bots may each have a strategy.py beside them, and each must get its own."""
    own = {name for name in imported if (folder / f"{name}.py").exists() or (folder / name / "__init__.py").exists()}
    for name in imported:
        if name.partition(".")[0] in own and not name.startswith(("omaha_env", "omaha_agents", "omaha_experiments")):
            del sys.modules[name]


def import_named(spec: str) -> tuple[ModuleType, Any]:
    """The module, and the object named in it, if any."""
    path, match = code_file(spec), _IN_FILE.fullmatch(spec) or _IN_MODULE.fullmatch(spec)
    if match is None:
        raise ValueError(f"{spec!r} is neither 'package.module:name' nor 'file.py:name'.")
    source, name = match.groups()
    if path is not None and not (path in _PINNED or path.is_file()):
        raise ValueError(f"There is no file {source}.")
    _search_last(Path.cwd())
    try:
        module = importlib.import_module(source) if path is None else _import_file(path)
    except (Exception, SystemExit) as error:
        raise ValueError(f"Importing {source} failed with {type(error).__name__}: {error}") from error
    if name is not None and not hasattr(module, name):
        raise ValueError(f"{source} has nothing called {name!r}. {suggest(name, defined_in(module))}")
    return module, None if name is None else getattr(module, name)


def defined_in(module: ModuleType) -> dict[str, Any]:
    """The public classes and functions that a module defines itself."""
    return {
        name: value
        for name, value in vars(module).items()
        if getattr(value, "__module__", None) == module.__name__ and callable(value) and not name.startswith("_")
    }

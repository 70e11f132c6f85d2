"""Stores networks and encodings that need their author's code, with a copy of that code. Opening them runs it.

Classes and functions are pickled as references into copies of their source files, and tensors as references into the
weights. Only what has no such file, as in a script or a notebook, is pickled as bytecode, for one version of Python.
"""

import ast
import contextlib
import functools
import glob
import importlib
import inspect
import io
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import cloudpickle
import torch
from torch import nn

PYTHON = "{}.{}".format(*sys.version_info)
_MAX_BYTES = 10**7
_OURS = ("omaha_env", "omaha_agents", "omaha_experiments")
_SOURCES = "__omaha_sources__"


class Packed(NamedTuple):
    pickled: bytes
    tensors: dict[str, torch.Tensor]
    files: dict[str, bytes]
    python: str | None  # the version that its bytecode needs, if it has any


@functools.cache
def _installed_folders() -> list[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return [Path(folder).resolve() for folder in folders]


def _namespace(thing: Any) -> dict[str, Any]:
    """The globals that it was defined in. Those of a file that a user named may not be in `sys.modules`."""
    if isinstance(thing, ModuleType):
        return vars(thing)
    for function in [thing] if inspect.isfunction(thing) else vars(thing).values():
        if inspect.isfunction(function) and function.__globals__.get("__name__") == thing.__module__:
            return function.__globals__
    return getattr(sys.modules.get(thing.__module__), "__dict__", {})


def _look_up(namespace: dict[str, Any], path: str) -> Any:
    first, *rest = path.split(".")
    return functools.reduce(lambda owner, name: getattr(owner, name, None), rest, namespace.get(first))


def _imported_names(source: bytes) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _sources(root: Path, module: str) -> dict[str, bytes]:
    """A module or its package, and all that it imports from the same folder."""
    files, names = dict[str, bytes](), [module.partition(".")[0]]
    for name in names:  # it grows as it is walked
        is_package = (root / name / "__init__.py").is_file() or (name == names[0] and "." in module)
        for path in sorted((root / name).rglob("*.py")) if is_package else root.glob(f"{glob.escape(name)}.py"):
            source = files[path.relative_to(root).as_posix()] = path.read_bytes()
            with contextlib.suppress(SyntaxError):  # in a file of the package that nothing imports
                names += sorted(set(_imported_names(source)) - {*names, *_OURS})
            if sum(map(len, files.values())) > _MAX_BYTES:
                raise ValueError(f"{root / name} has over {_MAX_BYTES:,} bytes of code, too much to copy: install it.")
    return files


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.tensors: dict[int, torch.Tensor] = {}
        self.files: dict[str, bytes] = {}
        self.python: str | None = None

    def persistent_id(self, thing: Any) -> Any:
        if isinstance(thing, torch.Tensor):
            self.tensors[id(thing)] = thing
            return "tensor", str(list(self.tensors).index(id(thing))), isinstance(thing, nn.Parameter)
        if isinstance(thing, CodeType):
            self.python = PYTHON
        return self._reference(thing) if isinstance(thing, type | ModuleType) or inspect.isfunction(thing) else None

    def _reference(self, thing: Any) -> Any:
        namespace = _namespace(thing)
        module, file = namespace.get("__name__", ""), Path(namespace.get("__file__") or "").resolve()
        if module.partition(".")[0] in ("__main__", *_OURS) or file.suffix != ".py":
            return None
        path = "" if isinstance(thing, ModuleType) else thing.__qualname__
        if any(map(file.is_relative_to, _installed_folders())) or (path and _look_up(namespace, path) is not thing):
            return None
        module = module if namespace.get("__spec__") else file.stem  # a named file runs under a made-up name
        if "." in file.stem:
            raise ValueError(f"{file.name} cannot be imported by name: take the extra dot out of it")
        root = file.parents[module.count(".") + (file.name == "__init__.py")]
        if _SOURCES not in namespace:  # read once: the files may be edited while a run goes on
            namespace[_SOURCES] = _sources(root, module)
        for name, source in namespace[_SOURCES].items():
            if self.files.setdefault(name, source) != source:
                raise ValueError(f"It needs two different files called {name}: rename one.")
        return "code", module, path


def pack(things: Any) -> Packed:
    packer = _Packer(file := io.BytesIO())
    try:
        packer.dump(things)
    except Exception as error:
        raise ValueError(
            f"The agent cannot be saved: {error}. Keep open files, locks and parametrizations, "
            "which cannot be pickled, out of its network and encoding."
        ) from error
    tensors = {str(index): tensor.detach().clone().contiguous() for index, tensor in enumerate(packer.tensors.values())}
    return Packed(file.getvalue(), tensors, packer.files, packer.python)


@contextlib.contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """The copies come before any modules of the same names, and are forgotten afterwards."""
    names = {path.stem for path in folder.glob("*")}

    def take_out() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in names}

    others, wrote_bytecode, sys.dont_write_bytecode = take_out(), sys.dont_write_bytecode, True
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.path.append(str(folder))  # for what they import later
        take_out()
        sys.modules.update(others)
        sys.dont_write_bytecode = wrote_bytecode


def unpack(pickled: bytes, tensors: dict[str, torch.Tensor], code: Path) -> Any:
    @functools.cache  # so that shared weights stay shared
    def find(kind: str, name: str, detail: Any) -> Any:
        if kind == "tensor":
            return nn.Parameter(tensors[name], requires_grad=False) if detail else tensors[name]
        module = importlib.import_module(name)
        return _look_up(vars(module), detail) if detail else module

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, reference: Any) -> Any:
            return find(*reference)

    try:
        with _importing_from(code.resolve()):
            return Unpacker(io.BytesIO(pickled)).load()
    except (Exception, SystemExit) as error:
        raise ValueError(f"its code failed with {type(error).__name__}: {error}") from error

"""How the engine is compiled and cached."""

import contextlib
import hashlib
import multiprocessing
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime (`_nrt`) compiled code cannot allocate, and threads do not queue for reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_COMPILED = ("engine", "encodings")  # the folders that may hold compiled code


def _fingerprint() -> str:
    digest = hashlib.sha256(repr(numba.config.BOUNDSCHECK).encode())
    package = Path(__file__).parents[1]
    for source in sorted(source for folder in _COMPILED for source in (package / folder).rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


_FINGERPRINT = _fingerprint()


def compiled(function: Function) -> Function:
    """Compile a small function into the compiled functions that call it."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))


def inlined(function: Function) -> Function:
    """Copy a function's code into its callers, which alone lets it return part of an array without the runtime."""
    return cast(Function, numba.njit(function, inline="always", **_OPTIONS))


def shared(function: Function) -> Function:
    """Compile a large function once for all the compiled functions that call it."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def by_type(stub: Function, functions: dict[type, Any]) -> None:
    """In compiled code, make `stub` stand for the one of `functions` that suits its first argument, a named tuple."""

    def choose(first: Any, *others: Any) -> Any:
        function = functions[first.instance_class]
        return lambda first, *others: function(first, *others)

    overload(stub, jit_options=_OPTIONS | {"forceinline": True}, strict=False)(choose)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL and is cached on disk."""
    # Numba's cache watches only the kernel's own file, but names its entries after the function.
    function.__qualname__ += f"_{_FINGERPRINT}"
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    with contextlib.suppress(RuntimeError):  # neither the install folder nor the user's cache folder can be written
        dispatcher.enable_caching()
        _load_without_the_compiler(getattr(dispatcher, "_cache", None))
    return cast(Function, dispatcher)


def _load_without_the_compiler(cache: Any) -> None:
    """Numba readies its compiler, and imports SciPy, before it reads its cache: over a third of a warm start.

    Code that has no runtime needs neither. Under a Numba whose cache works otherwise, this changes nothing.
    """
    if hasattr(cache, "_load_overload") and hasattr(cache, "_guard_against_spurious_io_errors"):

        def load(signature: Any, context: Any) -> Any:
            with cache._guard_against_spurious_io_errors():
                return cache._load_overload(signature, context)

        cache.load_overload = load


class _CompileNotice(event.Listener):
    """Explains the wait, once, when a kernel is not in the cache."""

    said = False

    def on_start(self, compile_event: Any) -> None:
        ours = str(compile_event.data["dispatcher"].py_func.__module__).startswith("omaha_env.")
        if ours and not self.said and multiprocessing.parent_process() is None:
            self.said = True
            print("omaha_env: compiling the engine; later runs load it from a cache.", file=sys.stderr, flush=True)

    def on_end(self, compile_event: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())

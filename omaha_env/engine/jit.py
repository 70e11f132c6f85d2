"""How the engine is compiled and cached."""

import contextlib
import hashlib
import multiprocessing
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.types.misc import unliteral
from numba.extending import overload

from omaha_env.engine.cache import KernelCache
from omaha_env.engine.helpers import HelperCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime (`_nrt`) compiled code cannot allocate, and threads do not queue for reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_COMPILED = ("engine", "encodings")  # the folders that may hold compiled code


def _fingerprint() -> str:
    """Of all compiled code, since a kernel holds a copy of whatever it calls."""
    digest = hashlib.sha256(repr(numba.config.BOUNDSCHECK).encode())
    package = Path(__file__).parents[1]
    for source in sorted(source for folder in _COMPILED for source in (package / folder).rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


_FINGERPRINT = _fingerprint()


@contextlib.contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging one's own code. The engine has machine instructions that Python cannot run."""
    disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = disabled


@_jit_enabled()
def _jit(function: Callable[..., Any], **options: Any) -> Any:
    return numba.njit(function, **options, **_OPTIONS)


def _helper(function: Callable[..., Any], **options: Any) -> Any:
    """Numba would compile it again for each constant that it is called with. Inlining puts those in anyway."""
    dispatcher = _jit(function, no_cpython_wrapper=True, pipeline_class=HelperCompiler, **options)
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, keywords: template(tuple(map(unliteral, args)), keywords)
    return dispatcher


def compiled(function: Function) -> Function:
    """Compile a small function into the compiled functions that call it."""
    return cast(Function, _helper(function, forceinline=True))


def inlined(function: Function) -> Function:
    """Copy a function's code into its callers, which alone lets it return part of an array without the runtime."""
    return cast(Function, _jit(function, inline="always"))


def shared(function: Function) -> Function:
    """Compile a large function once for all the compiled functions that call it."""
    return cast(Function, _helper(function))


def by_type(stub: Function, functions: dict[type, Any]) -> None:
    """In compiled code, make `stub` stand for the one of `functions` that suits its first argument, a named tuple."""

    def choose(first: Any, *others: Any) -> Any:
        function = functions[first.instance_class]
        return lambda first, *others: function(first, *others)

    overload(stub, jit_options=_OPTIONS | {"forceinline": True}, strict=False)(choose)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL and is cached on disk."""
    dispatcher = _jit(function, nogil=True)
    with contextlib.suppress(RuntimeError):  # neither the install folder nor the user's cache folder can be written
        dispatcher._cache = KernelCache(function, _FINGERPRINT)
    dispatcher.compile = _jit_enabled()(dispatcher.compile)
    return cast(Function, dispatcher)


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

"""Keeps compiled kernels on disk. A cache that is damaged, shared or cannot be written costs time, and nothing else.

Numba's own keeps an index of numbered files, in which two processes can give one number to different code.
"""

import contextlib
import functools
import hashlib
import pickle
import sys
import uuid
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_DIGEST = 32  # bytes


class KernelCache(FunctionCache):
    """One file for each signature and processor, in the folder that Numba would use. Each begins with its digest."""

    def __init__(self, function: Any, fingerprint: str) -> None:
        super().__init__(function)
        self._stem = f"{function.__module__.rpartition('.')[2]}.{function.__name__}-{fingerprint}"

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = repr((signature, codegen.magic_tuple(), numba.__version__, sys.version_info[:2]))
        return Path(self.cache_path, f"{self._stem}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.nbc")

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first ready its compiler, and import SciPy, which code without its runtime does not need."""
        try:
            stored = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        if hashlib.sha256(stored[_DIGEST:]).digest() != stored[:_DIGEST]:
            return None
        return self._impl.rebuild(context, pickle.loads(stored[_DIGEST:]))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._impl.check_cachable(compiled):
            return
        path, data = self._path(signature, compiled.codegen), dumps(self._impl.reduce(compiled))
        partial = path.with_suffix(f".{uuid.uuid4().hex[:12]}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(hashlib.sha256(data).digest() + data)
            partial.replace(path)
        except OSError as error:
            with contextlib.suppress(OSError):
                partial.unlink()
            say_not_cached(error.strerror)


@functools.cache
def say_not_cached(why: str | None) -> None:
    advice = "so it is compiled for each run. NUMBA_CACHE_DIR names another folder for it"
    print(f"omaha_env: the compiled engine cannot be saved ({why}), {advice}.", file=sys.stderr, flush=True)

"""Runs kernels side by side on plain threads.

Numba's own parallel loops are not used: its OpenMP layer kills forked children and changes torch's thread count, and
its workqueue layer aborts when two threads call it.
"""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 256


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "omaha")  # it starts only as many as are busy at once


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a forked child has the pool but not its threads


def in_parts(work: Callable[[slice], int], size: int, threads: int) -> list[int]:
    """Call `work` on `threads` equal slices of `size` rows, the first of them in this thread."""
    parts = [slice(size * part // threads, size * (part + 1) // threads) for part in range(threads)]
    others = [_pool().submit(work, part) for part in parts[1:]]
    try:
        first = work(parts[0])
    finally:
        rest = [other.result() for other in others]  # even after Ctrl-C, no thread may still be writing
    return [first, *rest]

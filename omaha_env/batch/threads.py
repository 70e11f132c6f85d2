"""Runs kernels side by side on plain threads.

Numba's own parallel loops are not used: its OpenMP layer kills forked children and changes torch's thread count, and
its workqueue layer aborts when two threads call it.
"""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 256


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "omaha")  # it starts only as many as are busy at once


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a forked child has the pool but not its threads


def side_by_side(work: Callable[[slice], int], parts: Sequence[slice], threads: int) -> list[int]:
    """Call `work` on each part. This thread and the others take the next as they come free."""
    if threads <= 1:
        return [work(part) for part in parts]
    waiting = iter(parts)

    def take_turns() -> list[int]:
        return [work(part) for part in waiting]

    others = [_pool().submit(take_turns) for _ in range(threads - 1)]
    try:
        results = take_turns()
    finally:
        rest = [other.result() for other in others]  # even after Ctrl-C, no thread may still be writing
    return results + [result for results in rest for result in results]

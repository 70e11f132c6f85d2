"""Times several contenders in turns, so that a machine's slow moments fall on all of them alike."""

import os
import platform
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

Work = Callable[[], int]  # does a little, and says how many units that was


def rates(contenders: Mapping[str, Work], turns: int = 9, seconds: float = 0.25) -> dict[str, list[float]]:
    """Units a second, for each contender and turn."""
    for work in contenders.values():
        work()
    measured: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(turns):
        for name, work in contenders.items():
            start, units = time.perf_counter(), 0
            while (spent := time.perf_counter() - start) < seconds:
                units += work()
            measured[name].append(units / spent)
    return measured


def spread(values: list[float], digits: int = 0) -> str:
    """The median, and the quartiles."""
    low, median, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{median:,.{digits}f} ({low:,.{digits}f} to {high:,.{digits}f})"


def ratio(ours: list[float], theirs: list[float], digits: int = 1) -> str:
    """Turn by turn."""
    return spread([one / other for one, other in zip(ours, theirs, strict=True)], digits)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    names = (
        [line.partition(": ")[2] for line in info.read_text().splitlines() if "model name" in line]
        if info.exists()
        else []
    )
    processor = names[0] if names else platform.processor()
    return f"{os.cpu_count()} cores of {processor}, Python {platform.python_version()}"

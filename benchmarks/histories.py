"""Large runs of the history writer and readers: `python -m benchmarks.histories [--hands N] [--pokerkit N]`.

Peak memory comes from /proc, so this runs on Linux only.
"""

import argparse
import hashlib
import multiprocessing
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from omaha_env import Hand
from omaha_env.histories import HandLog, read_hands
from tests.env.histories.making import pokerstars_hands, random_hands
from tests.env.histories.second_opinion import comparable_hands, pokerkit_stacks


class Reading(NamedTuple):
    digest: str
    seconds: float  # of processor time, without the digest's
    peak_mb: float


def digest(hands: Iterable[Hand | None]) -> str:
    """Equal for two runs of hands exactly when their stacks, moves, shown cards and payouts are."""
    total = hashlib.sha256()
    for hand in hands:
        shown = hand and [hand.holes[seat] for seat in hand.show_order or []]
        facts = hand and (hand.starting_stacks, hand.history, hand.board, shown, hand.awards, hand.payoffs)
        total.update(repr(facts).encode())
    return total.hexdigest()


def write_phh(path: Path, count: int) -> Iterator[Hand]:
    with HandLog(path) as log:
        for hand in random_hands(count, seed=0):
            log.write(hand)
            yield hand


def write_pokerstars(path: Path, count: int) -> Iterator[Hand]:
    with path.open("w", encoding="utf-8") as file:
        for hand, text in pokerstars_hands(count, seed=0):
            file.write(text)
            yield hand


def read(path: Path) -> Reading:
    seconds = 0.0

    def hands() -> Iterator[Hand | None]:
        nonlocal seconds
        start = time.process_time()
        for record in read_hands(path):
            seconds += time.process_time() - start
            yield record.hand if record.status == "ok" else None
            start = time.process_time()

    found = digest(hands())
    (peak,) = re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return Reading(found, seconds, int(peak) / 1024)


def measure(name: str, write: Callable[[Path, int], Iterator[Hand]], most: int) -> bool:
    peaks, agreed = [], True
    for count in (most // 10, most):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "hands")
            written = digest(write(path, count))
            # A fresh process, so that the peak is that of reading alone.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                reading = pool.submit(read, path).result()
            size = path.stat().st_size / 2**20
        peaks.append(reading.peak_mb)
        agreed &= reading.digest == written
        print(
            f"{name}: {count:,} hands, {size:.0f} MB, {'all the same' if reading.digest == written else 'DIFFERENT'} "
            f"when read back; {count / reading.seconds:,.0f} hands a second, peak memory {reading.peak_mb:.1f} MB",
            flush=True,
        )
    print(f"{name}: ten times the hands take {peaks[1] / peaks[0]:.3f} times the memory")
    return agreed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=100_000, help="in the larger file of each format")
    parser.add_argument("--pokerkit", type=int, default=3_000, help="hands for PokerKit to replay")
    options = parser.parse_args()
    agreed = [measure("PHH", write_phh, options.hands), measure("PokerStars", write_pokerstars, options.hands)]
    same = [pokerkit_stacks(hand) == hand.stacks for hand in comparable_hands(options.pokerkit, seed=1)]
    print(f"PokerKit: {sum(same):,} of {len(same):,} of our PO files end with the same stacks")
    sys.exit(not all(agreed + same))


if __name__ == "__main__":
    main()

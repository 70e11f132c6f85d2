"""How long each part of the engine takes to compile: `python -m benchmarks.compiling`.

Each is timed in a new process, with an empty cache and then again with what that left.
"""

import os
import subprocess
import sys
import tempfile
import time

from benchmarks.timing import machine

_START = "import omaha_env as o, omaha_agents as a; "
PARTS = {
    "Hand": "o.Hand(o.Rules()).call()",
    "Tables, cards": "t = o.Tables(o.Rules(), 4); t.step(t.reset().mask.argmax(1))",
    "Tables, compact": "t = o.Tables(o.Rules(), 4, encoding='compact'); t.step(t.reset().mask.argmax(1))",
    "Tables, tokens": "t = o.Tables(o.Rules(), 4, encoding='tokens'); t.step(t.reset().mask.argmax(1))",
    "equity": "o.equity(['As2s3h4h', 'KK'])",
    "solve_river": "o.solve_river('AA', 'A2', '3c4d8hKsQd', 100, 400)",
    "a champion-v0 tournament": "from omaha_experiments import *; tournament(['champion-v0', 'equity'], hands=200)",
}


def seconds(code: str, cache: str) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-c", _START + code]
    subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(machine())
    for name, code in PARTS.items():
        with tempfile.TemporaryDirectory() as cache:
            print(f"{name}: {seconds(code, cache) - seconds(code, cache):.0f} s", flush=True)

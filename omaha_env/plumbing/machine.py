"""What this process may use of the machine."""

import sys

_MOST_ON_WINDOWS = 61  # processes that one pool can wait for


def cores() -> int:
    """Within this process's affinity, and a container's quota."""
    import loky

    return loky.cpu_count()


def pool_size(workers: int | None) -> int:
    """The processes to start, for so many `workers` or for one a core."""
    wanted = workers or cores()
    return min(wanted, _MOST_ON_WINDOWS) if sys.platform == "win32" else wanted

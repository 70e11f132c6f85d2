"""Writes observations. An encoding is told by the type of a named tuple, so only those in use are compiled."""

from collections.abc import Callable
from typing import Any

from omaha_env.engine.jit import Function, by_type, compiled, kernel
from omaha_env.engine.state import NOBODY, Array, Table

Lookups = Any  # an encoding's named tuple: its options, and the tables that it reads
_WRITERS: dict[type, Any] = {}


def write_observation(lookups: Lookups, table: Table, history: Array, out: Array) -> None:
    """Fill zeros with what the seat to act observes."""
    raise TypeError("Only compiled code can call this.")


by_type(write_observation, _WRITERS)


def writes(lookups: type) -> Callable[[Function], Function]:
    """Compile a function as the `write_observation` of the encoding that has this named tuple."""
    return lambda function: _WRITERS.setdefault(lookups, compiled(function))


@compiled
def observe(lookups: Lookups, table: Table, history: Array, out: Array) -> None:
    for index in range(len(out)):
        out[index] = 0
    if table.seat != NOBODY:
        write_observation(lookups, table, history, out)


@kernel
def observe_tables(tables: Array, histories: Array, lookups: Lookups, out: Array) -> None:
    for row in range(len(tables)):
        observe(lookups, tables[row], histories[row], out[row])

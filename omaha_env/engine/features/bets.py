"""The sizes of the pot and the bets, on logarithmic scales, so that small differences show at any depth."""

import numpy as np

from omaha_env.engine.bits import has
from omaha_env.engine.features.layout import lay_out, size_of, starts
from omaha_env.engine.features.positions import opponents_of
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.state import AMOUNT, MOVE, PREFLOP, RIVER, SEAT, STREET, Array, Table

ROUND = lay_out(growth=1, led=1, raised_last=1, faced_last=1)
BETS = lay_out(log_pot=1, log_stack=1, stack_to_pot=3, size_faced=7, bets_made=4, rounds=4 * size_of(ROUND))
AT, DID = starts(BETS), starts(ROUND)
_ROUND_SIZE = size_of(ROUND)


@compiled
def log_scale(amount: float, unit: float, most: float) -> float:
    """From 0 for nothing to 1 at `most` units."""
    return min(np.log1p(max(amount, 0) / max(unit, 1)) / np.log1p(most), 1)


@compiled
def write_steps(amount: float, first: float, factor: float, steps: int, out: Array) -> None:
    """Each step rises from 0 to 1 as the amount grows by `factor`, and the next then begins."""
    reached = np.log(max(amount, 1e-6) / first) / np.log(factor)
    for step in range(steps):
        out[step] = min(max(reached - step, 0), 1)


@shared
def write_bets(table: Table, history: Array, out: Array) -> None:
    """Fill zeros with the `BETS` layout. Its rounds count back as `compact`'s line does."""
    opponents, deepest, pot = opponents_of(table), 0, table.pot
    level, called = table.bets[table.seat] + table.to_call, table.pot + table.to_call
    for other in range(table.seats):
        deepest = max(deepest, (table.stacks[other] + table.bets[other]) * has(opponents, other))
    left = min(table.stacks[table.seat] + table.bets[table.seat], deepest) - level
    out[AT.log_pot], out[AT.log_stack] = log_scale(called, table.blinds[1], 200), log_scale(left, table.blinds[1], 500)
    write_steps(left / max(called, 1), 0.25, 5, 3, out[AT.stack_to_pot :])
    write_steps(table.to_call / max(table.pot - table.to_call, 1), 1 / 16, 2, 7, out[AT.size_faced :])
    for row in range(table.moves):
        pot -= history[row, AMOUNT]
    last_street, at_start, bets = PREFLOP, pot, 0
    for row in range(table.moves):
        street, own = history[row, STREET], history[row, SEAT] == table.seat
        if street != last_street:
            last_street, at_start, bets = street, pot, 0
        pot += history[row, AMOUNT]
        did = out[AT.rounds + (RIVER if street == PREFLOP else max(table.street - street, 0)) * _ROUND_SIZE :]
        did[DID.growth] = log_scale(pot - at_start, at_start, 30)
        if history[row, MOVE] > 0:
            did[DID.led] = own if bets == 0 else did[DID.led]
            did[DID.raised_last], did[DID.faced_last], bets = own, not own, bets + 1
    for step in range(4):
        out[AT.bets_made + step] = last_street == table.street and bets > step

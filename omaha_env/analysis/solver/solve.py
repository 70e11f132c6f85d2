"""Solves a river between two ranges."""

import math
import time
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from omaha_env.analysis.range_showdown import RangeShowdown
from omaha_env.analysis.ranges import Range, named_range, united, without_cards
from omaha_env.analysis.ranking import rank_hands
from omaha_env.analysis.solver.cfr import RiverCFR
from omaha_env.analysis.solver.payoffs import BucketPayoffs, HandPayoffs, alike_cards
from omaha_env.analysis.solver.solution import HALVES, RiverSolution
from omaha_env.analysis.solver.tree import BettingTree
from omaha_env.batch.threads import MAX_THREADS
from omaha_env.engine.state import MAX_SIZES
from omaha_env.game.actions import DEFAULT_BET_SIZES
from omaha_env.game.cards import Cards, format_cards, parse_cards
from omaha_env.game.hand import Hand
from omaha_env.game.rules import BETTING, SPLITS, Rules
from omaha_env.plumbing import brief, cores, one_of, whole

MAX_SIZE = 100_000_000  # nodes times hands; each takes about 30 bytes
_MOST_CHIPS, _MOST_BETS = 10**9, 50
_NAMED_SIZES = {"min": 0.0, "half": 0.5, "pot": 1.0, "max": math.inf, "all-in": math.inf}
_LARGEST_SIZES = {"pot-limit": 9, "no-limit": 100}  # a larger one is likelier a percentage
_CHECK_EVERY = 10  # iterations
_WORTH_THREADS = 200_000  # nodes times hands
_LEAST_DEALT = 0.001  # with more shared cards than that, 32-bit sums lose too many digits
_POOR_START = 0.05  # of the pot
_WORTH_MERGING = 3  # times fewer hands
Progress = Callable[[int, float], None]


def solve_river(
    first: Range | str,
    second: Range | str,
    board: Cards,
    pot: int,
    stack: int | tuple[int, int],
    betting: str = "pot-limit",
    split: str = "hi-lo",
    *,
    bet_sizes: Sequence[float | str] = DEFAULT_BET_SIZES,
    cap: int | None = None,
    bet: int | None = None,
    target: float = 0.5,
    seconds: float = 60.0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> RiverSolution:
    """Solve a river on which `first` acts first, until the exploitability is `target` percent of the pot, or `seconds`.

    docs/solving.md describes the arguments. `progress` is told the iterations so far, and the exploitability in chips.

    >>> solution = solve_river("AsKsQd9d, 9c9d8c8d", "TcTd5c5d", "Js Ts 9s 4h 4d", 100, 100, bet_sizes=[1], cap=1)
    >>> round(sum(solution.values))
    100
    """
    deadline = time.monotonic() + _number(seconds, "seconds")
    pot, split = whole(pot, "pot", 1, _MOST_CHIPS), one_of(split, SPLITS, "split")
    goal, threads = (
        pot * _number(target, "target") / 100,
        whole(cores() if threads is None else threads, "threads", 1, MAX_THREADS),
    )
    if len(cards := parse_cards(board)) != 5:
        raise ValueError(f"The board of a river has five cards, not {len(cards)}.")
    tree = _tree(cards, pot, stack, one_of(betting, BETTING[:3], "betting"), split, bet_sizes, cap, bet)
    holes, ranges = _ranges(first, second, cards, split)
    if len(tree) * len(holes) > MAX_SIZE:
        raise ValueError(
            f"This river is too large: its {len(tree):,} nodes times {len(holes):,} hands are over {MAX_SIZE:,}. "
            "Use fewer sizes, a lower cap or narrower ranges."
        )

    def solver_for(payoffs: HandPayoffs | BucketPayoffs, weights: np.ndarray) -> RiverCFR:
        return RiverCFR(tree, payoffs, weights, threads if len(tree) * len(payoffs) > _WORTH_THREADS else 1)

    solver = solver_for(HandPayoffs(holes, cards, split), ranges)
    alike = alike_cards(cards)  # ranges that do not mind suits lose nothing by merging; for others it is a head start
    _, rows, which = np.unique(np.sort(alike[holes]) @ 52 ** np.arange(4), return_index=True, return_inverse=True)
    if _WORTH_MERGING * len(rows) < len(holes):
        rows, which = np.sort(rows), rows.argsort().argsort()[which]
        payoffs = HandPayoffs(holes[rows], cards, split, alike)
        merged = solver_for(payoffs, np.array([np.bincount(which, own) for own in ranges]) / payoffs.copies)
        _run(merged, max(0.8 * goal, 2e-4 * pot), (time.monotonic() + deadline) / 2, progress)
        solver.start_from(merged, which)
        if time.monotonic() < deadline and solver.exploitability() > HALVES * _POOR_START * pot:
            solver = solver_for(solver.payoffs, ranges)
    _run(solver, 0.99 * goal, deadline, progress)
    return RiverSolution(solver, holes, goal)


def _run(solver: RiverCFR, goal: float, deadline: float, progress: Progress | None) -> None:
    while time.monotonic() < deadline:
        exploitability = solver.exploitability() / HALVES
        if progress is not None:
            progress(solver.iterations, exploitability)
        if solver.iterations and exploitability <= goal:
            return
        for _ in range(_CHECK_EVERY):
            solver.iterate()
            if time.monotonic() > deadline:
                return


def _number(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be a number from 0 up, not {brief(value)}.")
    return float(value)


def _sizes(bet_sizes: Any, betting: str) -> list[float]:
    listed = list(bet_sizes) if isinstance(bet_sizes, list | tuple | np.ndarray) else []
    if not 0 < len(listed) <= MAX_SIZES or not all(
        isinstance(size, str) or (isinstance(size, Real) and float(size) > 0) for size in listed
    ):
        raise ValueError(
            f"bet_sizes must list 1 to {MAX_SIZES} fractions of the pot above 0, 'min' or 'all-in', such as "
            f"(0.5, 1.0), not {brief(bet_sizes)}."
        )
    most = _LARGEST_SIZES.get(betting, math.inf)
    for size in (size for size in listed if not isinstance(size, str) and most < size < math.inf):
        raise ValueError(f"In {betting} a bet size is a fraction of the pot, such as 0.33, so {size:g} is too large.")
    return [
        _NAMED_SIZES[one_of(size, _NAMED_SIZES, "A bet size that is no number")] if isinstance(size, str) else size
        for size in listed
    ]


def _tree(
    board: list[int], pot: int, stack: Any, betting: str, split: str, bet_sizes: Any, cap: int | None, bet: int | None
) -> BettingTree:
    """The engine counts in half chips here, so that each seat can have put in half of an odd pot."""
    stacks, limit = (
        list(stack) if isinstance(stack, list | tuple) and len(stack) == 2 else [stack] * 2,
        betting == "limit",
    )
    stacks = [pot + HALVES * whole(chips, "stack", 1, _MOST_CHIPS) for chips in stacks]
    cap = (4 if limit else 3) if cap is None else whole(cap, "cap", 1, _MOST_BETS)
    bet = (20 if limit else 1) if bet is None else whole(bet, "bet", 1, _MOST_CHIPS)
    blinds = (0, bet if limit else HALVES * bet)
    rules = Rules(betting, split, blinds=blinds, ante=pot, cap=cap, first_street="river", board=format_cards(board))
    return BettingTree(Hand(rules, stacks, button=1, seed=0).view(), [_sizes(bet_sizes, betting)] * cap, HALVES)


def _ranges(first: Any, second: Any, board: list[int], split: str) -> tuple[np.ndarray, np.ndarray]:
    """The hands of either range from the weakest high up, and their weights in each."""
    one, other = (
        without_cards(own if isinstance(own, Range) else named_range(own, split, name), board, name, "of the board")
        for own, name in ((first, "The first range"), (second, "The second range"))
    )
    holes, ranges = united(one, other)
    pairs = RangeShowdown(holes, [])
    ranges *= [pairs.unblocked(rival > 0) > 0 for rival in ranges[::-1]]  # the others would only cost digits
    if not ranges.any():
        raise ValueError(
            "The two ranges cannot be dealt together: each hand of one shares a card with all the other's."
        )
    ranges /= ranges.max(1, keepdims=True)
    if ranges[0] @ pairs.unblocked(ranges[1]) < _LEAST_DEALT * ranges.sum(1).prod():
        raise ValueError(
            f"The two ranges can hardly be dealt together: under {_LEAST_DEALT:.1%} of their pairs, by weight."
        )
    holes, ranges = holes[ranges.any(0)], ranges[:, ranges.any(0)]
    order = rank_hands(holes, board)[0].argsort(kind="stable")
    return holes[order], ranges[:, order]

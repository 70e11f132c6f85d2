"""The river solver at full size, and beside OpenSpiel's CFR+ on a small game.

python -m benchmarks.solver [--only full open-spiel]
"""

import argparse
import functools
import itertools
import resource
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.timing import machine
from omaha_env import CALL, FOLD, Hand, Range, Rules, solve_river
from omaha_env.analysis import all_holes

BOARDS = ("2c 4d 7h Ks Qd", "2c 4c 7c Ks Qd", "Ac Kd Qh 9s 9d", "Ah 2h 3h 8h 8c")
SMALL = Rules("limit", first_street="river", ante=20, board="2c4d7hKsQd", deck="As Ah 3s 3c 5h 5d 8c Kh Kd Qs")
TARGET = 0.5  # percent of the pot


def uneven(seed: int) -> Range:
    """Every hand, with weights that leave no two alike. It favours some cards, as no real range does so strongly."""
    holes, rng = all_holes(), np.random.default_rng(seed)
    return Range(holes, rng.random(len(holes)) * rng.lognormal(0, 0.7, 52)[holes].prod(1))


def full() -> None:
    solve_river("AAKK", "QQJJ", BOARDS[0], 100, 400)  # loads the engine
    print("| Ranges | Board | Seconds | Iterations | Exploitability, % of the pot |")
    for name, board in itertools.product(("`*`", "every hand, unevenly"), BOARDS):
        ranges, start = ("*", "*") if name == "`*`" else (uneven(0), uneven(1)), time.perf_counter()
        solution = solve_river(*ranges, board, 100, 400, bet_sizes=(0.33, 0.66, 1), cap=3, target=TARGET)
        seconds = time.perf_counter() - start
        print(
            f"| {name} | {board} | {seconds:.1f} | {solution.iterations} | {solution.exploitability:.2f} |", flush=True
        )
        del solution
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


def as_efg(rules: Rules) -> str:
    """The game in Gambit's format, which OpenSpiel plays in C++ with no calls back to Python."""
    holes, numbers, outcomes = all_holes(rules.deck_cards).tolist(), [{}, {}], itertools.count(1)
    deals = [(one, other) for one in holes for other in holes if not {*one} & {*other}]

    def lines(hand: Hand) -> Iterator[str]:
        if hand.over:
            yield f't "" {next(outcomes)} "" {{ {hand.payoffs[0]} {hand.payoffs[1]} }}'
            return
        legal, known = hand.legal, numbers[hand.actor]
        moves = [FOLD] * legal.fold + [CALL] + [legal.min_raise] * (legal.min_raise is not None)
        number, names = known.setdefault(hand.key(hand.actor), len(known) + 1), " ".join(f'"{move}"' for move in moves)
        yield f'p "" {hand.actor + 1} {number} "{hand.actor} {number}" {{ {names} }} 0'
        for move in moves:
            (later := hand.copy()).play(move)
            yield from lines(later)

    chances = " ".join(f'"d{deal}" 1/{len(deals)}' for deal in range(len(deals)))
    play = (line for deal in deals for line in lines(Hand(rules, button=1, holes=list(deal), seed=0)))
    return "\n".join(['EFG 2 R "river" { "first" "second" } ""', f'c "" 1 "" {{ {chances} }} 0', *play, ""])


def open_spiel() -> None:
    import pyspiel

    game, pot, seconds, iterations = pyspiel.load_efg_game(as_efg(SMALL)), 2 * SMALL.ante, 0.0, 0
    theirs, exploitability = pyspiel.CFRPlusSolver(game), np.inf
    while exploitability > pot * TARGET / 100:  # its measuring is not timed, though ours is
        start = time.perf_counter()
        theirs.evaluate_and_update_policy()
        seconds, iterations = seconds + time.perf_counter() - start, iterations + 1
        exploitability = pyspiel.nash_conv(game, theirs.average_policy()) / 2
    value = pyspiel.expected_returns(game.new_initial_state(), theirs.average_policy(), -1, True)[0] + pot / 2
    hands = Range(all_holes(SMALL.deck_cards))
    solve = functools.partial(solve_river, hands, hands, SMALL.board, pot, 980, "limit", target=TARGET, threads=1)
    times = []
    for _ in range(9):
        start, ours = time.perf_counter(), solve()
        times.append(time.perf_counter() - start)
    print("| Solver | Seconds | Iterations | Value | Exploitability |")
    row = "| {} | {:.3f} | {} | {:.3f} | {:.3f} |".format
    print(row("OpenSpiel's CFR+", seconds, iterations, value, exploitability))
    print(row("Ours", np.median(times), ours.iterations, ours.values[0], ours.exploitability))
    print(f"Ratio, on one core each: {seconds / np.median(times):,.0f}")


def main() -> None:
    parts = {"full": full, "open-spiel": open_spiel}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=parts, default=list(parts))
    print(machine())
    for name in parser.parse_args().only:
        parts[name]()


if __name__ == "__main__":
    main()

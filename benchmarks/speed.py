"""Our speed and our peers', measured in one run. docs/performance.md gives the method.

python -m benchmarks.speed [--only PART ...] [--plot docs/images/throughput.png]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import omaha_agents
from benchmarks import contenders, costs, search
from benchmarks.timing import Work, machine, rates, ratio, spread
from omaha_env import Range, Rules, Tables, encode, layout, parse_cards, rank_hands
from omaha_env.analysis import all_holes, estimate_equity
from omaha_experiments import tournament

TABLES, THREADED_TABLES = 2048, 32_768
SEATS = (2, 6)


def show(measure: str, *figures: str) -> None:
    print(f"| {measure} | {' | '.join(figures)} |", flush=True)


def batched() -> None:
    for seats in SEATS:
        ours = {
            "`Tables`": contenders.tables(seats, TABLES, copy=False),
            "`Tables`, safe copies": contenders.tables(seats, TABLES),
            "`Tables`, `strength`": contenders.tables(seats, TABLES, copy=False, encoding="strength"),
            "only filling the arrays": contenders.filling(TABLES),
        }
        measured = rates({"OpenSpiel": contenders.open_spiel(seats)} | ours, turns=15, seconds=0.15)
        for name, values in measured.items():
            show(f"{name}, {seats} seats", spread(values), f"{ratio(values, measured['OpenSpiel'])} × OpenSpiel")


def _twice(one: Work, other: Work, pool: ThreadPoolExecutor) -> Work:
    return lambda: sum(pool.map(lambda work: sum(work() for _ in range(10)), (one, other)))


def threads() -> None:
    """Two separate batches, which never wait for each other, show what the machine's cores allow."""
    with ThreadPoolExecutor(2) as pool:
        for seats in SEATS:
            halves = (contenders.tables(seats, THREADED_TABLES // 2, copy=False) for _ in range(2))
            counted = {count: contenders.tables(seats, THREADED_TABLES, copy=False, threads=count) for count in (1, 2)}
            measured = rates(
                {"1": counted[1], "two threads": counted[2], "two batches": _twice(*halves, pool)}, 15, 0.15
            )
            for name in ("two threads", "two batches"):
                show(
                    f"{name}, {seats} seats", spread(measured[name]), f"{ratio(measured[name], measured['1'], 2)} × one"
                )


def aec() -> None:
    for seats in SEATS:
        measured = rates(
            {"PettingZoo hold'em": contenders.pettingzoo_holdem(seats), "`env()`": contenders.our_aec(seats)}
        )
        for name, values in measured.items():
            times = ratio(values, measured["PettingZoo hold'em"])
            show(f"{name}, {seats} seats", spread(values), f"{times} × PettingZoo")


def cards() -> None:
    works = {"peer": contenders.phevaluator(), "ranking": contenders.our_ranking(), "equity": contenders.exact_equity()}
    measured = rates(works)
    show("phevaluator, hands", spread(measured["peer"]), "")
    show(
        "`rank_hands`, hands",
        spread(measured["ranking"]),
        f"{ratio(measured['ranking'], measured['peer'])} × phevaluator",
    )
    share = ratio([rate / 100_000 for rate in measured["peer"]], measured["equity"], 2)
    show("exact equities", spread(measured["equity"]), f"{share} of the time of its 100,000 hands")


def ranges() -> None:
    """From the two ranges to each hand's share: ranking, sorting and card removal included."""
    board = parse_cards("3c 7h Jd Kd 5d")
    holes = all_holes([card for card in range(52) if card not in board])
    hands = Range(holes, np.random.default_rng(0).random(len(holes)))
    measured = rates(
        {"showdown": lambda: bool(len(hands.showdown(hands, board))), "ranking": lambda: bool(rank_hands(holes, board))}
    )
    times = f"{ratio(measured['ranking'], measured['showdown'])} × the time of `rank_hands` on them"
    show(
        f"showdown of {len(holes):,} hands against all",
        f"{spread([1000 / rate for rate in measured['showdown']], 1)} ms",
        times,
    )


def branching() -> None:
    for name in ("call", "random", "rules", "champion-v0"):
        agent = omaha_agents.load(name)
        works = {"loop": search.hand_by_hand(agent), "1": search.batched(agent, 1), "32": search.batched(agent, 32)}
        measured = rates(works, 5)
        for count in ("1", "32"):
            times = ratio(measured[count], measured["loop"])
            show(f"flat Monte Carlo with `{name}`, {count} at once", spread(measured[count]), f"{times} × the loop")


def accuracy() -> None:
    """On the spots of players who always call, which reach every street with every seat live, and of random ones."""
    column, rng = layout("strength")["equity"].start, np.random.default_rng(0)
    for seats in SEATS:
        errors, streets = [], []
        for name, steps in (("call", 4 * seats), ("random", 8)):
            tables, agent = Tables(Rules(seats=seats), 1600 // steps, seed=0, encoding=None), omaha_agents.load(name)
            tables.reset()
            for _ in range(steps):
                view = tables.view()
                errors.append(encode(view, "strength")[:, column] - estimate_equity(view, 10_000)["equity"])
                streets.append(view.street)
                tables.play(agent.act(view, rng))
        error, street = np.concatenate(errors), np.concatenate(streets)
        by_street = ", ".join(f"{np.sqrt((error[street == each] ** 2).mean()):.3f}" for each in (1, 2, 3))
        show(f"error of `strength`'s equity, {seats} seats", f"{by_street} on the flop, turn and river", "")


def _stepping(seats: int, count: int, steps: int) -> Work:
    work = contenders.tables(seats, count, copy=False)
    return lambda: bool([work() for _ in range(steps)])


def scaling() -> None:
    for seats in SEATS:
        measured = rates({str(count): _stepping(seats, count, 1) for count in (100, 1000, 10_000, 100_000)}, 9, 0.15)
        for count in (100, 1000, 10_000):
            show(
                f"{count:,} to {10 * count:,} tables, {seats} seats",
                f"{ratio(measured[str(count)], measured[str(10 * count)])} × the time",
                "",
            )
        works = {
            str(hands): lambda hands=hands, seats=seats: bool(tournament(["rules", "call"], Rules(seats=seats), hands))
            for hands in (12_000, 120_000)
        }
        measured = rates(works, 3, 0.01)
        show(f"12,000 to 120,000 tournament hands, {seats} seats", f"{ratio(*measured.values())} × the time", "")


def start_up() -> None:
    code = "import omaha_env as o\nhand = o.Hand(o.Rules(), seed=0)\nwhile not hand.over: hand.call()"
    aec_code = (
        "import omaha_env as o\ne = o.env(); e.reset()\nfor _ in e.agent_iter(): e.step(None if e.last()[2] else 1)"
    )
    for name, program in (("`Hand`", code), ("`env()`", aec_code)):
        with tempfile.TemporaryDirectory() as cache:
            seconds = []
            for _ in range(8):
                start = time.perf_counter()
                environment = os.environ | {"NUMBA_CACHE_DIR": cache}
                subprocess.run([sys.executable, "-c", program], env=environment, check=True, capture_output=True)
                seconds.append(time.perf_counter() - start)
        show(f"a whole process with one hand of {name}", f"cold {seconds[0]:.1f} s", f"warm {spread(seconds[1:], 2)} s")


def plot(path: str) -> None:
    from matplotlib.figure import Figure

    counts = [4**power for power in range(9)]
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    lines: dict[str, Callable[[int], Work]] = {
        "only filling the arrays": contenders.filling,
        "2 seats, two threads": lambda count: contenders.tables(2, count, copy=False, threads=2),
        "2 seats": lambda count: contenders.tables(2, count, copy=False),
        "6 seats": lambda count: contenders.tables(6, count, copy=False),
        "2 seats, strength": lambda count: contenders.tables(2, count, copy=False, encoding="strength"),
        "OpenSpiel, 2 seats, one table": lambda count: contenders.open_spiel(2),
    }
    measured = [rates({name: make(count) for name, make in lines.items()}, 5, 0.05) for count in counts]
    for name in lines:
        style = ":" if "seats" not in name or "OpenSpiel" in name else "o-"
        axes.loglog(counts, [np.median(point[name]) for point in measured], style, label=name, markersize=4)
    axes.set(xlabel="Tables", ylabel="Decisions a second")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize=9)
    figure.savefig(path, dpi=110)


def main() -> None:
    parts = {
        part.__name__: part for part in (batched, threads, aec, cards, ranges, branching, accuracy, scaling, start_up)
    }
    parts |= {
        part.__name__: lambda part=part: [show(*row) for row in part()] for part in (costs.training, costs.memory)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=parts, default=list(parts))
    parser.add_argument("--plot", help="where to save throughput against the number of tables")
    arguments = parser.parse_args()
    print(f"{machine()}. Rates are a second: the median of the turns, then the quartiles.")
    for name in arguments.only:
        parts[name]()
    if arguments.plot:
        plot(arguments.plot)


if __name__ == "__main__":
    main()

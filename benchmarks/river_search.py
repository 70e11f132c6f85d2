"""What search costs, and what it gains.

python -m benchmarks.river_search [--only time river match gain early small-turn] [--betting limit] [--scale 1]
    [--agent champion] [--split hi-lo]
"""

import argparse
import functools
import time
from pathlib import Path

import numpy as np

from benchmarks.attacks import figure, trained
from benchmarks.timing import machine
from omaha_agents import load, with_search
from omaha_env import Agent, Rules
from omaha_env.analysis import all_holes, probabilities_with, reach_probabilities
from omaha_experiments import exploit
from omaha_experiments.attacks.estimate import Estimate, Gain
from omaha_experiments.attacks.playing import deal, play_hands
from omaha_experiments.attacks.processes import Processes
from omaha_experiments.attacks.public_tree import Board, Node, payoffs
from omaha_experiments.attacks.rollout import RolloutWithRiver
from omaha_experiments.attacks.sampling import roulette
from omaha_experiments.tournaments.director import tournament
from omaha_experiments.workers import torch_threads

SEED = 20_261_230  # deals that guided no setting
_RARE = 1e-6  # of the deals: a rarer line is not followed


def timed(name: str, rules: Rules, scale: float) -> str:
    """The first decision of each river of self-play, from nothing, on one core."""
    agent, tables, seconds = load(f"{name}+search"), deal(rules, int(300 * scale), SEED), []
    with torch_threads(1):
        for row in play_hands(tables, agent.blueprint, np.random.default_rng(SEED), until_river=True):
            start = time.perf_counter()
            agent.probabilities(tables.view([row]))
            seconds.append(1000 * (time.perf_counter() - start))
    return f"mean {np.mean(seconds[1:]):.0f} ms, nine in ten within {np.quantile(seconds[1:], 0.9):.0f}"


def river(name: str, rules: Rules, scale: float) -> str:
    settings = {"seed": SEED, "methods": "river-best-response", "hands": int(30_000 * scale), "workers": None}
    return ", with search ".join(figure(exploit(own, rules, **settings)["bound"]) for own in (name, f"{name}+search"))


def match(name: str, rules: Rules, scale: float) -> str:
    results = tournament([f"{name}+search"], rules, int(12_000 * scale), SEED, field=[name], workers=None)
    return figure(results["standings"][0])


def _value(agents: dict[int, Agent], node: Node, board: Board, reach: dict[int, np.ndarray], seat: int) -> float:
    """What a seat wins on a river, summed over the pairs of hands that come to a node."""
    if node.seat is None:
        return float(reach[seat] @ payoffs(node, board, seat, reach[1 - seat][None])[0])
    rows, total = np.flatnonzero(reach[node.seat]), 0.0
    moves, probs = probabilities_with(agents[node.seat], node.view_on(board), 0 * rows, board.holes[rows])
    for move in np.unique(moves[probs > 0]).tolist():
        onward = np.zeros_like(reach[seat])
        onward[rows] = reach[node.seat][rows] * (probs * (moves == move)).sum(1)
        if onward.sum() * reach[1 - node.seat].sum() > _RARE:
            total += _value(agents, node.child(move), board, reach | {node.seat: onward}, seat)
    return total


def _river_gains(name: str, rules: Rules, seed: int) -> Gain:
    """Until the river both play alike, so search wins just what it gains there over the agent's own play."""
    agent, tables, rng, won = load(f"{name}+search"), deal(rules, 128, seed), np.random.default_rng(seed), 0.0
    rows = play_hands(tables, agent.blueprint, rng, until_river=True)
    pots = tables.view(rows).pot.astype(float)
    for row, weight in zip(rows, roulette(pots, pots.sum() / 2, rng) / pots, strict=True):
        if weight:
            hand = tables.hand(row)
            holes = all_holes(
                [card for card in range(52) if card not in hand.board], rng.choice(178_365, 2000, replace=False)
            )
            reach = {seat: reach_probabilities(agent.blueprint, hand.view(), [seat], holes[None])[0] for seat in (0, 1)}
            reach = {seat: own / own.sum() for seat, own in reach.items()}
            root, board = Node(hand, lambda view: []), Board(hand.board, holes, [], rules.split)
            both = sum(_value({seat: agent, 1 - seat: agent.blueprint}, root, board, reach, seat) for seat in (0, 1))
            won += weight * both / 2 / (reach[0] @ board.showdown.unblocked(reach[1])) / rules.blinds[1]
    return Gain(len(tables), won)


def gain(name: str, rules: Rules, scale: float) -> str:
    """The same as `match`, with far less noise: each river is played for 2,000 hands of each seat at once."""
    estimate = Estimate()
    with Processes(2) as processes:
        for found in processes.map(functools.partial(_river_gains, name, rules), range(SEED, SEED + int(120 * scale))):
            estimate.add(found)
    return figure(estimate.to_dict())


def early(name: str, rules: Rules, scale: float) -> str:
    """One run gives both figures, so they share their deals, early moves and samples."""
    attack, estimates = RolloutWithRiver(load(f"{name}+search"), rules), [Estimate() for _ in range(3)]
    surveyed = exploit(name, rules, seed=0, methods="river-best-response", hands=4000)["bound"]["bb_per_100"]
    (tried := Estimate()).add(Gain(100, surveyed))
    attack.prepare({"river-best-response": tried})
    with Processes(2) as processes:
        for found in processes.map(attack, ((attack.BATCH, SEED + number) for number in range(int(300 * scale)))):
            for estimate, won in zip(estimates, (found.won + found.saved, found.won, found.saved), strict=True):
                estimate.add(Gain(found.hands, won))
    return "{}, with search {}, so {} less".format(*(figure(estimate.to_dict()) for estimate in estimates))


def small_turn(folder: Path) -> None:
    def lost(agent: Agent) -> float:
        return exploit(agent, methods="exact", workers=None)["bound"]["bb_per_100"]

    for decisions in (100_000, 500_000, 2_000_000):
        agent = trained("turn", decisions, folder)
        print(
            f"small-turn, {decisions:,} decisions: {lost(agent):.1f}, with search {lost(with_search(agent)):.1f}",
            flush=True,
        )


def main() -> None:
    parts = {"time": timed, "river": river, "match": match, "gain": gain, "early": early}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=[*parts, "small-turn"], default=[*parts, "small-turn"])
    parser.add_argument("--agent", default="champion")
    parser.add_argument("--betting", nargs="*", default=["limit", "pot-limit"])
    parser.add_argument("--split", default="hi-lo")
    parser.add_argument("--scale", type=float, default=1.0, help="of the number of hands")
    parser.add_argument("--folder", type=Path, default=Path("runs/small-games"))
    arguments = parser.parse_args()
    print(machine())
    for name in arguments.only:
        if name == "small-turn":
            small_turn(arguments.folder)
        for betting in arguments.betting * (name in parts):
            found = parts[name](arguments.agent, Rules(betting, arguments.split), arguments.scale)
            print(f"{name}, {betting}: {found}", flush=True)


if __name__ == "__main__":
    main()

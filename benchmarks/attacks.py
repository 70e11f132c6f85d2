"""What each attack finds of the exact exploitability, in the shipped small games.

python -m benchmarks.attacks [--games river turn flop pot-limit] [--minutes 1] [--folder runs/small-games]

Agents that the folder already holds are not trained again.
"""

import argparse
import time
from pathlib import Path

from benchmarks.timing import machine
from omaha_agents import load
from omaha_experiments import exploit, run
from omaha_experiments.attacks.exact import Exact

SEED = 20_261_229  # deals that guided no setting
METHODS = ("best-response", "local-best-response", "river-best-response", "rollout")
COLUMNS = (*METHODS, "best-response+river", "rollout+river")
GAMES = {
    "river": ("small-river", {}),
    "turn": ("small-turn", {}),
    "flop": ("small-flop", {}),
    "pot-limit": ("small-river", {"rules.betting": "pot-limit", "rules.stack": 100}),
}
BUDGETS = {"100,000 decisions": 100_000, "2 million decisions": 2_000_000}


def figure(attack: dict | None) -> str:
    return "" if attack is None else f"{attack['bb_per_100']:.1f} ± {attack['ci95'][1] - attack['bb_per_100']:.1f}"


def trained(game: str, decisions: int, folder: Path) -> object:
    config, changes = GAMES[game]
    settings = {"train.decisions": decisions, "train.evaluation": False, "tournament": False, "exploit": False}
    return load(run(config, folder / f"{game}-{decisions}", changes | settings)["folder"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="*", choices=GAMES, default=list(GAMES))
    parser.add_argument("--minutes", type=float, default=1.0, help="for the attacks on each agent")
    parser.add_argument("--folder", type=Path, default=Path("runs/small-games"))
    arguments, above, intervals = parser.parse_args(), 0, 0
    print(machine(), "\n| Game | Agent | Exact | Bound | Share |", " | ".join(COLUMNS), "|")
    for game in arguments.games:
        agents = {name: trained(game, decisions, arguments.folder) for name, decisions in BUDGETS.items()}
        rules = next(iter(agents.values())).rules
        for name, agent in ({"`random`": "random"} | agents).items():
            start = time.monotonic()
            exact = exploit(agent, rules, methods="exact", workers=None)["bound"]
            seconds, truth = time.monotonic() - start, exact["bb_per_100"]
            found = exploit(agent, rules, arguments.minutes, SEED, methods=METHODS, bet_sizes=Exact.SIZES, workers=None)
            attacks, bound = {attack["method"]: attack for attack in found["attacks"]}, found["bound"]
            above += sum(attack["ci95"][0] > round(truth, 4) for attack in attacks.values())
            intervals += len(attacks)
            cells = [
                game,
                name,
                f"{truth:.1f}",
                f"{figure(bound)}, {bound['method']}",
                f"{bound['bb_per_100'] / truth:.0%}",
            ]
            print("|", " | ".join([*cells, *(figure(attacks.get(method)) for method in COLUMNS)]), "|", flush=True)
        print(f"{game}: {exact['information_sets']:,} information sets, solved in {seconds:.1f} s", flush=True)
    print(f"{above} of {intervals} intervals lie above the exact value; chance allows one in 40.")


if __name__ == "__main__":
    main()

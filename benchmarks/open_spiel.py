"""Our NFSP and Deep CFR beside OpenSpiel's own, through the small river game, by exact exploitability.

python -m benchmarks.open_spiel [--minutes 10] [--only nfsp deep-cfr]

Theirs get the minutes and ours a tenth, both on one core and with the `compact` encoding.
"""

import argparse
import time
from typing import Any

import numpy as np
import pyspiel
import torch
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import deep_cfr, nfsp

import omaha_env.open_spiel  # noqa: F401 (registers the game)
from benchmarks.timed_training import train_for
from benchmarks.timing import machine
from omaha_agents import from_torch
from omaha_env import Agent, View, sample_moves
from omaha_experiments import exploit
from omaha_experiments.config.files import read_draft
from omaha_experiments.config.train import TrainSection

RULES = read_draft("small-river").validate().rules.build()
GAME = {name: getattr(RULES, name) for name in ("betting", "first_street", "ante", "board", "deck")}


class ByPosition:
    """OpenSpiel's NFSP has a network for each player."""

    def __init__(self, button: Any, other: Any) -> None:
        self.agents = button, other

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        (moves, first), (_, second) = (agent.probabilities(view) for agent in self.agents)
        return moves, np.where((view.seat == view.button)[:, None], first, second)

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        return sample_moves(*self.probabilities(view), rng)


def their_nfsp(game: Any, seconds: float) -> Agent:
    """Its Leduc example's settings are for 20 million hands. These learn sooner: Adam, and a fresher target network."""
    env, start = rl_environment.Environment(game), time.process_time()
    settings = {"optimizer_str": "adam", "rl_learning_rate": 1e-3, "sl_learning_rate": 1e-3, "epsilon_start": 0.06}
    settings |= {"epsilon_end": 0.001, "epsilon_decay_duration": 20_000_000, "replay_buffer_capacity": 200_000}
    size, actions = game.information_state_tensor_size(), game.num_distinct_actions()
    agents = [nfsp.NFSP(player, size, actions, [128], 2_000_000, 0.1, seed=player, **settings) for player in (0, 1)]
    env.seed(0)
    while time.process_time() - start < seconds:
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.observations["current_player"]].step(step).action])
        for agent in agents:
            agent.step(step)
    return ByPosition(*(from_torch(agent._avg_network, "compact", rules=RULES) for agent in agents))


def their_deep_cfr(game: Any, seconds: float) -> Agent:
    """With its example's settings. Its policy network is fitted once, after the time is up."""
    sizes = {"batch_size_advantage": 256, "batch_size_strategy": 256, "memory_capacity": 100_000}
    steps = {"num_iterations": 1, "num_traversals": 375, "advantage_network_train_steps": 375, "learning_rate": 1e-3}
    solver, start = deep_cfr.DeepCFRSolver(game, (64,), (64,), **sizes, **steps), time.process_time()
    while time.process_time() - start < seconds:
        solver.solve()
    solver._policy_network_train_steps = 2500
    solver._reinitialize_policy_network()
    solver._learn_strategy_network()
    return from_torch(solver._policy_network.model[:-1], "compact", rules=RULES)  # without its softmax


def lost(agent: Any) -> float:
    return exploit(agent, RULES, methods="exact")["bound"]["bb_per_100"]


def main() -> None:
    peers = {"nfsp": their_nfsp, "deep-cfr": their_deep_cfr}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10.0)
    parser.add_argument("--only", nargs="*", choices=peers, default=list(peers))
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    print(f"{machine()}. `random` loses {lost('random'):.1f} bb/100.")
    print("| Algorithm | OpenSpiel's | Ours, in a tenth of the time |")
    for name in arguments.only:
        ours = train_for(6 * arguments.minutes, RULES, TrainSection(algorithm=name), 0)[0]
        theirs = peers[name](pyspiel.load_game("omaha_hilo", GAME | {"encoding": "compact"}), 60 * arguments.minutes)
        print(f"| `{name}` | {lost(theirs):.1f} | {lost(ours):.1f} |", flush=True)


if __name__ == "__main__":
    main()

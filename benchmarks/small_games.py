"""The policy-gradient learner on games whose equilibrium is known, scored by OpenSpiel's exact exploitability.

python -m benchmarks.small_games [--seeds 3]
"""

import argparse
import time

import numpy as np
import pyspiel
import torch
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability

from omaha_experiments.config.train import TrainSection
from omaha_experiments.training.generators import own_torch
from omaha_experiments.training.networks import mlp
from omaha_experiments.training.policy_gradient.algorithm import PolicyGradient
from omaha_experiments.training.trajectories import Trajectories, Turn, play_round
from omaha_experiments.training.workers import Workers

CHANCE, OVER = -1, -4  # OpenSpiel's numbers for the player to act
BUDGETS = {"kuhn_poker": 3_000_000, "leduc_poker": 20_000_000}
# With so few hands, a best response jumps from one pure play to another, so these games need a firmer hand than Omaha.
SETTINGS = TrainSection(
    algorithm="regularised-pg",
    network=[64, 64],
    rollout=1,
    entropy=0.06,
    last_entropy=0.08,
    pull=0.6,
    exploration=0.05,
    gae_lambda=1,
    sample_share=1,
)


class TreeTables:
    """A `Game` made by walking the whole tree of a small two-player OpenSpiel game once."""

    def __init__(self, game: pyspiel.Game, count: int, seed: int) -> None:
        self._count, self._rng, self._most = count, np.random.default_rng(seed), game.max_utility()
        states, width = [game.new_initial_state()], max(game.num_distinct_actions(), game.max_chance_outcomes())
        children, chances = [], []
        for state in states:  # it grows as it is walked
            children.append(np.zeros(width, int))
            chances.append(np.zeros(width))
            for action in state.legal_actions():
                children[-1][action] = len(states)
                states.append(state.child(action))
            for action, chance in state.chance_outcomes() if state.is_chance_node() else ():
                chances[-1][action] = chance
        self._children, self._bounds = np.array(children), np.cumsum(chances, 1)
        self._seats = np.array([int(state.current_player()) for state in states])
        self._returns = np.array([state.returns() for state in states])
        self._known = np.zeros((len(states), 2, game.information_state_tensor_size()), np.float32)
        self._masks = np.zeros((len(states), game.num_distinct_actions()), bool)
        for node in np.flatnonzero(self._seats >= 0):
            self._known[node] = [states[node].information_state_tensor(seat) for seat in (0, 1)]
            self._masks[node] = states[node].legal_actions_mask()

    def deal(self) -> Turn:
        self._nodes = np.zeros(self._count, int)
        return self._turn()

    def play(self, actions: np.ndarray) -> Turn:
        self._nodes[self._rows] = self._children[self._nodes[self._rows], actions]
        return self._turn()

    def scores(self) -> np.ndarray:
        return self._returns[self._nodes]

    def _turn(self) -> Turn:
        while len(rows := np.flatnonzero(self._seats[self._nodes] == CHANCE)):
            bounds = self._bounds[self._nodes[rows]]
            drawn = (bounds <= self._rng.random((len(rows), 1)) * bounds[:, -1:]).sum(1)
            self._nodes[rows] = self._children[self._nodes[rows], drawn]
        self._rows = rows = np.flatnonzero(self._seats[self._nodes] != OVER)
        nodes = self._nodes[rows]
        seats, mask, pot = (
            self._seats[nodes],
            self._masks[nodes],
            np.full(len(rows), self._most**0.5, np.float32),
        )  # a typical one
        own, other = self._known[nodes, seats], self._known[nodes, 1 - seats]
        stakes = np.float32(self._most) * mask
        return Turn(rows, seats, own, mask, np.hstack([own, other]), pot, stakes, np.zeros(len(rows), np.float32))

    def collect(self, network: torch.nn.Module, exploration: float) -> Trajectories:
        return play_round(self, network, exploration, self._rng, torch.device("cpu"))


def exploitability_of(name: str, decisions: int, seed: int) -> float:
    """Half of NashConv, in chips a hand, of the averaged weights."""
    game = pyspiel.load_game(name)
    size, tables = game.information_state_tensor_size(), TreeTables(game, SETTINGS.tables, seed)
    with own_torch(1):
        torch.manual_seed(seed)
        actions, played = game.num_distinct_actions(), 0
        actor, critic = (mlp([inputs, *SETTINGS.widths, actions]) for inputs in (size, 2 * size))
        learner = PolicyGradient(actor, critic, actions, SETTINGS, seed, Workers())
        while played < decisions:
            played += learner.learn([tables.collect], played / decisions)[0]
        table = policy.TabularPolicy(game)
        logits = learner.average(torch.tensor([state.information_state_tensor() for state in table.states]))
    legal = torch.from_numpy(table.legal_actions_mask == 1)
    table.action_probability_array = logits.double().masked_fill(~legal, -np.inf).softmax(1).numpy()
    return exploitability.exploitability(game, table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    for seed in range(parser.parse_args().seeds):
        for name, decisions in BUDGETS.items():
            start = time.process_time()
            figure = exploitability_of(name, decisions, seed)
            print(
                f"{name}, seed {seed}: {figure:.4f} after {decisions:,} decisions, {time.process_time() - start:.0f} s"
            )


if __name__ == "__main__":
    main()

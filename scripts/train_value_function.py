"""Trains the network of `LearnedLuck`, by making the variance of corrected results least (White and Bowling, 2009).

python -m scripts.train_value_function AGENT ... [--deals N] [--epochs N]

Each batch of deals is played both ways round by two of the agents, in one of several games. docs/tournaments.md
names the agents behind the shipped weights.
"""

import argparse
import warnings
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

import omaha_agents
from omaha_env import Luck, Rules, Tables, sample_moves
from omaha_env.analysis.learned_luck import WEIGHTS_FILE, LearnedLuck
from omaha_env.game import checked_probabilities

WIDTHS, DEALS, LEVELS = (128, 64), 1024, 255  # inputs lie between 0 and 1, and are kept as bytes
VARIANTS = [{}] * 7 + [{"min_stack": 100, "stack": 3000}, {"min_stack": 100, "stack": 600}, {"split": "high"}]
GAMES = [Rules(betting, **variant) for variant in VARIANTS for betting in ("pot-limit", "no-limit")]


class Match(NamedTuple):
    """The first agent's result in each deal, less the luck that `Luck` finds, and what the network is asked."""

    game: int
    results: torch.Tensor
    deals: torch.Tensor
    inputs: torch.Tensor
    stakes: torch.Tensor


class Recorder(LearnedLuck):
    def __init__(self, tables: Tables, seed: int, seat: int, asked: list) -> None:
        self.seat, self.asked = seat, asked
        super().__init__(tables, seed)

    def _add(self, term: int, rows: np.ndarray, seats: np.ndarray, inputs: np.ndarray, stakes: np.ndarray) -> None:
        stakes = stakes * np.where(seats == self.seat, 1, -1)[:, None, None]
        inputs = np.rint(LEVELS * inputs).astype(np.uint8)
        flat = (array.reshape(-1, array.shape[2]) for array in (inputs, stakes.astype(np.float32)))
        self.asked.append((rows.repeat(inputs.shape[1]), *flat))


def play(agents: list, game: int, seed: int) -> Match:
    rng, results, asked = np.random.default_rng(seed), np.zeros(DEALS), []
    for seat in range(2):
        tables = Tables(GAMES[game], DEALS, seed, None, deal_on=False)
        luck, to_act = Recorder(tables, seed, seat, asked), tables.reset().seat
        while (to_act >= 0).any():
            for index, agent in enumerate(agents):
                if len(rows := np.flatnonzero(to_act == seat ^ index)):
                    options = checked_probabilities(agent, tables.view(rows))
                    luck.note_draws(*options, moves := sample_moves(*options, rng), rows)
                    to_act = tables.play(moves, rows).seat
        results += tables.payoffs()[:, seat] - luck.terms[:, seat, : len(Luck.TERMS)] @ Luck.WEIGHTS
    columns = (torch.from_numpy(np.concatenate(column)) for column in zip(*asked, strict=True))
    return Match(game, torch.tensor(results - results.mean(), dtype=torch.float32), *columns)


def left_over(network: nn.Module, match: Match) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        outputs = network(match.inputs.to(torch.bfloat16) / LEVELS - 0.5)
    return match.results.index_add(0, match.deals, -(outputs.float() * match.stakes).sum(1))


def train(matches: list[Match], epochs: int, widths: tuple[int, ...] = WIDTHS) -> nn.Sequential:
    sizes = [matches[0].inputs.shape[1], *widths]
    hidden = [part for size, width in zip(sizes, widths, strict=False) for part in (nn.Linear(size, width), nn.ReLU())]
    network = nn.Sequential(*hidden, nn.Linear(widths[-1], matches[0].stakes.shape[1]))
    nn.init.zeros_(network[-1].weight), nn.init.zeros_(network[-1].bias)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, epochs * len(matches), pct_start=0.05)
    matches = [match for match in matches if match.results.var() > 1e-6]  # replays cancel all between sure equals
    held_out, matches = matches[::20], [match for index, match in enumerate(matches) if index % 20]
    for epoch in range(epochs):
        for index in torch.randperm(len(matches)):
            match = matches[index]
            optimiser.zero_grad()
            (left_over(network, match).square().mean() / match.results.square().mean()).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step(), schedule.step()
        with torch.no_grad():
            left = np.mean([left_over(network, match).var() / match.results.var() for match in held_out])
        print(f"epoch {epoch + 1}: {left:.1%} of the variance is left, in matches that it does not learn from")
    return network


def save(network: nn.Sequential) -> None:
    arrays = {}
    for depth, layer in enumerate(network[::2]):
        weights, bias = layer.weight.detach().numpy().T, layer.bias.detach().numpy()
        arrays |= {f"weights{depth}": weights.copy(), f"bias{depth}": bias - 0.5 * weights.sum(0) * (depth == 0)}
    np.savez(WEIGHTS_FILE, **{name: array.astype(np.float32) for name, array in arrays.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+", help="Each must give its probabilities. Name one twice to see more of it.")
    parser.add_argument("--deals", type=int, default=300_000)
    parser.add_argument("--epochs", type=int, default=8)
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    warnings.simplefilter("ignore", omaha_agents.OutsideTraining)
    torch.manual_seed(0)
    agents = [omaha_agents.load(name) for name in arguments.agents]
    matches = [
        play([agents[index] for index in rng.integers(len(agents), size=2)], int(rng.integers(len(GAMES))), seed)
        for seed in range(10**6, 10**6 + arguments.deals // DEALS)  # far from the seeds that people use
    ]
    save(train(matches, arguments.epochs))


if __name__ == "__main__":
    main()

"""The running average of a policy's weights, which both policy gradients keep as their reference and their agent."""

from collections.abc import Sequence

import torch
from torch import nn

from omaha_agents.networks import NetworkAgent
from omaha_env import Rules
from omaha_experiments.training.job import TrainingJob


def newest_share(updates: int, recency: float) -> float:
    """So that update n weighs about n to the power `recency` in the average. `updates` counts the newest."""
    return (recency + 1) / (recency + updates)


@torch.no_grad()
def update_average(average: nn.Module, policy: nn.Module, share: float) -> None:
    for mean, weights in zip(average.parameters(), policy.parameters(), strict=True):
        mean.lerp_(weights, share)
    for kept, buffer in zip(average.buffers(), policy.buffers(), strict=True):
        kept.copy_(buffer)


def agent_for_games(network: nn.Module, job: TrainingJob, games: Sequence[Rules]) -> NetworkAgent:
    """It records them all, and the first is its default."""
    first, *others = dict.fromkeys(games)
    sizes, largest = job.settings.bet_sizes, job.settings.largest_bet
    return NetworkAgent(network, job.encoding, sizes, first, other_games=others, largest_bet=largest)

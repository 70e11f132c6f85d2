"""The running average of a policy's weights, which both policy gradients keep as their reference and their agent."""

from collections.abc import Sequence

import torch
from torch import nn

from omaha_agents.networks import NetworkAgent
from omaha_env import Rules
from omaha_experiments.training.job import TrainingJob


@torch.no_grad()
def update_average(average: nn.Module, policy: nn.Module, updates: int, recency: float) -> None:
    """Update n weighs about n to the power `recency`. `updates` counts this one."""
    for mean, weights in zip(average.parameters(), policy.parameters(), strict=True):
        mean.lerp_(weights, (recency + 1) / (recency + updates))
    for kept, buffer in zip(average.buffers(), policy.buffers(), strict=True):
        kept.copy_(buffer)


def agent_for_games(network: nn.Module, job: TrainingJob, games: Sequence[Rules]) -> NetworkAgent:
    """It records them all, and the first is its default."""
    first, *others = dict.fromkeys(games)
    return NetworkAgent(network, job.encoding, job.settings.bet_sizes, first, other_games=others)

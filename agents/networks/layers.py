"""The layers that we add to torch's."""

from typing import Any

import torch
from torch import nn


class AsFloats(nn.Module):
    """Lets a network of floats take any encoding."""

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations.float()


class Normalize(nn.Module):
    """What SB3's `VecNormalize` does to observations."""

    mean: torch.Tensor
    deviation: torch.Tensor
    clip: torch.Tensor

    def __init__(self, mean: Any, deviation: Any, clip: Any) -> None:
        super().__init__()
        for name, values in (("mean", mean), ("deviation", deviation), ("clip", clip)):
            self.register_buffer(name, torch.as_tensor(values, dtype=torch.float32).clone())

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return ((observations - self.mean) / self.deviation).clamp(-self.clip, self.clip)


def layers_of(network: nn.Module) -> list[nn.Module]:
    """The layers of nested `Sequential`s, without those that change no flat observation."""
    if type(network) is nn.Sequential:
        return [layer for part in network for layer in layers_of(part)]
    return [] if type(network) in (AsFloats, nn.Flatten, nn.Identity, nn.Dropout) else [network]

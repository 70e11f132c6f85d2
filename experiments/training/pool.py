"""A learner's earlier selves."""

from collections import deque
from typing import Any

import numpy as np
from torch import nn

from omaha_experiments.training.states import Tensors


def weights_of(network: nn.Module) -> Tensors:
    return {name: tensor.cpu().clone() for name, tensor in network.state_dict().items()}


class Pool:
    """The weights of the newest `size` snapshots."""

    def __init__(self, first: nn.Module, size: int) -> None:
        self._weights = deque([weights_of(first)], size)

    def add(self, network: nn.Module) -> None:
        self._weights.append(weights_of(network))

    def draw(self, rng: np.random.Generator) -> Tensors:
        return self._weights[rng.integers(len(self._weights))]

    def state_dict(self) -> list[Tensors]:
        return list(self._weights)

    def load_state_dict(self, state: list[Any]) -> None:
        self._weights = deque(state or self._weights, self._weights.maxlen)

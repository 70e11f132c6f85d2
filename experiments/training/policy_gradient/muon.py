"""Muon (Jordan et al., 2024): momentum whose singular values are all brought near 1 before each step.

Torch's own needs a recent release and works in bfloat16, which most processors are slow at.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import nn

_DECAY = 0.05  # its steps never shrink, so without this the weights would wander ever larger
_POLYNOMIAL = (3.4445, -4.7750, 2.0315)  # the authors', for the Newton-Schulz iteration
_ITERATIONS = 5


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class Muon(torch.optim.Optimizer):
    """For matrices. Its steps are scaled to about the size of Adam's, so the two share a learning rate."""

    def __init__(
        self, matrices: Iterable[torch.Tensor], momentum: float = 0.9, dtype: torch.dtype = torch.float32
    ) -> None:
        super().__init__([{"params": list(matrices)}], {"lr": 0.0})
        self._momentum, self._dtype = momentum, dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                if matrix.grad is None:
                    continue
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - self._momentum)
                direction = _orthogonal(matrix.grad.lerp(momentum, self._momentum).to(self._dtype))
                matrix.mul_(1 - _DECAY * group["lr"])
                matrix.add_(direction, alpha=-0.2 * group["lr"] * max(matrix.shape) ** 0.5)


def split_for_muon(networks: Iterable[nn.Module], outputs: int) -> tuple[list[torch.Tensor], list[torch.Tensor]]:
    """The hidden matrices, and the parameters that are for Adam: biases, norms, embeddings and the output layers."""
    hidden: list[torch.Tensor] = []
    embeddings: set[torch.Tensor] = set()
    last: list[torch.Tensor] = []
    for network in networks:
        heads = [part for part in network.modules() if isinstance(part, nn.Linear) and part.out_features == outputs]
        head = list(heads[-1].parameters()) if heads else []
        embeddings |= {part.weight for part in network.modules() if isinstance(part, nn.Embedding | nn.EmbeddingBag)}
        hidden += [part for part in network.parameters() if part not in set(head)]
        last += head
    matrices = [part for part in hidden if part.ndim == 2 and part not in embeddings]
    return matrices, [part for part in hidden if part not in set(matrices)] + last

"""A network of two towers, one for the hand and one for the public state, whose dot products are its outputs.

A hand's embedding serves every betting line, and a public state's serves every hand. So whole ranges can be followed
through a betting tree for little more than the cost of those dot products.
"""

import functools

import numpy as np
import torch
from torch import Tensor, nn

from omaha_env import CALL, Rules, Tables, encode
from omaha_env.encodings import PARTS
from omaha_env.plumbing import whole

ENCODING = "compact-v1"
_BOARD, _PUBLIC, SIZE = PARTS["board"].stop, PARTS["betting"].stop, PARTS["hand"].stop
_MOST_LAYERS, _WIDEST = 16, 4096


@functools.cache
def _typical_observations() -> Tensor:
    """From hands that nobody folds."""
    tables, rng, seen = Tables(Rules("no-limit", min_stack=200, stack=2000), 512, 0, None), np.random.default_rng(0), []
    tables.reset()
    for _ in range(20):
        seen.append(encode(view := tables.view(), ENCODING))
        raises = np.minimum(view.min_raise + rng.integers(view.pot), view.max_raise)
        tables.play(np.where(rng.random(len(view)) < 0.3, raises, CALL))
    return torch.from_numpy(np.vstack(seen))


def _linear(inputs: int, outputs: int, gain: float = 2**0.5) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    if not layer.weight.is_meta:
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)
    return layer


def _hidden(inputs: int, width: int, layers: int) -> list[nn.Module]:
    sizes = [inputs] + [width] * (layers - 1)
    return [part for size in sizes for part in (_linear(size, width), nn.ReLU(inplace=True))]


class TwoTower(nn.Module):
    """For `compact-v1`. Each tower has `layers` hidden layers of its width, and ends in embeddings of `features`."""

    offset: Tensor
    factor: Tensor

    def __init__(
        self,
        inputs: int,
        outputs: int,
        hand_width: int = 256,
        public_width: int = 256,
        layers: int = 3,
        features: int = 96,
    ) -> None:
        super().__init__()
        if inputs != SIZE:
            raise ValueError(f"two-tower reads the {ENCODING} encoding.")
        given = {"hand_width": hand_width, "public_width": public_width, "layers": layers, "features": features}
        self.options = {
            name: whole(value, name, 1, _MOST_LAYERS if name == "layers" else _WIDEST) for name, value in given.items()
        }
        self.outputs, self.features, self._scale = outputs, features, 2.4 / features**0.5
        hand_layers = _hidden(_BOARD + SIZE - _PUBLIC, hand_width, layers)
        self.hand_tower = nn.Sequential(*hand_layers, _linear(hand_width, features, 1))
        self.public_tower = nn.Sequential(*_hidden(_PUBLIC, public_width, layers))
        self.head = _linear(public_width, outputs * features, 0.1)
        typical = torch.empty(2, SIZE) if self.head.weight.is_meta else _typical_observations()
        self.register_buffer("factor", 0.7 / (typical.std(0) + 0.15))  # a rare flag must not become huge
        self.register_buffer("offset", -typical.mean(0) * self.factor)

    def standardised(self, obs: Tensor, part: str | None = None) -> Tensor:
        """Observations, or one of their `PARTS`, as the towers take them."""
        columns = PARTS[part] if part else slice(None)
        return torch.addcmul(self.offset[columns], obs, self.factor[columns])

    def embed_hands(self, boards_and_hands: Tensor) -> Tensor:
        """(rows, features), from those two standardised parts side by side."""
        return self.hand_tower(boards_and_hands) * self._scale

    def forward(self, obs: Tensor) -> Tensor:
        obs = self.standardised(obs)
        public, hands = obs[:, :_PUBLIC], self.embed_hands(torch.hstack([obs[:, :_BOARD], obs[:, _PUBLIC:]]))
        # Attacks and search ask about many hands in one public state, which is then worked out once.
        first = torch.ones(len(obs), dtype=torch.bool, device=obs.device)
        first[1:] = (public[1:] - public[:-1]).abs_().amax(1) != 0
        states = self.head(self.public_tower(public[first])).unflatten(1, (self.outputs, self.features))
        if len(states) == 1:
            return hands @ states[0].T
        return ((states if len(states) == len(obs) else states[first.cumsum(0) - 1]) * hands[:, None]).sum(2)

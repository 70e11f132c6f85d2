"""A network of two towers, one for the hand and one for the public state, whose dot products are its outputs.

A hand's embedding serves every betting line, and a public state's serves every hand. So whole ranges can be followed
through a betting tree for little more than the cost of those dot products.
"""

import functools

import numpy as np
import torch
from torch import Tensor, nn

from omaha_env import CALL, Rules, Tables, encode
from omaha_env.encodings import COMPACT_V1_PARTS
from omaha_env.plumbing import whole

ENCODING = "compact-v1"
_BOARD, _PUBLIC, SIZE = COMPACT_V1_PARTS["board"].stop, COMPACT_V1_PARTS["betting"].stop, COMPACT_V1_PARTS["hand"].stop
_MOST_LAYERS, _WIDEST = 16, 4096


@functools.cache
def _typical_observations() -> tuple[Tensor, Tensor]:
    """Their standard deviation and mean, in hands that nobody folds."""
    tables, rng, seen = Tables(Rules("no-limit", min_stack=200, stack=2000), 512, 0, None), np.random.default_rng(0), []
    tables.reset()
    for _ in range(20):
        seen.append(encode(view := tables.view(), ENCODING))
        raises = np.minimum(view.min_raise + rng.integers(view.pot), view.max_raise)
        tables.play(np.where(rng.random(len(view)) < 0.3, raises, CALL))
    return torch.std_mean(torch.from_numpy(np.vstack(seen)), 0)


def _linear(inputs: int, outputs: int, gain: float = 2**0.5) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    if not layer.weight.is_meta:
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)
    return layer


def _hidden(inputs: int, width: int, layers: int) -> list[nn.Module]:
    sizes = [inputs] + [width] * (layers - 1)
    return [part for size in sizes for part in (_linear(size, width), nn.ReLU(inplace=True))]


@functools.cache
def _projection() -> np.ndarray:
    """Of an observation to two numbers, which tell apart public states and hands on boards."""
    projection = np.random.default_rng(0).random((SIZE, 2))
    projection[_PUBLIC:, 0] = projection[_BOARD:_PUBLIC, 1] = 0
    return projection


def _distinct(obs: Tensor) -> list[tuple[Tensor, Tensor | slice]]:
    """Rows for each tower, and where each observation is among them. Attacks and search repeat both a great deal."""
    if len(obs) < 2 or not obs.is_cpu or obs.requires_grad:
        return [(obs, slice(None))] * 2
    found: list[tuple[Tensor, Tensor | slice]] = []
    for keys in (obs.double() @ torch.from_numpy(_projection())).numpy().T:
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        found.append((obs, slice(None)) if len(first) == len(obs) else (obs[first], torch.from_numpy(which)))
    return found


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
        deviation, mean = torch.empty(2, SIZE) if self.head.weight.is_meta else _typical_observations()
        self.register_buffer("factor", 0.7 / (deviation + 0.15))  # a rare flag must not become huge
        self.register_buffer("offset", -mean * self.factor)

    def standardised(self, obs: Tensor, columns: slice = slice(None)) -> Tensor:
        """Observations, or these columns of them, as the towers take them."""
        return torch.addcmul(self.offset[columns], obs, self.factor[columns])

    def embed_hands(self, boards_and_hands: Tensor) -> Tensor:
        """(rows, features), from those two standardised parts side by side."""
        return self.hand_tower(boards_and_hands) * self._scale

    def forward(self, obs: Tensor) -> Tensor:
        (public, which_public), (cards, which_cards) = _distinct(obs)
        public = self.standardised(public[:, :_PUBLIC], slice(_PUBLIC))
        cards = self.standardised(cards)
        hands = self.embed_hands(torch.hstack([cards[:, :_BOARD], cards[:, _PUBLIC:]]))[which_cards]
        states = self.head(self.public_tower(public)).unflatten(1, (self.outputs, self.features))
        return hands @ states[0].T if len(states) == 1 else torch.bmm(hands[:, None], states[which_public].mT)[:, 0]

"""Nested state, as in a `state_dict`, taken apart into tensors and JSON so that storing it needs no pickle."""

import json
from typing import Any

import numpy as np
import safetensors.torch
import torch

from omaha_env.plumbing import brief

Tensors = dict[str, torch.Tensor]


def flatten(state: Any, tensors: Tensors, path: str = "") -> Any:
    """Plain data, with the arrays moved into `tensors`. Every dictionary in it says what it stands for."""
    if isinstance(state, torch.Tensor | np.ndarray):
        name = f"{len(tensors)}{path}"
        tensors[name] = (
            (state.detach().cpu() if torch.is_tensor(state) else torch.tensor(state.copy())).clone().contiguous()
        )
        return {"tensor" if torch.is_tensor(state) else "array": name}
    if isinstance(state, dict):
        return {
            "dict": [[flatten(key, tensors), flatten(part, tensors, f"{path}.{key}")] for key, part in state.items()]
        }
    if isinstance(state, list | tuple):
        parts = [flatten(part, tensors, f"{path}.{index}") for index, part in enumerate(state)]
        return parts if isinstance(state, list) else {"tuple": parts}
    if isinstance(state, np.generic):
        return state.item()
    if state is None or isinstance(state, int | float | str):
        return state
    raise ValueError(f"A checkpoint holds tensors, arrays and plain data, but {path.lstrip('.')} is {brief(state)}.")


def unflatten(data: Any, tensors: Tensors) -> Any:
    if isinstance(data, list):
        return [unflatten(part, tensors) for part in data]
    if not isinstance(data, dict):
        return data
    [(kind, contents)] = data.items()
    if kind in ("tensor", "array"):
        return tensors[contents] if kind == "tensor" else tensors[contents].numpy()
    return (dict if kind == "dict" else tuple)(unflatten(contents, tensors))


def to_bytes(state: Any) -> bytes:
    tensors: Tensors = {}
    text = json.dumps(flatten(state, tensors)).encode()
    return text + b"\n" + safetensors.torch.save(tensors)


def from_bytes(message: bytes) -> Any:
    text, _, tensors = message.partition(b"\n")
    return unflatten(json.loads(text), {name: part.clone() for name, part in safetensors.torch.load(tensors).items()})


def load_moments(optimizer: torch.optim.Optimizer, moments: dict[int, Tensors]) -> None:
    """An optimiser's state without its settings, which are the config's."""
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})

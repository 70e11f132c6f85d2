"""Reads checkpoints of format 1, which had flat names and a layout for each trainer, as those of today."""

from typing import Any

import numpy as np

from omaha_experiments.training.states import Tensors


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def _numbered(prefix: str, tensors: Tensors) -> dict[int, Tensors]:
    numbers = sorted({int(name.partition(".")[0]) for name in _under(prefix, tensors)})
    return {number: _under(f"{prefix}{number}.", tensors) for number in numbers}


def _sb3(tensors: Tensors, data: dict[str, Any]) -> dict[str, Any]:
    learner = {
        "decisions": data["decisions"],
        "policy": _under("policy.", tensors),
        "moments": _numbered("optimizer.", tensors),
        "pool": list(_numbered("pool.", tensors).values()),
        "random": data["pool_random"],
        "env": {name: tensor.numpy() for name, tensor in _under("tables.", tensors).items()} | data["tables"],
    }
    return {"learner": learner, "random": {"torch": tensors["torch_random"], "numpy": tuple(data["numpy_random"])}}


def _policy_gradient(tensors: Tensors, data: dict[str, Any]) -> dict[str, Any]:
    algorithm: dict[str, Any] = {"critic": _under("networks.critic.", tensors)}
    for name in ("policy", "average"):  # their layers now come third, after those that make flat floats
        algorithm[name] = {f"2.{key}": part for key, part in _under(f"networks.{name}.", tensors).items()}
    moments = [_numbered(f"optimizer.{index}.", tensors) for index in range(2)]
    collectors = []
    for index in range(len(_under("tables.", tensors))):
        tables = {"layout": data["layout"], "states": tensors[f"tables.{index}"].numpy()}
        random = np.random.default_rng([data["random"]["state"]["state"], index]).bit_generator.state
        collectors.append({"tables": tables, "seated": -1, "random": random})
    rest = {"moments": moments, "updates": data["updates"], "random": data["random"]}
    learner = {"decisions": data["decisions"], "algorithm": algorithm | rest, "collectors": collectors, "pool": []}
    return {"learner": learner, "random": {}}


def from_format_1(tensors: Tensors, data: dict[str, Any]) -> dict[str, Any]:
    worker = _sb3(tensors, data) if "pool" in data else _policy_gradient(tensors, data)
    seconds = data["metrics"][-1]["seconds"] if data["metrics"] else 0.0
    return {"decisions": data["decisions"], "seconds": seconds, "metrics": data["metrics"], "workers": [worker]}

"""Checkpoints: single safetensors files with a checksum. The newest two are kept."""

import hashlib
import json
import logging
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

from omaha_env.plumbing import write_whole

FORMAT = 1
_KEPT = 2
_log = logging.getLogger(__name__)

Tensors = dict[str, torch.Tensor]
Checkpoint = tuple[Tensors, dict[str, Any]]


def prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def moments_of(optimizer: torch.optim.Optimizer) -> Tensors:
    state = optimizer.state_dict()["state"]
    return {f"{index}.{name}": tensor for index, moments in state.items() for name, tensor in moments.items()}


def load_moments(optimizer: torch.optim.Optimizer, tensors: Tensors) -> None:
    indices = {int(name.partition(".")[0]) for name in tensors}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {i: under(f"{i}.", tensors) for i in indices}})


def _checksum(tensors: Tensors, text: str) -> str:
    digest = hashlib.sha256(text.encode())
    for name in sorted(tensors):
        digest.update(f"{name} {tensors[name].dtype} {list(tensors[name].shape)}".encode())
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()


def _newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*.safetensors"), reverse=True)


def save_checkpoint(folder: Path, decisions: int, tensors: Tensors, data: dict[str, Any]) -> None:
    tensors = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in tensors.items()}
    text = json.dumps({"format": FORMAT} | data)
    folder.mkdir(exist_ok=True)
    contents = safetensors.torch.save(tensors, {"data": text, "sha256": _checksum(tensors, text)})
    write_whole(folder / f"{decisions:013}.safetensors", contents)
    for old in _newest_first(folder)[_KEPT:]:
        old.unlink()


def _read(path: Path) -> Checkpoint | None:
    try:
        with safetensors.safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 (not a dictionary)
            metadata = file.metadata()
        if metadata["sha256"] != _checksum(tensors, metadata["data"]):
            return None
    except (safetensors.SafetensorError, KeyError, TypeError):
        return None
    data = json.loads(metadata["data"])
    if data["format"] > FORMAT:
        raise ValueError(
            f"{path} is a checkpoint of format {data['format']}, and this release reads {FORMAT}: upgrade."
        )
    return tensors, data


def latest_checkpoint(folder: Path) -> Checkpoint | None:
    for path in _newest_first(folder):
        if (checkpoint := _read(path)) is not None:
            return checkpoint
        path.replace(path.with_suffix(".damaged"))  # kept, but never again counted among the newest
        _log.warning("The checkpoint %s is damaged. Training goes on from the one before it, or from the start.", path)
    return None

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
from omaha_experiments.training.migrations import from_format_1
from omaha_experiments.training.states import Tensors, flatten, unflatten

FORMAT = 2
_KEPT = 2
_log = logging.getLogger(__name__)


def _checksum(tensors: Tensors, text: str) -> str:
    digest = hashlib.sha256(text.encode())
    for name in sorted(tensors):
        digest.update(f"{name} {tensors[name].dtype} {list(tensors[name].shape)}".encode())
        digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()


def _newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*.safetensors"), reverse=True)


def save_checkpoint(folder: Path, state: dict[str, Any]) -> None:
    """`state` has the run's `decisions`, `seconds` and `metrics`, and the state of each of its `workers`."""
    tensors: Tensors = {}
    data = {"format": FORMAT} | state | {"workers": flatten(state["workers"], tensors)}
    text = json.dumps(data)
    folder.mkdir(exist_ok=True)
    contents = safetensors.torch.save(tensors, {"data": text, "sha256": _checksum(tensors, text)})
    write_whole(folder / f"{state['decisions']:013}.safetensors", contents)
    for old in _newest_first(folder)[_KEPT:]:
        old.unlink()


def _read(path: Path) -> dict[str, Any] | None:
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
    return (
        from_format_1(tensors, data) if data["format"] == 1 else data | {"workers": unflatten(data["workers"], tensors)}
    )


def latest_checkpoint(folder: Path) -> dict[str, Any] | None:
    for path in _newest_first(folder):
        if (checkpoint := _read(path)) is not None:
            return checkpoint
        path.replace(path.with_suffix(".damaged"))  # kept, but never again counted among the newest
        _log.warning("The checkpoint %s is damaged. Training goes on from the one before it, or from the start.", path)
    return None

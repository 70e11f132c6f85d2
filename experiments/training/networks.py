"""Builds the network that a config names, and tries it before any training."""

import hashlib
import math
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from torch import nn

from omaha_agents import from_torch, load, save
from omaha_agents.networks import AsFloats, Transformer, TwoTower
from omaha_env import Hand, Rules, View
from omaha_env.encodings import Encoding, encoder_for
from omaha_env.plumbing import brief, import_named
from omaha_experiments.config.algorithms import TRANSFORMER, TWO_TOWER
from omaha_experiments.config.train import TrainSection

BUILT_IN: dict[str, type[Transformer | TwoTower]] = {TRANSFORMER: Transformer, TWO_TOWER: TwoTower}


def mlp(widths: Sequence[int]) -> nn.Sequential:
    linears = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths)]
    for linear in linears:
        nn.init.orthogonal_(linear.weight, 2**0.5)
        nn.init.zeros_(linear.bias)
    return nn.Sequential(*[layer for linear in linears for layer in (linear, nn.ReLU(inplace=True))][:-1])


def _build(settings: TrainSection, shape: tuple[int, ...], outputs: int) -> nn.Module:
    if not isinstance(name := settings.network, str):
        return nn.Sequential(AsFloats(), nn.Flatten(), mlp([math.prod(shape), *name, outputs]))
    maker: Any = BUILT_IN.get(name) or import_named(name)[1]
    if not callable(maker):
        raise ValueError(f"{name} must name a torch module's class, as in net.py:Net.")
    inputs = shape[0] if len(shape) == 1 else shape
    try:
        network = maker(inputs, outputs, **settings.network_options)
    except Exception as error:
        raise ValueError(
            f"{name} is built as Net({inputs}, {outputs}, **network_options), "
            f"which failed with {type(error).__name__}: {error}"
        ) from error
    if not isinstance(network, nn.Module):
        raise ValueError(f"{name} must make a torch.nn.Module, not {brief(network)}.")
    return network


def _sample(rules: Rules, encoding: Encoding) -> torch.Tensor:
    views = (Hand(rules, seed=seed).view(0) for seed in range(5))
    return torch.from_numpy(encoder_for(encoding, rules)(View.concatenate(views)))


def _check_logits(network: nn.Module, obs: torch.Tensor, outputs: int) -> None:
    wanted = f"Its forward must turn {obs.dtype} observations of the shape {tuple(obs.shape)} into one tensor of "
    wanted += f"logits of the shape {(len(obs), outputs)}"
    try:
        with torch.no_grad():
            logits = network.eval()(obs)  # which also gives lazy layers their sizes
    except Exception as error:
        raise ValueError(f"{wanted}, but it failed with {type(error).__name__}: {error}") from error
    if not isinstance(logits, torch.Tensor) or logits.shape != (len(obs), outputs):
        found = tuple(logits.shape) if isinstance(logits, torch.Tensor) else f"a {type(logits).__name__}"
        raise ValueError(f"{wanted}, but it returned {found}.")


def make_network(rules: Rules, settings: TrainSection, encoding: Encoding) -> nn.Module:
    obs, outputs = _sample(rules, encoding), len(settings.actions_for(rules))
    network = _build(settings, tuple(obs.shape[1:]), outputs)
    for batch in (obs, obs[:1]):  # the last turn of a round may be at one table
        _check_logits(network, batch, outputs)
    return network.train()


def check_network(rules: Rules, settings: TrainSection) -> None:
    """It must run, learn, and come back from an agent folder as it went in."""
    encoding = settings.find_encoding()
    with torch.random.fork_rng(devices=[]):
        network, obs = make_network(rules, settings, encoding), _sample(rules, encoding)
        if not (logits := network(obs)).requires_grad:
            raise ValueError("Its logits have no gradient, so it cannot learn: give it parameters, and detach nothing.")
        try:
            logits.sum().backward()
        except RuntimeError as error:
            raise ValueError(f"Its gradient cannot be worked out: {error}") from error
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        save(from_torch(network, encoding, settings.bet_sizes, rules=rules), folder)
        again: Any = load(folder, trust_code=True)
        if not torch.allclose(again.network(obs), network.eval()(obs), atol=1e-5):
            raise ValueError(
                "It plays differently once it is saved and loaded: in evaluation mode, it must not be random."
            )


def fingerprint(settings: TrainSection) -> dict[str, str]:
    """Of each file that the settings name as code."""
    named = (str(spec).rpartition(":")[0] for spec in (settings.algorithm, settings.network, settings.encoding))
    files = [Path(name) for name in named if name.lower().endswith(".py")]
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()}


def check_device(device: str) -> None:
    if device == "cpu":
        return
    kind, _, number = device.partition(":")
    if not (torch.backends.mps.is_available() if kind == "mps" else int(number or 0) < torch.cuda.device_count()):
        raise ValueError(f"Torch finds no {device} device on this machine. Set train.device to cpu.")

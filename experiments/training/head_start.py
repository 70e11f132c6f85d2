"""Starts a learner from the weights of an agent."""

from typing import Any

import torch
from torch import nn

from omaha_agents import Champion, load
from omaha_agents.networks import NetworkAgent, layers_of
from omaha_env import Rules
from omaha_env.encodings import encoder_for
from omaha_experiments.config.schema import TrainSection

_LIMIT_ACTIONS = [0, 1, -1]  # in limit, a network with bet sizes raises with its largest


def starting_layers(rules: Rules, settings: TrainSection) -> list[nn.Linear]:
    """Those of `settings.start`, if they fit the network that is to be trained."""
    name = str(settings.start)
    agent = load(name)
    agent = agent.network_for(settings.games_from(rules)) if isinstance(agent, Champion) else agent
    layers = layers_of(agent.network) if isinstance(agent, NetworkAgent) else []
    plain = [nn.Linear, nn.ReLU] * (len(layers) // 2) + [nn.Linear]
    if not isinstance(agent, NetworkAgent) or [type(layer) for layer in layers] != plain:
        raise ValueError(f"The start must be champion or a saved network of Linear and ReLU layers; {name} is not.")
    linears = [layer for layer in layers if isinstance(layer, nn.Linear)]

    had, wanted, exact = len(agent.actions), len(settings.actions_for(rules)), agent.bet_sizes == "exact"
    if had != wanted and (exact or had == len(_LIMIT_ACTIONS)):  # no setting can make these agree
        raise ValueError(f"{name} cannot be the start: it has {had} actions, and this game has {wanted}.")
    needed: dict[str, Any] = {"network": [one.in_features for one in linears[1:]]}
    if not callable(agent.encoding):
        needed = {"encoding": agent.encoding.removesuffix("-v0")} | needed
    elif encoder_for(settings.find_encoding()).shape != encoder_for(agent.encoding).shape:
        raise ValueError(f"To start from {name}, train.encoding must be the function that it was trained with.")
    if wanted > len(_LIMIT_ACTIONS):
        needed["bet_sizes"] = agent.bet_sizes if exact else list(agent.bet_sizes)
    if wrong := [f"train.{key}: {value}" for key, value in needed.items() if getattr(settings, key) != value]:
        raise ValueError(f"To start from {name}, the config needs its {' and '.join(wrong)}.")
    return linears


@torch.no_grad()
def give_head_start(policy: nn.Module, rules: Rules, settings: TrainSection) -> None:
    targets = [layer for layer in layers_of(policy) if isinstance(layer, nn.Linear)]
    for source, target in zip(starting_layers(rules, settings), targets, strict=True):
        rows = slice(None) if source.out_features == target.out_features else _LIMIT_ACTIONS
        target.weight.copy_(source.weight[rows])
        target.bias.copy_(torch.zeros(()) if source.bias is None else source.bias[rows])

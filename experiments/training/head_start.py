"""Starts a learner from the weights of an agent."""

import logging
from collections.abc import Collection
from typing import Any

import torch
from torch import nn

from omaha_agents import Champion, load
from omaha_agents.networks import NetworkAgent, TwoTower, layers_of
from omaha_env import Rules
from omaha_env.plumbing import brief
from omaha_experiments.config.algorithms import IN_PARALLEL
from omaha_experiments.config.train import SHAPE_KEYS, TrainSection
from omaha_experiments.training.networks import BUILT_IN, make_network

_log = logging.getLogger(__name__)
_LIMIT_ACTIONS = [0, 1, -1]  # in limit, a network with bet sizes raises with its largest


def _network_of(name: str, rules: Rules, settings: TrainSection) -> NetworkAgent:
    agent = load(name)
    agent = agent.network_for(settings.games_from(rules)) if isinstance(agent, Champion) else agent
    if not isinstance(agent, NetworkAgent):
        raise ValueError(f"The start must be champion or a saved network; {name} is not.")
    return agent


def _start_of(rules: Rules, settings: TrainSection, given: Collection[str] = SHAPE_KEYS) -> tuple[str, NetworkAgent]:
    """`champion` is the newest one that fits the algorithm and the `given` settings, so older configs keep working."""
    name = str(settings.start)
    newest = _network_of(name, rules, settings)
    if name.strip().lower() != "champion" or _fits(newest, rules, settings, given):
        return name, newest
    older = _network_of("champion-v0", rules, settings)
    return ("champion-v0", older) if _fits(older, rules, settings, given) else (name, newest)


def _fits(agent: NetworkAgent, rules: Rules, settings: TrainSection, given: Collection[str]) -> bool:
    needed = _shape_of(agent, rules, settings)
    try:
        TrainSection(**settings.to_data() | needed)
    except ValueError:
        return False
    return all(getattr(settings, key) == needed[key] for key in SHAPE_KEYS if key in given and key in needed)


def _linears(network: nn.Module) -> list[nn.Linear]:
    """Its layers, if it is nothing but `Linear` ones with `ReLU` between them."""
    layers = layers_of(network)
    plain = [type(layer) for layer in layers] == [nn.Linear, nn.ReLU] * (len(layers) // 2) + [nn.Linear]
    return [layer for layer in layers if isinstance(layer, nn.Linear)] if plain else []


def _shape_of(agent: NetworkAgent, rules: Rules, settings: TrainSection) -> dict[str, Any]:
    """What a config needs to take its weights. Its author's code is the config's to name."""
    needed: dict[str, Any] = {} if callable(agent.encoding) else {"encoding": agent.encoding.removesuffix("-v0")}
    for name, kind in BUILT_IN.items():
        if isinstance(agent.network, kind):
            needed |= {"network": name, "network_options": agent.network.options}
    if linears := _linears(agent.network):
        needed["network"] = [layer.in_features for layer in linears[1:]]
    if min(len(agent.actions), len(settings.actions_for(rules))) > len(_LIMIT_ACTIONS):
        needed["bet_sizes"] = agent.bet_sizes if agent.bet_sizes == "exact" else list(agent.bet_sizes)
    return needed


def settings_of_start(rules: Rules, settings: TrainSection, given: Collection[str]) -> dict[str, Any]:
    """What `settings.start` supplies to a config that has set the keys `given`."""
    _, agent = _start_of(rules, settings, given)
    supplied = _shape_of(agent, rules, settings)
    if "network" in given and settings.network != supplied.get("network"):
        supplied.pop("network_options", None)  # so that the error is about the network
    if agent.largest_bet is not None and settings.algorithm in IN_PARALLEL:
        supplied["largest_bet"] = agent.largest_bet
    return {key: value for key, value in supplied.items() if key not in given}


def check_start(rules: Rules, settings: TrainSection) -> None:
    name = str(settings.start)
    chosen, agent = _start_of(rules, settings)
    had, wanted = len(agent.actions), len(settings.actions_for(rules))
    if had != wanted and (agent.bet_sizes == "exact" or had == len(_LIMIT_ACTIONS)):  # no setting can make these agree
        raise ValueError(f"{name} cannot be the start: it has {had} actions, and this game has {wanted}.")
    needed = _shape_of(agent, rules, settings)
    needed.pop("network_options", None)  # the config may leave some to their defaults
    if wrong := [f"train.{key}: {value}" for key, value in needed.items() if getattr(settings, key) != value]:
        raise ValueError(f"To start from {name}, the config needs its {' and '.join(wrong)}.")
    with torch.random.fork_rng(devices=[]):
        give_head_start(make_network(rules, settings, settings.find_encoding()), rules, settings)
    if chosen != name:
        _log.warning(
            "Training starts from champion-v0, which knows only Hi/Lo: the newest champion does not fit this "
            "algorithm, encoding, network or bet sizes. Set train.start: champion-v1 to see what that needs."
        )


def _weights_for(policy: nn.Module, start: nn.Module) -> dict[str, Any]:
    weights = start.state_dict()
    if isinstance(start, TwoTower) and isinstance(policy, TwoTower) and policy.outputs == len(_LIMIT_ACTIONS):
        for name in ("head.weight", "head.bias"):
            weights[name] = weights[name].unflatten(0, (start.outputs, -1))[_LIMIT_ACTIONS].flatten(0, 1)
    return weights


@torch.no_grad()
def give_head_start(policy: nn.Module, rules: Rules, settings: TrainSection) -> None:
    start = _start_of(rules, settings)[1].network
    try:
        if not (_linears(start) and _linears(policy)):
            policy.load_state_dict(_weights_for(policy, start))
            return
        for source, target in zip(_linears(start), _linears(policy), strict=True):
            rows = slice(None) if source.out_features == target.out_features else _LIMIT_ACTIONS
            target.weight.copy_(source.weight[rows])
            target.bias.copy_(torch.zeros(()) if source.bias is None else source.bias[rows])
    except (RuntimeError, ValueError) as error:
        raise ValueError(
            f"The weights of {settings.start} do not fit this network: give the train.network, network_options and "
            f"encoding that it was trained with. ({brief(str(error))})"
        ) from error

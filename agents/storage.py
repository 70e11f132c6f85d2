"""Agent folders: `agent.json` and `weights.safetensors`. Opening one runs no code."""

import json
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import nn

from omaha_agents.network import AsFloats, NetworkAgent, Normalize
from omaha_env.checks import brief, suggest, whole
from omaha_env.files import write_whole
from omaha_env.rules import rules_from
from omaha_env.text import read_small

FORMAT = 1
DESCRIPTION, WEIGHTS = "agent.json", "weights.safetensors"
_MAX_DESCRIPTION = 1 << 20
_MAX_LAYERS = 1000
_ACTIVATIONS: dict[str, type[nn.Module]] = {
    "relu": nn.ReLU,
    "tanh": nn.Tanh,
    "elu": nn.ELU,
    "gelu": nn.GELU,
    "silu": nn.SiLU,
    "leaky-relu": nn.LeakyReLU,
}


def layers_of(network: nn.Module) -> list[nn.Module]:
    if type(network) is nn.Sequential:
        return [layer for part in network for layer in layers_of(part)]
    return [] if type(network) in (AsFloats, nn.Flatten, nn.Identity, nn.Dropout) else [network]


def _name(layer: nn.Module) -> str:
    if type(layer) is nn.Linear:
        return "linear"
    if type(layer) is Normalize:
        return "normalize"
    for name, kind in _ACTIVATIONS.items():
        if type(layer) is kind and layer.extra_repr().removesuffix("inplace=True").rstrip(", ") == kind().extra_repr():
            return name
    raise ValueError(
        f"An agent folder holds only a Sequential of Linear layers and standard {', '.join(_ACTIVATIONS)} activations, "
        f"not {brief(layer)}. To enter another network, build it in a class of your own and name that: 'bot.py:MyBot'."
    )


def save_agent(agent: NetworkAgent, folder: Path) -> None:
    if callable(agent.encoding):
        raise ValueError(
            "An agent folder runs no code, so it cannot hold your own encoder. Enter it as 'bot.py:MyBot'."
        )
    layers = layers_of(agent.network)
    description = {
        "format": FORMAT,
        "layers": [_name(layer) for layer in layers],
        "encoding": agent.encoding,
        "bet_sizes": agent.bet_sizes,
        "greedy": agent.greedy,
        "illegal": "nearest" if agent.nearest else "raise",
        "rules": None if agent.rules is None else agent.rules.to_dict(),
    }
    if agent.other_games:
        description["other_games"] = [game.to_dict() for game in agent.other_games]
    weights = {name: tensor.clone().contiguous() for name, tensor in nn.Sequential(*layers).state_dict().items()}
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / WEIGHTS, safetensors.torch.save(weights))
    write_whole(folder / DESCRIPTION, json.dumps(description, indent=2) + "\n")


def _build(names: list[str], weights: dict[str, torch.Tensor]) -> nn.Sequential:
    """Sizes come from the weights, so a description cannot ask for more memory than the file takes."""
    if not isinstance(names, list) or len(names) > _MAX_LAYERS:
        raise ValueError(f"layers must be a list of at most {_MAX_LAYERS} names.")
    layers: list[nn.Module] = []
    for index, name in enumerate(names):
        if name == "linear":
            outputs, inputs = weights[f"{index}.weight"].shape
            layers.append(nn.Linear(inputs, outputs, bias=f"{index}.bias" in weights, device="meta"))
        elif name == "normalize":
            layers.append(Normalize(*(weights[f"{index}.{part}"] for part in ("mean", "deviation", "clip"))))
        elif name in _ACTIVATIONS:
            layers.append(_ACTIVATIONS[name]())
        else:
            raise ValueError(f"{brief(name)} is not a layer. {suggest(name, ['linear', 'normalize', *_ACTIVATIONS])}")
    network = nn.Sequential(*layers)
    network.load_state_dict({name: tensor.float() for name, tensor in weights.items()}, assign=True)
    return nn.Sequential(AsFloats(), network)


def _describe(folder: Path) -> dict[str, Any]:
    description = json.loads(read_small(folder / DESCRIPTION, _MAX_DESCRIPTION))
    if whole(description["format"], "its format", 1, 10**6) > FORMAT:
        raise ValueError(f"its format is {brief(description['format'])}, and this release reads {FORMAT}: upgrade.")
    return description


def load_agent(folder: Path) -> NetworkAgent:
    try:
        description = _describe(folder)
        network = _build(description["layers"], safetensors.torch.load((folder / WEIGHTS).read_bytes()))
        rules = None if description["rules"] is None else rules_from(None, description["rules"])
        settings = {key: description[key] for key in ("encoding", "bet_sizes", "greedy", "illegal")}
        others = [rules_from(None, game) for game in description.get("other_games", [])]
        return NetworkAgent(network, rules=rules, other_games=others, **settings)
    except KeyError as error:
        raise ValueError(f"The agent in {folder} cannot be opened: it has no entry {error}.") from error
    except safetensors.SafetensorError as error:
        raise ValueError(f"The agent in {folder} cannot be opened: {WEIGHTS} is damaged ({error}).") from error
    except json.JSONDecodeError as error:
        raise ValueError(f"The agent in {folder} cannot be opened: {DESCRIPTION} is not JSON ({error}).") from error
    except (ValueError, TypeError, RuntimeError, OSError) as error:
        raise ValueError(f"The agent in {folder} cannot be opened: {error}") from error

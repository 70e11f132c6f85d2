"""What an agent folder holds of a network."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn

from omaha_agents.folders import FORMAT, WEIGHTS, write_folder
from omaha_agents.networks import author_code, transformer, two_tower
from omaha_agents.networks.agent import NetworkAgent
from omaha_agents.networks.layers import AsFloats, Normalize, layers_of
from omaha_agents.networks.transformer import Transformer
from omaha_agents.networks.two_tower import TwoTower
from omaha_agents.trust import NotTrusted
from omaha_env import Rules
from omaha_env.plumbing import brief, suggest

PICKLE, CODE = "agent.pickle", "code"
_MAX_LAYERS = 1000
_BUILT_IN: dict[type, str] = {Transformer: "transformer", TwoTower: "two_tower"}  # their keys in a description
_ACTIVATIONS: dict[str, type[nn.Module]] = {
    "relu": nn.ReLU,
    "tanh": nn.Tanh,
    "elu": nn.ELU,
    "gelu": nn.GELU,
    "silu": nn.SiLU,
    "leaky-relu": nn.LeakyReLU,
}


def _name(layer: nn.Module) -> str | None:
    if type(layer) is nn.Linear:
        return "linear"
    if type(layer) is Normalize:
        return "normalize"
    for name, kind in _ACTIVATIONS.items():
        if type(layer) is kind and layer.extra_repr().removesuffix("inplace=True").rstrip(", ") == kind().extra_repr():
            return name
    return None


def _contents(agent: NetworkAgent) -> tuple[dict[str, Any], dict[str, torch.Tensor], dict[str, bytes]]:
    """What the description says of the network and encoding, the weights, and any other files."""
    if (key := _BUILT_IN.get(type(agent.network))) and not callable(agent.encoding):
        weights = {name: tensor.clone().contiguous() for name, tensor in agent.network.state_dict().items()}
        return {"format": FORMAT, key: agent.network.options, "encoding": agent.encoding}, weights, {}
    layers = layers_of(agent.network)
    names = [_name(layer) for layer in layers]
    if all(names) and not callable(agent.encoding):
        weights = {name: tensor.clone().contiguous() for name, tensor in nn.Sequential(*layers).state_dict().items()}
        return {"format": 1, "layers": names, "encoding": agent.encoding}, weights, {}
    packed = author_code.pack((agent.network, agent.encoding))
    code = {"files": sorted(packed.files), "python": packed.python}
    files = {f"{CODE}/{name}": source for name, source in packed.files.items()} | {PICKLE: packed.pickled}
    return (
        {"format": FORMAT, "code": code, "encoding": None if callable(agent.encoding) else agent.encoding},
        packed.tensors,
        files,
    )


def save_network(agent: NetworkAgent, folder: Path) -> None:
    description, weights, files = _contents(agent)
    description |= {
        "bet_sizes": agent.bet_sizes,
        "greedy": agent.greedy,
        "illegal": "nearest" if agent.nearest else "raise",
        "rules": None if agent.rules is None else agent.rules.to_dict(),
    }
    if agent.other_games:
        description["other_games"] = [game.to_dict() for game in agent.other_games]
    if agent.largest_bet is not None:
        description |= {"format": FORMAT, "largest_bet": agent.largest_bet}
    write_folder(folder, description, files | {WEIGHTS: safetensors.torch.save(weights)})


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


def _built_in(description: dict[str, Any], weights: dict[str, torch.Tensor]) -> nn.Module:
    network: nn.Module
    with torch.device("meta"):  # so that a description cannot ask for memory
        if options := description.get("two_tower"):
            network = TwoTower(two_tower.SIZE, len(weights["head.bias"]) // max(options["features"], 1), **options)
        else:
            network = Transformer(transformer.SIZE, len(weights["head.4.bias"]), **description["transformer"])
    network.load_state_dict({name: tensor.float() for name, tensor in weights.items()}, assign=True)
    return network


def _run_code(folder: Path, code: dict[str, Any], weights: dict[str, torch.Tensor], trust_code: bool) -> Any:
    if not trust_code:
        raise NotTrusted(
            f"The agent in {folder} needs its author's code, in {CODE}/ and {PICKLE}, which can do all that you can. "
            "If you trust it, give --trust-code, or load(folder, trust_code=True)."
        )
    if code["python"] not in (None, author_code.PYTHON):
        raise ValueError(
            f"some of its code had no file of its own, so it opens only in Python {brief(code['python'])}."
        )
    return author_code.unpack((folder / PICKLE).read_bytes(), weights, folder / CODE)


def load_network(folder: Path, description: dict[str, Any], trust_code: bool) -> NetworkAgent:
    weights = safetensors.torch.load((folder / WEIGHTS).read_bytes())
    if "code" in description:
        network, encoding = _run_code(folder, description["code"], weights, trust_code)
    elif description.keys() & _BUILT_IN.values():
        network, encoding = _built_in(description, weights), description["encoding"]
    else:
        network, encoding = _build(description["layers"], weights), description["encoding"]
    rules = None if description["rules"] is None else Rules().replace(**description["rules"])
    settings = {key: description[key] for key in ("bet_sizes", "greedy", "illegal")}
    settings["largest_bet"] = description.get("largest_bet")
    others = [Rules().replace(**game) for game in description.get("other_games", [])]
    return NetworkAgent(network, encoding, rules=rules, other_games=others, **settings)

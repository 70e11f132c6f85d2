"""Agents from Stable-Baselines3's models."""

import contextlib
import os
import pickle
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from omaha_agents.networks.agent import NetworkAgent
from omaha_agents.networks.layers import AsFloats, Normalize
from omaha_env import Rules
from omaha_env.encodings import Encoding, encoder_for
from omaha_env.game import DEFAULT_BET_SIZES, BetSizes, check_bet_sizes
from omaha_env.plumbing import brief

_HOW = "Pass vec_normalize= the file that VecNormalize.save wrote, or False if observations were not normalised."


def _was_normalised(model: Any) -> bool | None:
    """A zip keeps no statistics, but it does keep the last observations, as seen and raw. None if they do not tell."""
    if getattr(model, "_last_original_obs", None) is None:
        return False
    seen, space = model._last_obs, model.observation_space  # `load(env=...)` clears those that were seen
    if seen is None or space.low.min() < 0:
        return None if hasattr(model, "replay_buffer") else True  # DQN keeps raw ones in any case
    return not all(map(space.contains, seen.astype(space.dtype)))


def _scaler(model: Any, given: Any) -> Any:
    if given is False:
        return None
    scaler = given
    if isinstance(given, str | os.PathLike):
        with Path(given).expanduser().open("rb") as file, contextlib.suppress(pickle.UnpicklingError, EOFError):
            scaler = pickle.load(file)
    if scaler is not None and "norm_obs" not in getattr(scaler, "__dict__", ()):
        raise ValueError(
            f"vec_normalize must be a VecNormalize, the path of a saved one, or False, not {brief(given)}."
        )
    scaler = scaler or (model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None)
    if scaler is not None and scaler.norm_obs and scaler.obs_rms.count < 1 and getattr(model, "num_timesteps", 0):
        raise ValueError(f"This model is trained, but its VecNormalize is a new one. {_HOW}")
    if scaler is None and (normalised := _was_normalised(model)) is None:
        warnings.warn(f"If this model was trained under VecNormalize, its statistics are missing. {_HOW}", stacklevel=5)
    elif scaler is None and normalised:
        raise ValueError(f"This model was trained under VecNormalize, whose statistics are not in its zip. {_HOW}")
    return scaler


def sb3_network(model: Any, vec_normalize: Any = None) -> nn.Sequential:
    """The layers of an SB3 model that lead to its actions, not copied."""
    policy = getattr(model, "policy", model)
    if hasattr(getattr(policy, "q_net", None), "q_net"):
        reader, layers = policy.q_net.features_extractor, list(policy.q_net.q_net)
    elif hasattr(policy, "mlp_extractor") and not hasattr(policy, "lstm_actor"):
        reader, layers = policy.pi_features_extractor, [*policy.mlp_extractor.policy_net, policy.action_net]
    else:
        raise ValueError(f"from_sb3 takes a MaskablePPO, PPO, A2C or DQN model, not {brief(model)}.")
    scaler = _scaler(model, vec_normalize)
    start: list[nn.Module] = [AsFloats()]
    if scaler is not None and scaler.norm_obs:
        start.append(Normalize(scaler.obs_rms.mean, np.sqrt(scaler.obs_rms.var + scaler.epsilon), scaler.clip_obs))
    return nn.Sequential(*start, nn.Flatten() if type(reader).__name__ == "FlattenExtractor" else reader, *layers)


def _trained_with(model: Any) -> dict[str, Any]:
    """The settings of the model's environment, if it has one of ours that is still open."""
    env = getattr(model, "env", None)
    if env is None or getattr(env.unwrapped, "closed", False) or not all(map(env.has_attr, ("actions", "encoding"))):
        return {}
    actions = env.get_attr("actions", 0)[0]
    return {"encoding": env.get_attr("encoding", 0)[0], "bet_sizes": actions.bet_sizes, "rules": actions.rules}


def _agreed(name: str, given: Any, known: dict[str, Any], default: Any, tidy: Callable[[Any], Any]) -> Any:
    if given is None:
        return known.get(name, default)
    if name in known and not callable(given) and not callable(known[name]) and tidy(given) != tidy(known[name]):
        raise ValueError(f"The model's environment has {name}={brief(known[name])}, not {brief(given)}.")
    return given


def sb3_agent(
    model: Any,
    encoding: Encoding | None,
    bet_sizes: BetSizes | None,
    rules: Rules | None,
    greedy: bool | None,
    vec_normalize: Any = None,
) -> NetworkAgent:
    network, policy, known = sb3_network(model, vec_normalize), getattr(model, "policy", model), _trained_with(model)
    if "rules" in known and known["rules"].betting == "limit":  # where sizes mean nothing
        del known["bet_sizes"]
    observed = _agreed("encoding", encoding, known, "cards", lambda name: encoder_for(name).encoding)
    sizes = _agreed("bet_sizes", bet_sizes, known, DEFAULT_BET_SIZES, check_bet_sizes)
    # A model that knows no masks learned with its illegal actions turned into the nearest legal ones.
    illegal = "raise" if type(getattr(policy, "action_dist", None)).__name__.startswith("Maskable") else "nearest"
    greedy = hasattr(policy, "q_net") if greedy is None else greedy
    return NetworkAgent(network, observed, sizes, rules or known.get("rules"), greedy, illegal)

"""Players for Omaha: baselines, networks, and your own code. Torch is loaded only for networks."""

import os
from pathlib import Path
from typing import Any

from omaha_agents.champion import Champion, OutsideTraining
from omaha_agents.folders import save_table
from omaha_agents.functions import Decision, from_function
from omaha_agents.loading import BUILT_IN, agent_folder, load, without_search
from omaha_agents.search.agent import SearchAgent, blueprint_of, with_search
from omaha_agents.tabular import TabularAgent
from omaha_agents.trust import NotTrusted, trusted_code
from omaha_env import Agent, Rules
from omaha_env.encodings import Encoding
from omaha_env.game import DEFAULT_BET_SIZES, BetSizes
from omaha_env.plumbing import brief

__all__ = [
    "BUILT_IN",
    "Champion",
    "Decision",
    "NotTrusted",
    "OutsideTraining",
    "SearchAgent",
    "TabularAgent",
    "agent_folder",
    "blueprint_of",
    "from_function",
    "from_sb3",
    "from_torch",
    "load",
    "save",
    "trusted_code",
    "with_search",
    "without_search",
]


def from_sb3(
    model: Any,
    encoding: Encoding | None = None,
    bet_sizes: BetSizes | None = None,
    *,
    rules: Rules | None = None,
    greedy: bool | None = None,
    vec_normalize: Any = None,
) -> Agent:
    """A frozen copy of a MaskablePPO, PPO, A2C or DQN model, with the encoding and bet sizes that it was trained on.

    Those, and `rules`, are read from the model's environment if it has one, and are otherwise the defaults.
    It samples its policy unless `greedy`, which is DQN's default. `rules` become the default game for tournaments.
    A model from a zip needs its `vec_normalize`, if it had one: the object, or its saved file, which is a pickle.
    """
    from omaha_agents.networks.sb3 import sb3_agent

    return sb3_agent(model, encoding, bet_sizes, rules, greedy, vec_normalize)


def from_torch(
    network: Any,
    encoding: Encoding = "cards",
    bet_sizes: BetSizes = DEFAULT_BET_SIZES,
    *,
    rules: Rules | None = None,
    greedy: bool = False,
) -> Agent:
    """A frozen copy of a torch module that maps observations to a logit for each action. Masks are applied for it."""
    from omaha_agents.networks.agent import NetworkAgent

    return NetworkAgent(network, encoding, bet_sizes, rules, greedy)


def save(agent: Agent, folder: str | os.PathLike[str]) -> None:
    """Write a network or a `TabularAgent` for `load` to open, with a copy of any code of yours that it needs."""
    if isinstance(agent, TabularAgent):
        return save_table(agent, Path(folder))
    from omaha_agents.networks.agent import NetworkAgent
    from omaha_agents.networks.storage import save_network

    if not isinstance(agent, NetworkAgent):
        raise ValueError(f"Only an agent from from_sb3, from_torch or a folder can be saved, not {brief(agent)}.")
    return save_network(agent, Path(folder))

"""Omaha and Omaha Hi/Lo poker for reinforcement learning. Importing it loads neither torch nor pygame."""

import importlib
from typing import Any

import gymnasium
import pettingzoo

from omaha_env.actions import Actions
from omaha_env.aec import OmahaEnv, env
from omaha_env.agent import Agent
from omaha_env.cards import format_cards, parse_cards
from omaha_env.encodings import encode, layout
from omaha_env.engine.state import CALL, FOLD
from omaha_env.evaluation import evaluate, rank_hands
from omaha_env.hand import Hand
from omaha_env.moves import IllegalMove
from omaha_env.odds import equity
from omaha_env.results import HandResult
from omaha_env.rules import CashSession, Freezeout, Rules
from omaha_env.single_agent import SingleAgentEnv
from omaha_env.tables import Step, Tables
from omaha_env.view import View

__all__ = [
    "CALL",
    "FOLD",
    "Actions",
    "Agent",
    "CashSession",
    "Freezeout",
    "Hand",
    "HandResult",
    "IllegalMove",
    "OmahaEnv",
    "Rules",
    "SingleAgentEnv",
    "Step",
    "Tables",
    "View",
    "encode",
    "env",
    "equity",
    "evaluate",
    "format_cards",
    "layout",
    "parse_cards",
    "rank_hands",
]

# The environment checks order itself, and a wrapper would hide its `action_masks()`.
gymnasium.register(
    "OmahaHiLo-v0",
    entry_point="omaha_env.single_agent:SingleAgentEnv",
    vector_entry_point="omaha_env.vector:OmahaVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
if hasattr(pettingzoo, "register"):  # older releases have no registry
    pettingzoo.register("aec", "omaha/hilo-v0", entry_point="omaha_env.aec:env")


def __getattr__(name: str) -> Any:
    if name in ("histories", "sb3"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Omaha and Omaha Hi/Lo poker for reinforcement learning. Importing it loads neither torch nor pygame."""

import importlib
from typing import Any

import gymnasium
import pettingzoo

from omaha_env import moved
from omaha_env.analysis.equities import equity
from omaha_env.analysis.luck import Luck
from omaha_env.analysis.ranges import Range
from omaha_env.analysis.ranking import evaluate, rank_hands
from omaha_env.analysis.solver.solve import solve_river
from omaha_env.batch.hand_stats import HandStats
from omaha_env.batch.lineup import Lineup
from omaha_env.batch.stepper import Step
from omaha_env.batch.tables import Tables
from omaha_env.encodings import encode, layout, register_encoding
from omaha_env.engine.state import CALL, FOLD
from omaha_env.envs.aec import OmahaEnv, env
from omaha_env.envs.gymnasium_env import SingleAgentEnv
from omaha_env.game.actions import Actions
from omaha_env.game.agent import Agent, distinct_moves, sample_moves
from omaha_env.game.cards import format_cards, parse_cards
from omaha_env.game.hand import Hand
from omaha_env.game.moves import IllegalMove
from omaha_env.game.results import HandResult
from omaha_env.game.rules import CashSession, Freezeout, Rules
from omaha_env.game.view import View

__all__ = [
    "CALL",
    "FOLD",
    "Actions",
    "Agent",
    "CashSession",
    "Freezeout",
    "Hand",
    "HandResult",
    "HandStats",
    "IllegalMove",
    "Lineup",
    "Luck",
    "OmahaEnv",
    "Range",
    "Rules",
    "SingleAgentEnv",
    "Step",
    "Tables",
    "View",
    "distinct_moves",
    "encode",
    "env",
    "equity",
    "evaluate",
    "format_cards",
    "layout",
    "parse_cards",
    "rank_hands",
    "register_encoding",
    "sample_moves",
    "solve_river",
]

moved.keep_old_paths()

# The environment checks order itself, and a wrapper would hide its `action_masks()`.
gymnasium.register(
    "OmahaHiLo-v0",
    entry_point="omaha_env.envs.gymnasium_env:SingleAgentEnv",
    vector_entry_point="omaha_env.envs.gymnasium_vector:OmahaVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
if hasattr(pettingzoo, "register"):  # older releases have no registry
    pettingzoo.register("aec", "omaha/hilo-v0", entry_point="omaha_env.envs.aec:env")


def __getattr__(name: str) -> Any:
    if name in ("histories", "sb3"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Omaha and Omaha Hi/Lo poker for reinforcement learning."""

from omaha_env.actions import Actions
from omaha_env.agent import Agent
from omaha_env.cards import format_cards, parse_cards
from omaha_env.encodings import encode, layout
from omaha_env.engine.state import CALL, FOLD
from omaha_env.hand import Hand
from omaha_env.moves import IllegalMove
from omaha_env.rules import CashSession, Freezeout, Rules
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
    "IllegalMove",
    "Rules",
    "Step",
    "Tables",
    "View",
    "encode",
    "format_cards",
    "layout",
    "parse_cards",
]

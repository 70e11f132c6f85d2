"""One hand and its players. Its main names are in `omaha_env` itself; these are for those who build tools on them."""

from omaha_env.engine.state import MAX_SEATS
from omaha_env.game.actions import DEFAULT_BET_SIZES, BetSizes, check_bet_sizes
from omaha_env.game.agent import (
    RandomAgent,
    check_agent,
    check_copyable,
    checked_probabilities,
    gives_probabilities,
    has_memory,
)
from omaha_env.game.moves import Move
from omaha_env.game.rules import BOARD_SIZES, MAX_HANDS, RIVER, STREETS, check_rules

__all__ = [
    "BOARD_SIZES",
    "DEFAULT_BET_SIZES",
    "MAX_HANDS",
    "MAX_SEATS",
    "RIVER",
    "STREETS",
    "BetSizes",
    "Move",
    "RandomAgent",
    "check_agent",
    "check_bet_sizes",
    "check_copyable",
    "check_rules",
    "checked_probabilities",
    "gives_probabilities",
    "has_memory",
]

"""Importing this registers `omaha_hilo` with OpenSpiel, which is an extra: `pip install "omaha-hilo[open-spiel]"`."""

from omaha_env.envs.open_spiel.game import OmahaGame
from omaha_env.envs.open_spiel.policies import from_policy, to_policy

__all__ = ["OmahaGame", "from_policy", "to_policy"]

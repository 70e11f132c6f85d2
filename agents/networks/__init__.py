"""Agents that play from a torch network. Importing this loads torch."""

from omaha_agents.networks.agent import NetworkAgent
from omaha_agents.networks.largest_bet import overbets
from omaha_agents.networks.layers import AsFloats, layers_of
from omaha_agents.networks.sb3 import sb3_network
from omaha_agents.networks.transformer import Transformer
from omaha_agents.networks.two_tower import TwoTower

__all__ = ["AsFloats", "NetworkAgent", "Transformer", "TwoTower", "layers_of", "overbets", "sb3_network"]

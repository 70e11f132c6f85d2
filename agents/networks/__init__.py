"""Agents that play from a torch network. Importing this loads torch."""

from omaha_agents.networks.agent import NetworkAgent
from omaha_agents.networks.layers import AsFloats, layers_of
from omaha_agents.networks.sb3 import sb3_network
from omaha_agents.networks.transformer import Transformer

__all__ = ["AsFloats", "NetworkAgent", "Transformer", "layers_of", "sb3_network"]

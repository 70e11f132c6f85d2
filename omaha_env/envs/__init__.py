"""The PettingZoo, Gymnasium and Stable-Baselines3 environments, beside those in `omaha_env` itself."""

from omaha_env.envs.gymnasium_vector import OmahaVectorEnv

__all__ = ["OmahaVectorEnv"]

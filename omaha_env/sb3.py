"""Stable-Baselines3's own kind of vector environment. Importing this module loads torch."""

from omaha_env.envs.sb3 import OmahaVecEnv, make_vec_env

__all__ = ["OmahaVecEnv", "make_vec_env"]

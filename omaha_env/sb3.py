"""Stable-Baselines3's own kind of vector environment. Importing this module loads torch."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from stable_baselines3.common.vec_env import VecEnv

from omaha_env.rules import Rules
from omaha_env.solo import Outcome, Solo
from omaha_env.vector import solo_tables

__all__ = ["OmahaVecEnv", "make_vec_env"]


class OmahaVecEnv(VecEnv):
    """Many tables in one engine. It reports episodes as a `Monitor` would, so it needs none."""

    _SHARED = ("action_masks", "actions", "encoding", "render_mode", "rules")

    def __init__(self, solo: Solo) -> None:
        self._solo, self.rules, self.actions, self.render_mode = solo, solo.dealer.rules, solo.actions, None
        super().__init__(len(solo.dealer.rows), solo.encoder.space(), Discrete(len(solo.actions)))
        self._masks: np.ndarray | None = None
        self.encoding, self._lengths = solo.encoder.encoding, np.zeros(self.num_envs, int)

    def reset(self) -> np.ndarray:
        if self._seeds[0] is not None:
            self._solo.reseed(self._seeds[0])
        self._reset_seeds()
        self._lengths[:] = 0
        self.reset_infos = self._infos(self._solo.reset())
        return self._solo.observe()

    def step_async(self, actions: np.ndarray) -> None:
        self._chosen = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        outcome = self._solo.step(self._chosen, restart=True)
        self._lengths += 1
        infos, ended = self._infos(outcome), np.flatnonzero(outcome.ended)
        if outcome.final_obs is not None:
            episodes = (ended.tolist(), outcome.final_obs, outcome.total[ended].tolist(), self._lengths[ended].tolist())
            for row, observation, total, length in zip(*episodes, strict=True):
                infos[row]["terminal_observation"], infos[row]["episode"] = observation, {"r": total, "l": length}
            self._lengths[ended] = 0
        return self._solo.observe(), outcome.rewards.astype(np.float32), outcome.ended, infos

    def _infos(self, outcome: Outcome) -> list[dict[str, Any]]:
        self._masks = self._solo.masks()
        columns = outcome.info()
        usual = {key: values.dtype.type(0).item() for key, values in columns.items()}
        infos = [{**usual, "action_mask": mask} for mask in self._masks.astype(np.int8)]
        for key, values in columns.items():  # which are nearly all zero
            rows = np.flatnonzero(values)
            for row, value in zip(rows.tolist(), values[rows].tolist(), strict=True):
                infos[row][key] = value
        return infos

    def action_masks(self) -> np.ndarray:
        """(tables, actions)."""
        return self._solo.masks() if self._masks is None else self._masks.copy()

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"The tables have no method {method_name!r}; the only one is 'action_masks'.")
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        if attr_name not in self._SHARED:
            raise AttributeError(f"The tables have no attribute {attr_name!r}; they have {', '.join(self._SHARED)}.")
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError(f"{attr_name!r} cannot be set: the tables' settings are fixed when they are made.")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""


def make_vec_env(
    n_envs: int = 1, rules: Rules | None = None, *, seed: int | None = None, **settings: Any
) -> OmahaVecEnv:
    """`n_envs` tables for SB3, with the arguments of the single-agent environment."""
    solo = solo_tables(n_envs, rules, **settings)
    if seed is not None:
        solo.reseed(seed)
    return OmahaVecEnv(solo)

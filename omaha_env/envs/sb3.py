"""Stable-Baselines3's own kind of vector environment. Importing this module loads torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from stable_baselines3.common.vec_env import VecEnv

from omaha_env.batch.single_agent import Outcome, SingleAgentTables
from omaha_env.encodings.privileged import state_space
from omaha_env.envs.gymnasium_vector import single_agent_tables
from omaha_env.game.rules import Rules


class OmahaVecEnv(VecEnv):
    """Many tables in one engine. It reports episodes as a `Monitor` would, so it needs none."""

    _SHARED = ("action_masks", "actions", "encoding", "render_mode", "rules", "state", "state_space")

    def __init__(self, tables: SingleAgentTables) -> None:
        self._tables, self.rules, self.actions, self.render_mode = tables, tables.dealer.rules, tables.actions, None
        super().__init__(len(tables.dealer.rows), tables.encoder.space(), Discrete(len(tables.actions)))
        self.state_space = state_space()
        self._masks: np.ndarray | None = None
        self.encoding, self._lengths = tables.encoder.encoding, np.zeros(self.num_envs, int)

    def reset(self) -> np.ndarray:
        if self._seeds[0] is not None:
            self._tables.reseed(self._seeds[0])
        self._reset_seeds()
        self._lengths[:] = 0
        self.reset_infos = self._infos(self._tables.reset())
        return self._tables.observe()

    def step_async(self, actions: np.ndarray) -> None:
        self._chosen = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        outcome = self._tables.step(self._chosen, restart=True)
        self._lengths += 1
        infos, ended = self._infos(outcome), np.flatnonzero(outcome.ended)
        if outcome.final_obs is not None:
            episodes = (ended.tolist(), outcome.final_obs, outcome.total[ended].tolist(), self._lengths[ended].tolist())
            for row, observation, total, length in zip(*episodes, strict=True):
                infos[row]["terminal_observation"], infos[row]["episode"] = observation, {"r": total, "l": length}
            self._lengths[ended] = 0
        return self._tables.observe(), outcome.rewards.astype(np.float32), outcome.ended, infos

    def _infos(self, outcome: Outcome) -> list[dict[str, Any]]:
        self._masks = self._tables.masks()
        columns = outcome.info()
        usual = {key: values.dtype.type(0).item() for key, values in columns.items()} | {"TimeLimit.truncated": False}
        infos = [{**usual, "action_mask": mask} for mask in self._masks.astype(np.int8)]
        for key, values in columns.items():  # which are nearly all zero
            rows = np.flatnonzero(values)
            for row, value in zip(rows.tolist(), values[rows].tolist(), strict=True):
                infos[row][key] = value
        return infos

    def action_masks(self) -> np.ndarray:
        """(tables, actions)."""
        return self._tables.masks() if self._masks is None else self._masks.copy()

    def state(self) -> np.ndarray:
        """For critics: the AEC environment's `state()`, with every hidden card, a row for each table."""
        return self._tables.state()

    @property
    def played(self) -> int:
        """The decisions made at these tables so far, the opponents' too."""
        return self._tables.played

    def pop_totals(self) -> tuple[int, float]:
        """The learner's hands and winnings since this was last called, with those in which it had no say."""
        totals = self._tables.hands, self._tables.winnings
        self._tables.hands, self._tables.winnings = 0, 0.0
        return totals

    def state_dict(self) -> dict[str, Any]:
        """For a checkpoint: the hands in progress and the random state, as arrays and plain data."""
        return self._tables.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> np.ndarray:
        """Go back to a `state_dict`, and return the observations there. One that does not fit is a `ValueError`."""
        self._tables.load_state_dict(state)
        self._masks = None
        return self._tables.observe()

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> list[Any]:
        if method_name not in ("action_masks", "state"):
            raise AttributeError(f"The tables have no method {method_name!r}; they have 'action_masks' and 'state'.")
        rows = getattr(self, method_name)()
        return list(rows if indices is None else rows[list(self._get_indices(indices))])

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
    n_envs: int = 1,
    rules: Rules | None = None,
    *,
    seed: int | None = None,
    skip_after_fold: bool = False,
    **settings: Any,
) -> OmahaVecEnv:
    """`n_envs` tables for SB3, with the arguments of the single-agent environment.

    `skip_after_fold` saves time by not playing a hand out after the learner folds, where no result can depend on it.
    """
    tables = single_agent_tables(n_envs, rules, **settings)
    if skip_after_fold:
        tables.skip_after_fold()
    if seed is not None:
        tables.reseed(seed)
    return OmahaVecEnv(tables)

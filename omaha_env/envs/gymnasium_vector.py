"""The Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from omaha_env.batch.single_agent import Outcome, SingleAgentTables
from omaha_env.batch.tables import MAX_TABLES
from omaha_env.encodings import Encoding, encoder_for
from omaha_env.encodings.privileged import state_space
from omaha_env.engine.rules.actions import CALL_ACTION
from omaha_env.envs.seeding import SeedsTables
from omaha_env.game.actions import DEFAULT_BET_SIZES, Actions, BetSizes
from omaha_env.game.agent import Agent
from omaha_env.game.dealer import Dealer
from omaha_env.game.rules import Rules, rules_from
from omaha_env.plumbing import integers, row_numbers, whole


def single_agent_tables(
    count: int,
    rules: Rules | None = None,
    *,
    opponents: Sequence[Agent] | None = None,
    weights: Sequence[float] | None = None,
    seat: int = 0,
    illegal: str = "nearest",
    encoding: Encoding = "cards",
    bet_sizes: BetSizes = DEFAULT_BET_SIZES,
    render_mode: None = None,
    **rule_fields: Any,
) -> SingleAgentTables:
    """Many tables from the arguments of the single-agent environment."""
    if render_mode is not None:
        raise ValueError("Batched environments do not render; watch one table with gymnasium.make instead.")
    rules = rules_from(rules, rule_fields)
    dealer = Dealer(rules, whole(count, "The number of tables", 1, MAX_TABLES), None)
    return SingleAgentTables(
        dealer, Actions(rules, bet_sizes), encoder_for(encoding, rules), opponents, weights, seat, illegal
    )


class OmahaVectorEnv(SeedsTables, VectorEnv):
    """What `gymnasium.make_vec` gives: `num_envs` tables in one engine, with the single environment's arguments."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012 (Gymnasium declares it so)

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        *,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        unlimited = max_episode_steps in (None, -1)  # Gymnasium's two words for it
        self._most_steps = np.inf if unlimited else whole(max_episode_steps, "max_episode_steps", 1, 10**12)
        self._tables = tables = single_agent_tables(num_envs, **settings)
        self._mode = AutoresetMode(autoreset_mode)
        self.metadata = {"autoreset_mode": self._mode}
        self.num_envs, self.rules, self.actions = len(tables.dealer.rows), tables.dealer.rules, tables.actions
        self.single_observation_space, self.single_action_space = tables.encoder.space(), Discrete(len(tables.actions))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.single_state_space = state_space()
        self.state_space = batch_space(self.single_state_space, self.num_envs)
        self._ended, self._steps = np.zeros(self.num_envs, bool), np.zeros(self.num_envs, int)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        rows = None
        if isinstance(seed, list | tuple):
            raise ValueError("One seed covers every table, so give a number rather than a list.")
        if isinstance(options, dict) and "reset_mask" in options:
            if seed is not None or self._tables.view is None:
                raise ValueError("A reset_mask needs an earlier full reset, and no seed: one seed covers every table.")
            rows = np.unique(row_numbers(options["reset_mask"], self.num_envs))
        else:
            self._seed_tables(seed)
        super().reset(seed=seed)
        outcome = self._tables.reset(rows)
        for state in (self._ended, self._steps):
            state[slice(None) if rows is None else rows] = 0
        return self._tables.observe(), self._info(outcome)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        idle = self._ended if self._mode is AutoresetMode.NEXT_STEP else None
        actions = integers(actions, "actions", (self.num_envs,))
        outcome = self._tables.step(actions, restart=self._mode is AutoresetMode.SAME_STEP, idle=idle)
        self._steps += 1 if idle is None else ~idle
        truncated = self._steps >= self._most_steps
        self._ended = outcome.ended | truncated
        self._steps[self._ended] = 0
        finals = self._finals(outcome, truncated & ~outcome.ended) if self._mode is AutoresetMode.SAME_STEP else {}
        return self._tables.observe(), outcome.rewards, outcome.ended, truncated, self._info(outcome) | finals

    def _finals(self, outcome: Outcome, cut: np.ndarray) -> dict[str, Any]:
        """What the episodes that ended would have reported. Those that are `cut` short begin anew here."""
        if not self._ended.any():
            return {}
        final_obs, masks = np.full(self.num_envs, None, object), np.zeros((self.num_envs, len(self.actions)), np.int8)
        final_info = outcome.info() | outcome.at_the_end
        for row, observation in zip(
            np.flatnonzero(outcome.ended), () if outcome.final_obs is None else outcome.final_obs, strict=True
        ):
            final_obs[row], masks[row, CALL_ACTION] = observation, 1
        final_info = {key: np.where(cut, outcome.info()[key], own * outcome.ended) for key, own in final_info.items()}
        if cut.any():
            masks[cut] = self.action_masks()[cut]
            for row, observation in zip(np.flatnonzero(cut), self._tables.observe()[cut], strict=True):
                final_obs[row] = observation
            restarted = self._tables.reset(np.flatnonzero(cut))
            outcome.skipped_hands += restarted.skipped_hands
            outcome.skipped_rewards += restarted.skipped_rewards
        finals = {"final_obs": final_obs, "final_info": _flagged(final_info | {"action_mask": masks}, self._ended)}
        return _flagged(finals, self._ended)

    def action_masks(self) -> np.ndarray:
        """(tables, actions)."""
        return self._tables.masks()

    def state(self) -> np.ndarray:
        """For critics: the AEC environment's `state()`, with every hidden card, a row for each table."""
        return self._tables.state()

    def _info(self, outcome: Outcome) -> dict[str, Any]:
        info = outcome.info() | {"action_mask": self.action_masks().astype(np.int8)}
        return _flagged(info, np.ones(self.num_envs, bool))


def _flagged(info: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    """With the keys that say which rows have each value."""
    return info | {f"_{key}": rows.copy() for key in info}

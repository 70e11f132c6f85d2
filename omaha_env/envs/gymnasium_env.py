"""The Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from omaha_env.batch.single_agent import Outcome, SingleAgentTables
from omaha_env.encodings.privileged import state_space
from omaha_env.envs.aec import OmahaEnv
from omaha_env.envs.seeding import SeedsTables
from omaha_env.game.agent import Agent
from omaha_env.game.hand import Hand
from omaha_env.plumbing import brief
from omaha_env.rendering import FPS, RENDER_MODES


class SingleAgentEnv(SeedsTables, gymnasium.Env[np.ndarray, Any]):
    """Seats agents in an AEC environment, and leaves one seat to the learner.

    It takes over the table of `env`, or of a new environment made from the other arguments. For each episode, each
    other seat draws its agent from `opponents`, by `weights` if given; with none they play at random.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": FPS}  # noqa: RUF012 (Gymnasium declares it so)

    def __init__(
        self,
        env: OmahaEnv | None = None,
        opponents: Sequence[Agent] | None = None,
        *,
        weights: Sequence[float] | None = None,
        seat: int = 0,
        illegal: str = "nearest",
        **settings: Any,
    ) -> None:
        if env is not None and (settings or not isinstance(env, OmahaEnv)):
            raise ValueError(
                f"Give either an unwrapped omaha_env.env(...) or the settings for one, not {brief(env)} and {settings}."
            )
        self._env = env = OmahaEnv(**settings) if env is None else env
        self._tables = SingleAgentTables(env._dealer, env.actions, env._encoder, opponents, weights, seat, illegal)
        self._tables.on_hand_over = self._keep_hand
        self.rules, self.actions, self.render_mode = env.rules, env.actions, env.render_mode
        self.encoding, self.observation_space = env.encoding, env._encoder.space()
        self.action_space = gymnasium.spaces.Discrete(len(env.actions))
        self.state_space = state_space()
        self.last_hand: Hand | None = None

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._seed_tables(seed)
        self._env._dealt = True
        return self._report(self._tables.reset())

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        outcome = self._tables.step(np.reshape(action, -1))
        observation, info = self._report(outcome)
        return observation, float(outcome.rewards[0]), bool(outcome.ended[0]), False, info

    def action_masks(self) -> np.ndarray:
        """Which actions are legal."""
        return self._tables.masks()[0]

    def state(self) -> np.ndarray:
        """For critics: the AEC environment's `state()`, with every hidden card."""
        return self._tables.state()[0]

    @property
    def hand(self) -> Hand:
        """A copy of the hand on the table, hidden cards and all."""
        return self._env.hand

    def _keep_hand(self) -> None:
        self.last_hand = self.hand
        if self.render_mode == "human":
            self.render()

    def _report(self, outcome: Outcome) -> tuple[np.ndarray, dict[str, Any]]:
        if self.render_mode == "human" and not outcome.ended[0]:
            self.render()
        info = {key: values[0].item() for key, values in outcome.info().items()}
        return self._tables.observe()[0], info | {"action_mask": self.action_masks().astype(np.int8)}

    def render(self) -> Any:
        """The table as the learner sees it."""
        renderer = self._env._renderer
        return None if renderer is None else renderer.render(self.hand, self._tables.seat)

    def close(self) -> None:
        self._env.close()

"""The PettingZoo environment."""

import functools
import operator
import warnings
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from omaha_env.batch.skipping import play_to_decision
from omaha_env.batch.stepper import NO_OBS
from omaha_env.encodings import Encoding, encoder_for
from omaha_env.encodings.privileged import privileged_state, state_space
from omaha_env.engine.state import NOBODY, Table, records
from omaha_env.engine.tables import stepping
from omaha_env.game.actions import DEFAULT_BET_SIZES, Actions, BetSizes, is_nearest
from omaha_env.game.dealer import Dealer
from omaha_env.game.hand import Hand, hand_at
from omaha_env.game.moves import whole_move
from omaha_env.game.rules import Rules, rules_from
from omaha_env.game.view import View
from omaha_env.plumbing import brief, one_of, suggest
from omaha_env.rendering import FPS, RENDER_MODES, Renderer

_QUIET = {"skipped_hands": 0, "skipped_rewards": 0.0, "illegal_action": 0, "place": 0.0}


class OmahaEnv(AECEnv):
    """One table, with the seats `player_0`, `player_1`, and so on. docs/environments.md is its manual.

    It checks order and legality itself, because PettingZoo's stock wrappers would take most of its time.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "omaha_hilo_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": FPS,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: Rules | None = None,
        *,
        encoding: Encoding = "cards",
        bet_sizes: BetSizes = DEFAULT_BET_SIZES,
        illegal: str = "raise",
        render_mode: str | None = None,
        **rule_fields: Any,
    ) -> None:
        self.rules = rules_from(rules, rule_fields)
        self.encoding, self.actions = encoding, Actions(self.rules, bet_sizes)
        self.render_mode = None if render_mode is None else one_of(render_mode, RENDER_MODES, "render_mode")
        self._renderer = None if self.render_mode is None else Renderer(self.render_mode)
        self._encoder, self._nearest = encoder_for(encoding, self.rules), is_nearest(illegal)
        self._dealer = Dealer(self.rules, 1, None)
        self._copy, self._action_count, self._one_observation = (
            records(Table),
            len(self.actions),
            (1, *self._encoder.shape),
        )
        self._dealt, self._steps = False, 0
        self._last_hand: Hand | None = None

        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.seats)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces = {agent: spaces.Discrete(len(self.actions)) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._encoder.space(), action_mask=spaces.Box(0, 1, (len(self.actions),), np.int8)
            )
            for agent in self.possible_agents
        }
        self.state_space = state_space()

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin an episode. `options` are ignored."""
        dealer, agents = self._dealer, self.possible_agents
        if seed is not None:
            dealer.reseed(seed)
        self.agents = agents.copy()
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: _QUIET.copy() for agent in agents}
        self._paid, self._last_hand = False, None
        self._steps += 1
        dealer.session_over[0] = self._dealt = True
        self._deal(may_end=False)
        if self.render_mode == "human":
            self.render()

    def _deal(self, may_end: bool) -> None:
        """Deal until a seat has a decision or, if it may, the session ends."""
        dealer = self._dealer
        dealer.deal(dealer.rows)
        if (seat := dealer.seat[0]) == NOBODY:
            self._dealt = False  # in case no decision ever comes
            play_to_decision(dealer, dealer.rows, functools.partial(self._deal_on, may_end=may_end))
            self._dealt, seat = True, dealer.seat[0]
        if seat == NOBODY:
            self._end()
        else:
            self.agent_selection = self.possible_agents[seat]

    def _deal_on(self, rows: np.ndarray, may_end: bool) -> np.ndarray:
        self._skip_hand(may_end)
        rows = rows[:0] if may_end and self._dealer.session_over[0] else rows
        self._dealer.deal(rows)
        return rows

    def _skip_hand(self, under_way: bool) -> None:
        """Report a hand with no decision. A prize that it settles is a reward all the same: the episode earned it."""
        dealer = self._dealer
        rewards = dealer.hand_rewards[0]
        payoffs = dealer.payoffs(dealer.rows)[0] if under_way else rewards
        for agent, payoff, prize in zip(self.agents, payoffs.tolist(), (rewards - payoffs).tolist(), strict=True):
            info = self.infos[agent]
            skipped = {"skipped_hands": info["skipped_hands"] + 1, "skipped_rewards": info["skipped_rewards"] + payoff}
            self.infos[agent] = info | skipped
            self.rewards[agent] += prize

    def _end(self) -> None:
        self.terminations = dict.fromkeys(self.agents, True)
        self.agent_selection = self.agents[0]
        if self.rules.session is not None:
            for agent, place in zip(self.agents, self._dealer.sessions["places"][0].tolist(), strict=False):
                self.infos[agent] = self.infos[agent] | {"place": place}

    def _table(self) -> Dealer:
        if not self._dealt:
            raise RuntimeError("No hand is dealt: call reset() first.")
        return self._dealer

    def _is_done(self) -> bool:
        """Whether the selected seat has only its last `step(None)` left."""
        if not (self.agents and self._dealt):
            self._table()
            raise RuntimeError("The episode is over: call reset() first.")
        return self.terminations[self.agent_selection] or self.truncations[self.agent_selection]

    def step(self, action: Any) -> None:
        """Take an action for the selected seat; None once the episode is over."""
        if self._is_done():
            self._leave(action)
            return
        dealer = self._dealer
        try:
            number = -1 if isinstance(action, bool) else operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self._action_count:
            raise self.actions._refusal(self.view(), action)
        seat, allowed = stepping.act_once(
            dealer.states,
            *dealer.writable_histories(),
            dealer.games,
            dealer.ranks,
            self.actions._menus,
            number,
            self._nearest,
        )
        if seat == stepping.REFUSED:
            raise self.actions._refusal(self.view(), number)
        self._after_move(seat, allowed)

    def play(self, move: int) -> None:
        """The same as `step`, in chips, which is how agents answer."""
        if self._is_done():
            raise RuntimeError("The episode is over: step(None) is all that is left for this seat.")
        self._dealer.play([whole_move(move, self._dealer.tables[0])], self._dealer.rows)
        self._after_move(int(self._dealer.seat[0]), allowed=True)

    def _after_move(self, seat: int, allowed: bool) -> None:
        agent = self.agent_selection
        self._steps += 1
        self._cumulative_rewards[agent] = 0.0
        self.infos[agent] = _QUIET.copy() if allowed else _QUIET | {"illegal_action": 1}
        if self.render_mode == "human":
            self.render()
        if seat == NOBODY:
            self._pay()
            return
        self.agent_selection = self.possible_agents[seat]
        if self._paid:
            self.rewards, self._paid = dict.fromkeys(self.agents, 0.0), False

    def _pay(self) -> None:
        dealer, self._paid = self._dealer, True
        self.rewards = dict(zip(self.agents, dealer.hand_rewards[0].tolist(), strict=True))
        if dealer.session_over[0]:
            self._end()
        else:
            self._last_hand = self.hand
            self._deal(may_end=True)
            if self.render_mode == "human":
                self.render()
        for agent, reward in self.rewards.items():
            self._cumulative_rewards[agent] += reward

    def _leave(self, action: Any) -> None:
        agent = self.agent_selection
        if action is not None:
            raise ValueError(f"The episode is over for {agent}, so its only action is None, not {brief(action)}.")
        self._steps += 1
        self.agents.remove(agent)
        del self.rewards[agent], self._cumulative_rewards[agent], self.infos[agent]
        del self.terminations[agent], self.truncations[agent]
        if self._paid:
            self.rewards, self._paid = dict.fromkeys(self.agents, 0.0), False
        if self.agents:
            self.agent_selection = self.agents[0]

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self._table()
        while self.agents and max_iter > 0:
            steps, max_iter = self._steps, max_iter - 1
            yield self.agent_selection
            if steps == self._steps:
                raise RuntimeError("Each pass of an agent_iter() loop must call step() or reset().")

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            self._is_done()  # which says why
        agent = self.agent_selection
        observation = self.observe(agent) if observe else None
        return (
            observation,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def _seat(self, agent: str) -> int:
        if agent not in self._seats:
            raise ValueError(f"There is no agent {brief(agent)}. {suggest(agent, self.possible_agents)}")
        return self._seats[agent]

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """What any seat sees. Only the seat to act has legal actions."""
        dealer, encoder, seat = self._dealer, self._encoder, self._seats.get(agent)
        if seat is None or not self._dealt:  # only these say what is wrong, and calls are dear here
            dealer, seat = self._table(), self._seat(agent)
        mask = np.zeros(self._action_count, np.int8)
        if (lookups := encoder.lookups) is None:
            observations, out = encoder(dealer.view(dealer.rows, seat)), NO_OBS
        else:
            observations = out = np.empty(self._one_observation, encoder.dtype)
        moves, spans, _ = dealer.histories
        stepping.observe_once(dealer.states, moves, spans, self.actions._menus, seat, self._copy, mask, lookups, out)
        return {"observation": observations[0], "action_mask": mask}

    def view(self, agent: str | None = None) -> View:
        """What the selected seat, or `agent`, knows, for an `Agent` to act on."""
        dealer = self._table()
        return dealer.view(dealer.rows, self._seat(self.agent_selection if agent is None else agent))

    @property
    def hand(self) -> Hand:
        """A copy of the hand on the table, hidden cards and all."""
        return hand_at(self._table(), 0)

    @property
    def last_hand(self) -> Hand | None:
        """The episode's latest finished hand. In a session the table has already moved on from it."""
        return self.hand if self._table().seat[0] == NOBODY else self._last_hand

    def state(self) -> np.ndarray:
        """For centralised critics: the actor's `cards` observation, who the actor is, and every hidden card."""
        dealer = self._table()
        return privileged_state(dealer, dealer.rows)[0]

    def render(self) -> Any:
        """The table as a spectator sees it, with every seat's cards."""
        if self._renderer is None:
            modes = ", ".join(RENDER_MODES)  # PettingZoo's own games only warn, and its tools count on that
            return warnings.warn(f"To render, make the environment with a render_mode: {modes}.", stacklevel=2)
        return self._renderer.render(self.hand)

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_copy": None}  # an unpickled dtype would slow every call to a kernel

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _copy=records(Table))


def env(rules: Rules | None = None, **settings: Any) -> OmahaEnv:
    """The AEC environment, from `rules` or their fields, `encoding`, `bet_sizes`, `illegal`, `render_mode`."""
    return OmahaEnv(rules, **settings)

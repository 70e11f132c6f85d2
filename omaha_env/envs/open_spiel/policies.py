"""Agents as OpenSpiel's policies, and its policies as agents."""

from collections import defaultdict
from typing import Any

import numpy as np
from open_spiel.python.policy import Policy

from omaha_env.batch.tables import Tables
from omaha_env.engine.state import CALL
from omaha_env.envs.open_spiel.game import OmahaGame
from omaha_env.game.agent import (
    Agent,
    check_agent,
    checked_probabilities,
    gives_probabilities,
    has_memory,
    sample_moves,
)
from omaha_env.game.rules import BETTING, Rules
from omaha_env.game.view import View
from omaha_env.plumbing import brief

_MOST_ANSWERS = 100_000


def _check_game(game: Any) -> OmahaGame:
    if not isinstance(game, OmahaGame):
        raise ValueError(f"Expected the game from pyspiel.load_game('omaha_hilo'), not {brief(game)}.")
    return game


class _AgentPolicy(Policy):
    def __init__(self, game: OmahaGame, agent: Agent) -> None:
        super().__init__(game, list(range(game.rules.seats)))
        self._agent, self._answers = agent, dict[str, dict[int, float]]()

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        if len(self._answers) > _MOST_ANSWERS:
            self._answers.clear()
        if (key := state.information_state_string()) not in self._answers:  # a walk of the tree asks once a history
            self._answers[key] = self._ask(state)
        return dict(self._answers[key])

    def _ask(self, state: Any) -> dict[int, float]:
        view = state.node.hand.view()
        [moves], [probs] = checked_probabilities(self._agent, view)
        chances = defaultdict(float, dict.fromkeys(state.node.legal, 0.0))
        for action, chance in zip(self.game.actions.from_moves(view[[0] * len(moves)], moves), probs, strict=True):
            chances[int(action)] += float(chance)
        return dict(chances)


class _PolicyAgent:
    def __init__(self, game: OmahaGame, policy: Any) -> None:
        self._game, self._policy, self.rules = game, policy, game.rules

    def check_rules(self, rules: Rules) -> None:
        if rules != self.rules:
            raise ValueError("its policy is for the rules of its OpenSpiel game alone.")

    def _deal(self, view: View) -> list[int]:
        """Chance's outcomes up to the first move, with stand-ins for the others' cards. The button is player 0."""
        rules, seats = self.rules, (view.button[0] + np.arange(self.rules.seats)) % self.rules.seats
        stakes = [BETTING.index(view.betting[0])] * (rules.betting == "mixed")
        if rules.min_stack is not None:
            stacks = Tables.from_view(view, seed=0, encoding=None, from_start=True).hand(0).starting_stacks
            stakes += [stacks[seat] - rules.min_stack for seat in seats]
        spare = iter(sorted({*rules.deck_cards} - {*view.hole[0].tolist(), *view.board[0].tolist()}))
        holes = (view.hole[0].tolist() if seat == view.seat[0] else [next(spare) for _ in range(4)] for seat in seats)
        board, fixed = view.board[0][view.board[0] >= 0].tolist(), len(rules.board_cards)
        return [
            *stakes,
            *(card for hole in holes for card in sorted(hole)),
            *sorted(board[fixed:3]),
            *board[max(fixed, 3) :],
        ]

    def _state(self, view: View) -> Any:
        """A state that the seat cannot tell from its decision, with each move as the nearest action; or else None."""
        state: Any = self._game.new_initial_state()
        outcomes = self._deal(view)[::-1]
        for move in [*(move for move in view.history[0, :, 2].tolist() if move), None]:
            while state.is_chance_node() and outcomes:
                state.apply_action(outcomes.pop())
            if state.current_player() < 0:
                return None
            if move is not None:
                state.apply_action(int(self._game.actions.from_moves(state.node.hand.view(), [move])[0]))
        return state if state.current_player() == (view.seat[0] - view.button[0]) % self.rules.seats else None

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        moves = self._game.actions.moves(view)
        probs = np.zeros(moves.shape)
        for row in range(len(view)):
            if (state := self._state(view[row]) if view.seat[row] >= 0 else None) is None:
                moves[row, 0], probs[row, 0] = CALL, 1
                continue
            for action, chance in self._policy.action_probabilities(state).items():
                probs[row, action] = chance
        return moves, probs / probs.sum(1, keepdims=True)

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        return sample_moves(*self.probabilities(view), rng)


def to_policy(game: OmahaGame, agent: Agent) -> Any:
    """An OpenSpiel `Policy` that plays as the agent does. A raise that the game lacks becomes its nearest action."""
    if not gives_probabilities(check_agent(agent)) or has_memory(agent):
        raise ValueError(
            f"A policy needs an agent with probabilities(view) and no memory, which {brief(agent)} is not."
        )
    return _AgentPolicy(_check_game(game), agent)


def from_policy(game: OmahaGame, policy: Any) -> Agent:
    """An agent from anything with `action_probabilities(state)`. It asks about one decision at a time.

    A rival's raise that the game lacks is taken for the nearest action. If that ends the betting, it checks or calls.
    """
    if not callable(getattr(policy, "action_probabilities", None)):
        raise ValueError(f"A policy has action_probabilities(state), and {brief(policy)} has not.")
    return _PolicyAgent(_check_game(game), policy)

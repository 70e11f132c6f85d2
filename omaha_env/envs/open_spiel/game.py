"""`omaha_hilo`, as OpenSpiel's Python games are written."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyspiel

from omaha_env.encodings.registry import encoder_for
from omaha_env.engine.state import MAX_SEATS
from omaha_env.envs.open_spiel.nodes import Node, stake_choices
from omaha_env.game.actions import Actions
from omaha_env.game.cards import format_cards
from omaha_env.game.rules import Rules

_MOST_STACKS = 100_000  # outcomes of one chance node
_NONE = "none"
# A parameter has one plain type, so 0 and "none" stand for None.
_PARAMETERS: dict[str, Any] = {
    rule.name: rule.default if rule.default is not None else 0 if "int" in str(rule.type) else _NONE
    for rule in dataclasses.fields(Rules)
} | {"blinds": "5/10", "bet_sizes": "[0.5 1]", "encoding": "cards"}
_TYPE = pyspiel.GameType(
    short_name="omaha_hilo",
    long_name="Omaha Hi/Lo",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_SEATS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    provides_factored_observation_string=False,
    parameter_specification=_PARAMETERS,
)


def _actions_of(params: Mapping[str, Any]) -> Actions:
    fields = {rule.name: params[rule.name] for rule in dataclasses.fields(Rules)}
    unset = {
        name: None for name, value in fields.items() if value in (0, _NONE, "") and name not in ("ante", "free_fold")
    }
    if (rules := Rules().replace(**fields | unset)).session is not None:
        raise ValueError("An OpenSpiel game is one hand, so it takes no session.")
    if max(stake_choices(rules), default=0) > _MOST_STACKS:
        raise ValueError(f"Each stack is a chance node's outcome, so min_stack may leave at most {_MOST_STACKS:,}.")
    words = params["bet_sizes"].strip("[] ").replace(",", " ").lower().split()
    try:
        sizes = "exact" if words == ["exact"] else [*map(float, words)]
    except ValueError:
        raise ValueError(f"bet_sizes is text such as '0.5 1', or 'exact', not {params['bet_sizes']!r}.") from None
    return Actions(rules, sizes)


def _most_decisions(rules: Rules) -> int:
    raises = rules.starting_stack // rules.blinds[1] + rules.seats  # those that are not all-in are a big blind or more
    if rules.betting == "limit" and rules.cap is not None:
        raises = min(raises, 4 * rules.cap + rules.seats)
    return min((raises + 4) * rules.seats, 2**30)


class OmahaGame(pyspiel.Game):
    """One hand, as `pyspiel.load_game("omaha_hilo", params)` gives it. Returns are in big blinds.

    `params` are the fields of `Rules`, with `bet_sizes` and the `encoding` of its tensors. docs/open-spiel.md has more.
    """

    rules: Rules
    actions: Actions
    """What the players' action numbers stand for."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        params = dict[str, Any](_PARAMETERS, **params or {})
        self.actions = _actions_of(params)
        rules = self.rules = self.actions.rules
        self._encoder, most = encoder_for(params["encoding"], rules), rules.starting_stack / rules.blinds[1]
        info = pyspiel.GameInfo(
            num_distinct_actions=len(self.actions),
            max_chance_outcomes=max([52, *stake_choices(rules)]),
            num_players=rules.seats,
            min_utility=-most,
            max_utility=most * (rules.seats - 1),
            utility_sum=0.0,
            max_game_length=_most_decisions(rules),
        )
        # In forms that survive a game string, where a comma ends a value and a lone number is no longer text.
        sizes = self.actions.bet_sizes
        params["bet_sizes"] = sizes if isinstance(sizes, str) else f"[{' '.join(map(str, sizes))}]"
        params |= {"blinds": "{}/{}".format(*rules.blinds), "board": rules.board or _NONE, "deck": rules.deck or _NONE}
        super().__init__(_TYPE, info, params)
        self._root = Node(self.actions)

    def __reduce__(self) -> tuple[Any, ...]:
        return OmahaGame, (self.get_parameters(),)  # OpenSpiel's own way leaves our attributes out

    def new_initial_state(self) -> "OmahaState":
        """Before any card is dealt."""
        return OmahaState(self, self._root)

    def max_chance_nodes_in_history(self) -> int:
        """The stakes, the hole cards and the board."""
        return len(stake_choices(self.rules)) + 4 * self.rules.seats + 5

    def make_py_observer(self, iig_obs_type: Any = None, params: Mapping[str, Any] | None = None) -> Any:
        """Observations are the same as information states."""
        if params:
            raise ValueError(f"The observer takes no parameters, and was given {params}.")
        return _Observer(self._encoder, iig_obs_type or pyspiel.IIGObservationType(perfect_recall=True))


class OmahaState(pyspiel.State):
    def __init__(self, game: OmahaGame, node: Node) -> None:
        super().__init__(game)
        self.node = node

    def current_player(self) -> int:
        if self.node.is_chance or self.node.hand is None:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if (actor := self.node.hand.actor) is None else actor

    def is_terminal(self) -> bool:
        return not self.node.is_chance and self.node.hand is not None and self.node.hand.over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(self.node.outcomes.items())

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.node.legal)

    def _apply_action(self, action: int) -> None:
        self.node = self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return self.node.actions.names[action]
        is_card = len(self.node.stakes) == len(stake_choices(self.node.rules)) and action < 52
        return format_cards([action]) if is_card else f"stakes {action}"

    def returns(self) -> list[float]:
        rules, payoffs = self.node.rules, self.node.hand.payoffs if self.node.hand and self.is_terminal() else None
        return [chips / rules.blinds[1] for chips in payoffs or [0] * rules.seats]

    def __str__(self) -> str:
        return self.node.describe(list(range(self.node.rules.seats)))


class _Observer:
    """Only a player's own view has a tensor, and it is zero while chance is dealing."""

    def __init__(self, encoder: Any, kind: Any) -> None:
        self._encoder, self._public, self._private = encoder, kind.public_info, kind.private_info
        is_own = self._public and self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER
        self.tensor = np.zeros(math.prod(encoder.shape), np.float32) if is_own else None
        self.dict = {} if self.tensor is None else {"observation": self.tensor.reshape(encoder.shape)}

    def set_from(self, state: OmahaState, player: int) -> None:
        if self.tensor is not None:
            hand = None if state.node.is_chance else state.node.hand
            self.tensor[:] = 0 if hand is None else self._encoder(hand.view(player)).ravel()

    def string_from(self, state: OmahaState, player: int) -> str:
        shown = {pyspiel.PrivateInfoType.SINGLE_PLAYER: [player], pyspiel.PrivateInfoType.NONE: []}
        return state.node.describe(shown.get(self._private, list(range(state.node.rules.seats))), self._public)


pyspiel.register_game(_TYPE, OmahaGame)

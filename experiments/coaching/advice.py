"""An agent's opinion of one decision."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from omaha_agents import SearchAgent, blueprint_of
from omaha_env import FOLD, Actions, Agent, Rules, View, distinct_moves
from omaha_env.game import STREETS, check_rules, gives_probabilities, has_memory
from omaha_env.plumbing import seed_key, whole
from omaha_experiments.coaching.beliefs import Beliefs
from omaha_experiments.coaching.cards import describe_hand, range_by_class
from omaha_experiments.coaching.policy import Policy, blaming, caveats
from omaha_experiments.coaching.spots import move_name, position_of, spot_of
from omaha_experiments.coaching.values import Values, equity_of
from omaha_experiments.entrants import check_can_play, describe, one_agent, rules_for
from omaha_experiments.workers import torch_threads

OPINION = "Values are {0}'s opinion: they come from playing the hand out with {0} in every seat."
_UNEXPLAINED = "The agent never makes one of the earlier moves, whatever it holds, so that move was ignored."
_RESIZED = "An earlier raise is not of a size that the agent uses, so it was read as the nearest that are."
_WITHOUT_SEARCH = "Before the river, hands are played out without search."
_DRAWS = 400  # of a move, where the agent gives no probabilities
_MOST_MOVES = 10  # of the agent's own, beside the usual sizes
_GOAL = 1 / 24  # of the pot, for half an interval
_MOST_DEALS = (4096, 6144, 24_576, 49_152)  # by street, between two seats


class Effort(NamedTuple):
    hands: int  # for the rivals' ranges
    deals: int
    batches: int

    def for_agent(self, agent: Agent) -> "Effort":
        """An agent that is asked in Python for each decision is asked less."""
        fewer = 1 if gives_probabilities(agent) and not has_memory(agent) else 32 if has_memory(agent) else 8
        return Effort(max(self.hands // fewer, 256), max(self.deals // fewer, 128), self.batches)


_THOROUGH = Effort(200_000, 2048, 32)


class Opinion:
    """The ranges at a view of one row, and the values of its moves so far."""

    def __init__(self, agent: Agent, view: View, effort: Effort, seed: int, also: Sequence[int] = ()) -> None:
        self.view, self.rng, self.effort = view, np.random.default_rng(seed), effort.for_agent(agent)
        [self.probabilities] = distinct_moves(*Policy(agent, self.rng, _DRAWS).probabilities(view))
        self._policy = Policy(agent if STREETS[view.street[0]] == "river" else blueprint_of(agent), self.rng)
        self.beliefs = Beliefs(self._policy, view, self.effort.hands, effort.batches, self.rng)
        mask, usual = Actions(view.rules).mask_and_moves(view)
        likeliest = sorted(filter(self.probabilities.get, self.probabilities), key=self.probabilities.__getitem__)
        menu = {*usual[mask].tolist(), *likeliest[-_MOST_MOVES:]} - ({FOLD} if view.to_call[0] == 0 else set())
        self.moves, self.values = sorted({*menu, *also}), self.fresh_values()

    def fresh_values(self) -> Values:
        return Values(self._policy, self.view, self.beliefs, self.rng)

    def each(self, deals: float) -> int:
        return math.ceil(deals / self.effort.batches)

    def moves_to_dict(self, money: Callable[[int], str] = "{:,}".format) -> list[dict[str, Any]]:
        to_call, opens = int(self.view.to_call[0]), not self.view.bets.any()
        return [
            {"move": move, "name": move_name(move, to_call, opens, money)}
            | {"probability": round(self.probabilities.get(move, 0.0), 6), "ev_bb": mean.value, "ci95": mean.bounds}
            for move, mean in zip(self.moves, map(self.values.of, self.moves), strict=True)
        ]

    def spot_to_dict(self) -> dict[str, Any]:
        view, beliefs = self.view, self.beliefs
        equity = equity_of(view, beliefs, self.each(4 * self.effort.deals), self.rng)
        out_of_reach = np.maximum(view.bets[0] - view.bets[0, view.seat[0]] - view.to_call[0], 0).sum()
        return {
            "street": STREETS[view.street[0]],
            "position": position_of(view, view.seat[0]),
            "pot": int(view.pot[0]),
            "to_call": int(view.to_call[0]),
            "big_blind": int(view.blinds[0, 1]),
            "pot_odds": round(float(view.to_call[0] / (view.pot[0] - out_of_reach + view.to_call[0])), 4),
            "notes": [_UNEXPLAINED] * beliefs.unexplained + [_RESIZED] * beliefs.resized,
            "hand": describe_hand(view),
            "equity": {"share": equity.value, "ci95": equity.bounds},
            "ranges": [
                {"position": position_of(view, seat), "has_acted": seat in beliefs.acted}
                | {"classes": range_by_class(view, beliefs.holes[seat], beliefs.weights[seat], self.rng)}
                for seat in beliefs.rivals
            ],
        }


def advice_at(label: str, agent: Agent, view: View, seed: int, deals: int | None = None) -> dict[str, Any]:
    """Moves whose values are still rough after a first round get one more, as long as that needs."""
    with blaming(label), torch_threads(1):
        opinion = Opinion(agent, view, _THOROUGH, seed_key(seed, "advice"))
        values, first = opinion.values, deals or opinion.effort.deals
        for start in range(0, first, _MOST_DEALS[0]):
            values.play(opinion.moves, opinion.each(min(first - start, _MOST_DEALS[0])))
        most = _MOST_DEALS[view.street[0]] * first / _THOROUGH.deals / len(opinion.beliefs.rivals)
        goal = _GOAL * view.pot[0] / view.blinds[0, 1]
        for move in opinion.moves if deals is None else ():
            dealt = float(first)
            while (margin := values.of(move).margin) > goal and dealt < most:
                more = min(dealt * ((margin / goal) ** 2 - 0.8), most - dealt, 3 * dealt)
                values.play([move], opinion.each(more))
                dealt += more
        notes = [OPINION.format(label), *caveats(label, agent)]
        notes += [_WITHOUT_SEARCH] * (isinstance(agent, SearchAgent) and STREETS[view.street[0]] != "river")
        head = {"agent": label, "game": describe(view.rules), "moves": opinion.moves_to_dict()}
        return head | (spot := opinion.spot_to_dict()) | {"notes": notes + spot["notes"]}


def advise(
    hole: Any,
    board: Any = None,
    moves: str | Sequence[int | str] = (),
    agent: Any = "champion",
    rules: Rules | None = None,
    *,
    seed: int = 0,
    deals: int | None = None,
) -> dict[str, Any]:
    """What `omaha advise --json` prints. `hole` is four cards, or a `View` of one decision in place of all three.

    `moves` are text as `omaha play` takes it, with commas between, or a list. docs/understanding.md has the rest.
    """
    label, player = one_agent(agent)
    if isinstance(view := hole, View):
        if len(view) != 1 or view.seat[0] < 0 or view.hole.min() < 0 or board is not None or len(moves) or rules:
            raise ValueError("A View must be one decision with known cards, and comes without board, moves or rules.")
    else:
        view = spot_of(
            hole, board, moves, rules_for({label: player}, {}) if rules is None else check_rules(rules), seed
        )
    check_can_play({label: player}, view.rules)
    return advice_at(label, player, view, seed, None if deals is None else whole(deals, "deals", 64, 10**8))

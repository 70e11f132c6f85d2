"""The agent that plays as another does, but for the rivers with two live seats."""

import functools
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from omaha_agents.search.resolving import Subgame, solve_from
from omaha_env import CALL, FOLD, Agent, Rules, View, sample_moves
from omaha_env.analysis import earlier_decisions, largest_useful_raise
from omaha_env.game import RIVER, check_agent, checked_probabilities, gives_probabilities, has_memory

_MOST_KEPT = 300_000_000  # bytes of subgames; one that is forgotten is solved again, to the same answer


class SearchAgent:
    """What `with_search` returns."""

    blueprint: Agent
    """The agent that it was made from."""
    solves: int
    """How many subgames it has solved."""

    def __init__(self, agent: Agent) -> None:
        if not gives_probabilities(check_agent(agent)) or has_memory(agent):
            raise ValueError(
                f"Search needs an agent that gives its probabilities(view) and has no memory, and "
                f"{type(agent).__name__} {'has memory' if has_memory(agent) else 'gives none'}."
            )
        self.blueprint, self.solves = agent, 0
        self.rules, self.other_games = getattr(agent, "rules", None), getattr(agent, "other_games", ())
        self._solved, self._bytes = OrderedDict[Any, Subgame](), 0

    def __reduce__(self) -> tuple[Any, ...]:
        return SearchAgent, (self.blueprint,)

    def __repr__(self) -> str:
        return f"with_search({type(self.blueprint).__name__})"

    def check_rules(self, rules: Rules) -> None:
        """As the blueprint does."""
        getattr(self.blueprint, "check_rules", lambda rules: None)(rules)

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Moves, and how likely it is to make each."""
        if not isinstance(view, View):
            raise ValueError(f"Expected a View, as from hand.view() or tables.view(), not a {type(view).__name__}.")
        heads_up = (view.dealt_in & ~view.folded).sum(1) == 2
        searched = (view.street == RIVER) & heads_up & (view.seat >= 0) & (view.hole[:, 0] >= 0)
        if not searched.any():
            return checked_probabilities(self.blueprint, view)
        parts = [(rows, *self._at_spot(view[rows[0]], view.hole[rows])) for rows in _spots(view, searched)]
        if not searched.all():
            parts.append((np.flatnonzero(~searched), *checked_probabilities(self.blueprint, view[~searched])))
        shape = len(view), max(probs.shape[1] for *_, probs in parts)
        moves, probs = np.full(shape, CALL), np.zeros(shape)
        for rows, own, chances in parts:
            moves[rows, : chances.shape[1]], probs[rows, : chances.shape[1]] = own, chances
        return moves, probs

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        """A move drawn from `probabilities` for each row."""
        return sample_moves(*self.probabilities(view), rng)

    def _at_spot(self, view: View, holes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        streets, _, moves, _ = view.history[0].T
        earlier = max((streets < RIVER).sum(), np.flatnonzero(moves == FOLD).max(initial=-1) + 1)
        key, node = (*_deal_key(view), *moves[:earlier].tolist()), 0
        subgame = self._kept(
            key, lambda: solve_from(self.blueprint, earlier_decisions(view), moves[:earlier], view.seat[0])
        )
        for move in moves[earlier:].tolist():
            tree = subgame.tree
            children = dict(zip(tree.moves[tree.children(node)].tolist(), tree.children(node), strict=True))
            move = move if move in children else min(move, int(largest_useful_raise(tree.view[node])[0]))
            key = (*key, move)
            if move not in children:
                subgame = self._kept(key, functools.partial(subgame.solve_after, node, move))
            node = children.get(move, 0)
        options = subgame.tree.children(node)
        probs = subgame.policy[options][:, subgame.buckets.of(holes)].T.astype(float)
        return subgame.tree.moves[options], probs / probs.sum(1, keepdims=True)

    def _kept(self, key: tuple[Any, ...], solve: Callable[[], Subgame]) -> Subgame:
        if key not in self._solved:
            self._solved[key], self.solves = solve(), self.solves + 1
            self._bytes += self._solved[key].nbytes
            while self._bytes > _MOST_KEPT and len(self._solved) > 1:
                self._bytes -= self._solved.popitem(last=False)[1].nbytes
        self._solved.move_to_end(key)
        return self._solved[key]


def with_search(agent: Agent) -> SearchAgent:
    """An agent that plays as this one, but solves each river with two live seats. docs/solving.md says how."""
    return SearchAgent(blueprint_of(agent))


def blueprint_of(agent: Agent) -> Agent:
    """The agent without any search."""
    return agent.blueprint if isinstance(agent, SearchAgent) else agent


def _deal_key(view: View) -> tuple[Any, ...]:
    """The seat, and all that is public but for the moves."""
    _, seats, _, paid = view.history[0].T
    stacks = view.stacks[0] + np.bincount(seats, paid, view.rules.seats).astype(np.int64)
    stakes = view.seat, view.button, view.ante, view.pot - paid.sum(), view.blinds[0], view.dealt_in[0], stacks
    return view.rules, view.betting[0], np.hstack([*stakes, view.board[0]]).tobytes()


def _spots(view: View, searched: np.ndarray) -> Iterator[np.ndarray]:
    """The rows that differ only in their hole cards, in groups."""
    rows = np.flatnonzero(searched)
    fields = view.seat, view.button, view.ante, view.pot, view.betting == "limit", view.blinds, view.board, view.stacks
    public = np.column_stack([*fields, view.dealt_in, view.history[..., 2]])[rows]
    starts = np.flatnonzero((public[1:] != public[:-1]).any(1)) + 1
    groups: dict[bytes, list[np.ndarray]] = {}
    for start, run in zip([0, *starts], np.split(rows, starts), strict=True):
        groups.setdefault(public[start].tobytes(), []).append(run)
    return (np.concatenate(runs) for runs in groups.values())

"""A solved river: the strategy and the values at each decision, by hand and by class of hand."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from omaha_env.analysis.holes import card_sets
from omaha_env.analysis.made_hands import HIGH_CLASSES, LOW_CLASSES, hand_classes
from omaha_env.analysis.ranges import Range
from omaha_env.analysis.solver.cfr import RiverCFR
from omaha_env.engine.state import CALL, FOLD
from omaha_env.game.cards import format_cards
from omaha_env.game.view import checked
from omaha_env.plumbing import brief

HALVES = 2  # of a chip, in which the tree counts
_BLOCKED = 1e-5  # of the rival's range: what rounding leaves of nothing


def _plain(number: float) -> float | None:
    return round(float(number), 6) + 0.0 if np.isfinite(number) else None


@dataclass(frozen=True, eq=False, repr=False)
class RiverDecision:
    """One decision, with a row for each hand in the range of its player."""

    line: tuple[int, ...]
    """The moves before it."""
    player: int
    """0 for the first range, 1 for the second."""
    pot: int
    to_call: int
    frequency: float
    """The share of all deals that come here."""
    moves: tuple[int, ...]
    names: tuple[str, ...]
    """The moves in words."""
    holes: np.ndarray
    weights: np.ndarray
    """(hands,): the share of each among the deals that come here."""
    probabilities: np.ndarray
    """(hands, moves)."""
    move_values: np.ndarray
    """(hands, moves): the chips that it ends with, less those that it has now. NaN if it can meet no rival hand."""
    split: str
    classes: tuple[np.ndarray, np.ndarray]
    """Each hand's place in `HIGH_CLASSES` and in `LOW_CLASSES`."""

    @property
    def values(self) -> np.ndarray:
        """(hands,): by its own mix of moves."""
        return np.einsum("hm,hm->h", self.probabilities, self.move_values)

    def _means(self, groups: np.ndarray) -> dict[int, dict[str, Any]]:
        shares, count = np.bincount(groups, self.weights), len(self.moves)
        columns = [self.values, *self.probabilities.T, *self.move_values.T]
        sums = np.array([np.bincount(groups, self.weights * np.nan_to_num(column)) for column in columns]).T
        return {
            group: _row(shares[group], mean[0], mean[1 : 1 + count], mean[1 + count :])
            for group in np.flatnonzero(shares).tolist()
            for mean in [sums[group] / shares[group]]
        }

    def overall(self) -> dict[str, Any]:
        """The `share`, `value`, `probabilities` and `move_values` of the whole range. None where nothing comes here."""
        nothing = np.full(len(self.moves), np.nan)
        return self._means(np.zeros(len(self.holes), int)).get(0) or _row(0, np.nan, nothing, nothing)

    def by_class(self) -> list[dict[str, Any]]:
        """The same for each `high` and `low` class that comes here, from the strongest down."""
        means = self._means(self.classes[0] * len(LOW_CLASSES) + self.classes[1])
        return [
            {"high": HIGH_CLASSES[cell // len(LOW_CLASSES)], "low": LOW_CLASSES[cell % len(LOW_CLASSES)]} | mean
            for cell, mean in means.items()
        ]

    def by_hand(self, hands: Range | str = "*") -> list[dict[str, Any]]:
        """The same for each of these hands that is in the range, with its `cards`, from the most valuable down."""
        wanted, values = hands if isinstance(hands, Range) else Range(hands, split=self.split), self.values
        rows = np.flatnonzero(np.isin(card_sets(self.holes), card_sets(wanted.holes)))
        return [
            {"cards": format_cards(self.holes[row, ::-1])}
            | {"high": HIGH_CLASSES[self.classes[0][row]], "low": LOW_CLASSES[self.classes[1][row]]}
            | _row(self.weights[row], values[row], self.probabilities[row], self.move_values[row])
            for row in rows[np.argsort(-values[rows].round(3), kind="stable")]
        ]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, fit for JSON, by class."""
        spot = {name: getattr(self, name) for name in ("line", "player", "pot", "to_call", "moves", "names")}
        spot = {name: list(value) if isinstance(value, tuple) else value for name, value in spot.items()}
        return spot | {"frequency": _plain(self.frequency), **self.overall(), "classes": self.by_class()}


def _row(share: float, value: float, probabilities: np.ndarray, move_values: np.ndarray) -> dict[str, Any]:
    return {
        "share": float(f"{share:.6g}"),
        "value": _plain(value),
        "probabilities": list(map(_plain, probabilities)),
        "move_values": list(map(_plain, move_values)),
    }


class RiverSolution:
    """What `solve_river` returns."""

    values: tuple[float, float]
    """What each range takes of the pot on average, less what it loses by betting. They add up to the pot."""
    exploitability: float
    """The chips that an exact best response gains, as the mean of the two seats'."""
    reached: bool
    """Whether that is within the target."""
    iterations: int
    board: str
    pot: int
    lines: list[tuple[int, ...]]
    """The moves before each decision."""

    def __init__(self, solver: RiverCFR, holes: np.ndarray, goal: float) -> None:
        self._solver, self._holes, self._policy, tree = solver, holes, solver.policy(), solver.tree
        solver.play(self._policy)
        self._moves = np.where(tree.moves > 0, tree.moves // HALVES, tree.moves).tolist()
        paths: list[tuple[int, ...]] = [()]
        for parent, move in zip(tree.parents[1:], self._moves[1:], strict=True):
            paths.append((*paths[parent], move))
        self._nodes = {path: node for node, path in enumerate(paths) if tree.players[node] >= 0}
        self.lines, self.iterations, self._deals = list(self._nodes), solver.iterations, solver.deals()
        self.exploitability = solver.exploitability() / HALVES
        self.reached, self.pot = self.exploitability <= goal, int(tree.view.pot[0]) // HALVES
        first = self.pot / 2 + float(solver.ranges[0] @ solver.values(0)[0].astype(float)) / self._deals / HALVES
        self.values, self.board = (first, self.pot - first), format_cards(tree.view.board[0])

    @functools.cached_property
    def _values(self) -> np.ndarray:
        """(nodes, hands): for the player who moved into each node."""
        tree = self._solver.tree
        values, second = self._solver.values(0, nodes=len(tree)), tree.players[tree.parents] == 1
        np.copyto(values, self._solver.values(1, nodes=len(tree)), where=second[:, None])
        return values

    @functools.cached_property
    def _classes(self) -> tuple[np.ndarray, np.ndarray]:
        view = self._solver.tree.view
        return hand_classes(self._holes, view.board[0], view.rules.split)

    def decision(self, line: Sequence[int] = ()) -> RiverDecision:
        """After these moves: `CALL`, or a total to raise to."""
        if (node := self._nodes.get(tuple(line))) is None:
            known = next(tuple(line[:end]) for end in range(len(line), -1, -1) if tuple(line[:end]) in self._nodes)
            raise ValueError(
                f"There is no decision after {brief(list(line))}. The moves after {list(known)} are "
                f"{[self._moves[child] for child in self._solver.tree.children(self._nodes[known])]}, "
                f"where {CALL} is CALL and {FOLD} is FOLD."
            )
        solver, tree = self._solver, self._solver.tree
        player, children, view = int(tree.players[node]), list(tree.children(node)), tree.view[node]
        reach, rows = solver.ranges * tree.reach(self._policy, node), np.flatnonzero(solver.ranges[player])
        met = solver.met(reach[1 - player])[rows].astype(float)
        met[met <= _BLOCKED * reach[1 - player].sum()] = np.nan
        weights, moves = reach[player, rows] * np.nan_to_num(met), tuple(self._moves[child] for child in children)
        values = self._values[children][:, rows] / met + checked(view)[0]["put_in"][0, tree.seats[player]]
        values[np.equal(moves, FOLD)] = 0 * met
        to_call = int(view.to_call[0]) // HALVES
        words = {FOLD: "fold", CALL: "call" if to_call else "check"}
        return RiverDecision(
            tuple(map(int, line)),
            player,
            int(view.pot[0]) // HALVES,
            to_call,
            float(weights.sum()) / self._deals,
            moves,
            tuple(words.get(move) or f"{'raise to' if to_call else 'bet'} {move}" for move in moves),
            self._holes[rows],
            weights / (weights.sum() or 1),
            self._policy[children][:, rows].T.astype(float),
            values.T / HALVES,
            view.rules.split,
            (self._classes[0][rows], self._classes[1][rows]),
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain data, fit for JSON, with every decision by class."""
        view = self._solver.tree.view
        return {
            "values": list(self.values),
            "exploitability": self.exploitability,
            "reached": self.reached,
            "iterations": self.iterations,
            "board": self.board,
            "pot": self.pot,
            "betting": view.rules.betting,
            "split": view.rules.split,
            "hands": np.count_nonzero(self._solver.ranges, axis=1).tolist(),
            "decisions": [self.decision(line).to_dict() for line in self.lines],
        }

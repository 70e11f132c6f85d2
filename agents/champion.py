"""The `champion` agent: networks that learned from self-play alone, and the choice among them."""

import functools
import itertools
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from omaha_agents.baselines.betting import own
from omaha_agents.folders import load_agent
from omaha_env import CALL, Freezeout, Rules, View, sample_moves

if TYPE_CHECKING:
    from omaha_agents.networks.agent import NetworkAgent

FOLDER = Path(__file__).with_name("weights")  # each network there is trained by the config champion-NAME
# Factors on the logits. The randomness that training keeps costs more at a full table, and in limit's thin edges.
_SHARPNESS = {"limit": 3, "v1-multiway-limit": 3, "v1-multiway-big-bet": 1.5}
_TOO_DEEP = "stacks deeper than {} big blinds"
_CAVEAT = "{} was not trained for {}, and may play badly."


class OutsideTraining(UserWarning):
    """`champion` plays on, but in a game that it never met."""


@functools.cache
def _network(name: str) -> "NetworkAgent":
    agent = load_agent(FOLDER / name)
    for part in list(agent.network.parameters())[-2:]:  # the last layer's, so its logits
        part.mul_(_SHARPNESS.get(name, 1))
    return agent


def _thresholded(probs: np.ndarray, threshold: float) -> np.ndarray:
    """Rare moves are mostly mistakes that training kept for exploration (Ganzfried, Sandholm and Waugh, 2012).

    The cut is smooth and leaves no zeros, so that a range can still be inferred after such a move.
    """
    kept = probs**3 / (probs**2 + (threshold * probs.max(1, keepdims=True)) ** 2)
    return kept / kept.sum(1, keepdims=True)


def _never_met(rules: Rules, knows_high: bool, deepest: int) -> list[str]:
    schedule = rules.session.schedule if isinstance(rules.session, Freezeout) else None
    levels = [level[1:] for level in schedule] if schedule else [(*rules.blinds, rules.ante)]
    prizes = rules.session.prizes if isinstance(rules.session, Freezeout) else ()
    found = {
        "small games": rules.is_small,
        "Omaha high": rules.split == "high" and not knows_high,
        "a cap other than four bets": rules.betting in ("limit", "mixed") and rules.cap != 4,
        "a small blind far from half the big one": any(not big <= 3 * small <= 2 * big for small, big, _ in levels),
        "antes over a quarter of the big blind": any(4 * ante > big for _, big, ante in levels),
        _TOO_DEEP.format(deepest): rules.betting != "limit" and rules.starting_stack > deepest * levels[0][1],
        "freezeouts that pay more than one place": np.count_nonzero(prizes) > 1,
    }
    return [what for what, present in found.items() if present]


class Champion:
    """The newest. Each decision goes to the network for its split, structure and number of players."""

    _NAME, _KNOWS_HIGH = "champion", True
    _DEEPEST = 500  # big blinds
    _THRESHOLD = 0.03  # of the likeliest move's probability

    def __init__(self) -> None:
        self._checked: Rules | None = None
        self._said: set[str] = set()

    def _choose(self, split: str, limit: bool, two_seats: bool) -> "NetworkAgent":
        game = "high" if split == "high" else "limit" if limit else "big-bet"
        return _network(f"v1-{game}" if two_seats else f"v1-multiway-{game}")

    def network_for(self, games: Sequence[Rules]) -> "NetworkAgent":
        """The one network that knows these games best."""
        split = "high" if all(game.split == "high" for game in games) else "hi-lo"
        limit, two_seats = all(game.betting == "limit" for game in games), all(game.seats == 2 for game in games)
        return self._choose(split, limit, two_seats)

    def take_caveats(self, rules: Rules) -> list[str]:
        """For a caller that passes them on itself, in place of warnings."""
        self._said.update(found := _never_met(rules, self._KNOWS_HIGH, self._DEEPEST))
        return [_CAVEAT.format(self._NAME, what) for what in found]

    def check_rules(self, rules: Rules) -> None:
        """It refuses no game, but warns of one that it was not trained for."""
        if rules is not self._checked:
            self._checked = rules
            for what in _never_met(rules, self._KNOWS_HIGH, self._DEEPEST):
                self._warn(what)

    def _warn(self, what: str) -> None:
        if what not in self._said:
            self._said.add(what)
            warnings.warn(_CAVEAT.format(self._NAME, what), OutsideTraining, stacklevel=2)

    def _check_depth(self, view: View, limit: np.ndarray) -> None:
        """Stacks can outgrow the rules' in a session, or be set for one hand."""
        deep = (view.stacks > self._DEEPEST * view.blinds[:, 1:]) & ~view.folded
        if deep.any() and (own(view, deep) & (deep.sum(1) > 1) & ~limit).any():
            self._warn(_TOO_DEEP.format(self._DEEPEST))

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Moves, and how likely it is to make each."""
        if not isinstance(view, View):
            raise ValueError(f"Expected a View, as from hand.view() or tables.view(), not a {type(view).__name__}.")
        limit = view.betting == "limit"
        self.check_rules(view.rules)
        self._check_depth(view, limit)
        two_seats = view.dealt_in.sum(1) == 2
        parts = [
            (rows, self._choose(view.rules.split, *kind))
            for kind in itertools.product((False, True), repeat=2)
            if (rows := (limit == kind[0]) & (two_seats == kind[1])).any()
        ]
        width = max((len(network.actions) for _, network in parts), default=1)
        moves, probs = np.full((len(view), width), CALL), np.zeros((len(view), width))
        for rows, network in parts:
            columns = slice(len(network.actions))
            moves[rows, columns], probs[rows, columns] = network.probabilities(view if rows.all() else view[rows])
        if view.rules.free_fold:  # in training that fold was masked, so its score means nothing
            probs[view.to_call == 0, 0] = 0
            probs /= probs.sum(1, keepdims=True)
        return moves, _thresholded(probs, self._THRESHOLD) if self._THRESHOLD else probs

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        return sample_moves(*self.probabilities(view), rng)


class ChampionV0(Champion):
    """The first, for good: a network for limit, and one for the other structures."""

    _NAME, _KNOWS_HIGH, _DEEPEST, _THRESHOLD = "champion-v0", False, 300, 0

    def _choose(self, split: str, limit: bool, two_seats: bool) -> "NetworkAgent":
        return _network("limit" if limit else "big-bet")

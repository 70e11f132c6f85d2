"""The `champion` agent: networks that learned from self-play alone, and the choice among them."""

import functools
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
DEEPEST = 300  # big blinds
_TOO_DEEP = f"stacks deeper than {DEEPEST} big blinds"
_CAVEAT = "{} was not trained for {}, and may play badly."


class OutsideTraining(UserWarning):
    """`champion` plays on, but in a game that it never met."""


@functools.cache
def _network(name: str, sharpness: float = 1) -> "NetworkAgent":
    agent = load_agent(FOLDER / name)
    for part in list(agent.network.parameters())[-2:]:  # the last layer's, so its logits
        part.mul_(sharpness)
    return agent


def _first_network(limit: bool) -> "NetworkAgent":
    """Limit's edges are so thin that the looseness kept for learning would cost much of them."""
    return _network("limit", 3) if limit else _network("big-bet")


def _never_met(rules: Rules) -> list[str]:
    schedule = rules.session.schedule if isinstance(rules.session, Freezeout) else None
    levels = [level[1:] for level in schedule] if schedule else [(*rules.blinds, rules.ante)]
    prizes = rules.session.prizes if isinstance(rules.session, Freezeout) else ()
    found = {
        "small games": rules.is_small,
        "Omaha high": rules.split != "hi-lo",
        "a cap other than four bets": rules.betting in ("limit", "mixed") and rules.cap != 4,
        "a small blind far from half the big one": any(not big <= 3 * small <= 2 * big for small, big, _ in levels),
        "antes over a quarter of the big blind": any(4 * ante > big for _, big, ante in levels),
        _TOO_DEEP: rules.betting != "limit" and rules.starting_stack > DEEPEST * levels[0][1],
        "freezeouts that pay more than one place": np.count_nonzero(prizes) > 1,
    }
    return [what for what, present in found.items() if present]


class Champion:
    """The newest. Each decision goes to the network for its split, structure and number of players."""

    _NAME = "champion"

    def __init__(self) -> None:
        self._checked: Rules | None = None
        self._said: set[str] = set()

    def _choose(self, split: str, limit: bool, two_seats: bool) -> "NetworkAgent":
        if two_seats and split == "hi-lo":
            return _network("v1-limit" if limit else "v1-big-bet")
        return _first_network(limit)

    def network_for(self, games: Sequence[Rules]) -> "NetworkAgent":
        """The one network that knows these games best."""
        split = "high" if all(game.split == "high" for game in games) else "hi-lo"
        limit, two_seats = all(game.betting == "limit" for game in games), all(game.seats == 2 for game in games)
        return self._choose(split, limit, two_seats)

    def take_caveats(self, rules: Rules) -> list[str]:
        """For a caller that passes them on itself, in place of warnings."""
        self._said.update(found := _never_met(rules))
        return [_CAVEAT.format(self._NAME, what) for what in found]

    def check_rules(self, rules: Rules) -> None:
        """It refuses no game, but warns of one that it was not trained for."""
        if rules is not self._checked:
            self._checked = rules
            for what in _never_met(rules):
                self._warn(what)

    def _warn(self, what: str) -> None:
        if what not in self._said:
            self._said.add(what)
            warnings.warn(_CAVEAT.format(self._NAME, what), OutsideTraining, stacklevel=2)

    def _check_depth(self, view: View, limit: np.ndarray) -> None:
        """Stacks can outgrow the rules' in a session, or be set for one hand."""
        deep = (view.stacks > DEEPEST * view.blinds[:, 1:]) & ~view.folded
        if deep.any() and (own(view, deep) & (deep.sum(1) > 1) & ~limit).any():
            self._warn(_TOO_DEEP)

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Moves, and how likely it is to make each."""
        if not isinstance(view, View):
            raise ValueError(f"Expected a View, as from hand.view() or tables.view(), not a {type(view).__name__}.")
        limit = view.betting == "limit"
        self.check_rules(view.rules)
        self._check_depth(view, limit)
        kinds = 2 * limit + (view.dealt_in.sum(1) == 2)
        parts = [
            (kinds == kind, self._choose(view.rules.split, kind >= 2, kind % 2 == 1))
            for kind in np.flatnonzero(np.bincount(kinds)).tolist()
        ]
        width = max((len(network.actions) for _, network in parts), default=1)
        moves, probs = np.full((len(view), width), CALL), np.zeros((len(view), width))
        for rows, network in parts:
            columns = slice(len(network.actions))
            moves[rows, columns], probs[rows, columns] = network.probabilities(view if rows.all() else view[rows])
        if view.rules.free_fold:  # in training that fold was masked, so its score means nothing
            probs[view.to_call == 0, 0] = 0
            probs /= probs.sum(1, keepdims=True)
        return moves, probs

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        return sample_moves(*self.probabilities(view), rng)


class ChampionV0(Champion):
    """The first, for good: a network for limit, and one for the other structures."""

    _NAME = "champion-v0"

    def _choose(self, split: str, limit: bool, two_seats: bool) -> "NetworkAgent":
        return _first_network(limit)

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

FOLDER = Path(__file__).with_name("weights")
LIMIT, BIG_BET = NETWORKS = ("limit", "big-bet")  # each is trained by the config champion-NAME
# Logits are multiplied by these. Limit's edges are so thin that the looseness kept for learning costs much of them.
SHARPNESS = {LIMIT: 3, BIG_BET: 1}
DEEPEST = 300  # big blinds
_TOO_DEEP = f"stacks deeper than {DEEPEST} big blinds"
_CAVEAT = "champion was not trained for {}, and may play badly."


class OutsideTraining(UserWarning):
    """`champion` plays on, but in a game that it never met."""


@functools.cache
def _network(name: str) -> "NetworkAgent":
    agent = load_agent(FOLDER / name)
    for part in list(agent.network.parameters())[-2:]:  # the last layer's
        part.mul_(SHARPNESS[name])
    return agent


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
    """Each decision goes to the network for the structure in force."""

    def __init__(self) -> None:
        self._checked: Rules | None = None
        self._said: set[str] = set()

    def network_for(self, games: Sequence[Rules]) -> "NetworkAgent":
        """The one network that knows these games best."""
        return _network(LIMIT if all(game.betting == "limit" for game in games) else BIG_BET)

    def take_caveats(self, rules: Rules) -> list[str]:
        """For a caller that passes them on itself, in place of warnings."""
        self._said.update(found := _never_met(rules))
        return [_CAVEAT.format(what) for what in found]

    def check_rules(self, rules: Rules) -> None:
        """It refuses no game, but warns of one that it was not trained for."""
        if rules is not self._checked:
            self._checked = rules
            for what in _never_met(rules):
                self._warn(what)

    def _warn(self, what: str) -> None:
        if what not in self._said:
            self._said.add(what)
            warnings.warn(_CAVEAT.format(what), OutsideTraining, stacklevel=2)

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
        parts = [(rows, _network(name)) for name, rows in ((LIMIT, limit), (BIG_BET, ~limit)) if rows.any()]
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

"""Plays as the target does until the river, and there plays a best response to the target's range.

The target wins nothing from itself, so the gain over its own river play is all that the attacker wins. That gain is
worked out for many hands of both seats at once, which is far less noisy than a win rate.
"""

import numpy as np

from omaha_env import Agent, Rules
from omaha_experiments.attacks.attack import SampledAttack, needs_of_a_walk
from omaha_experiments.attacks.estimate import Gain
from omaha_experiments.attacks.playing import deal, play_hands
from omaha_experiments.attacks.river_solving import Rivers

_HANDS_A_SPOT = 64  # of the hands that are dealt, so many are stood for by one river


class RiverBestResponse(SampledAttack):
    METHOD, SIZES, BATCH = "river-best-response", (0.5, 1.0, 2.0), 2 * _HANDS_A_SPOT

    @staticmethod
    def needs(target: Agent, rules: Rules) -> str | None:
        return needs_of_a_walk(target, rules)

    def play(self, hands: int, seed: int) -> Gain:
        tables, rng = deal(self.rules, hands, seed), np.random.default_rng(seed)
        rows = play_hands(tables, self.blueprint, rng, until_river=True)
        leaks = Rivers(tables, rows, hands / _HANDS_A_SPOT, self.target, self.actions, rng).in_self_play()
        return Gain(hands, leaks.sum(), leaks)

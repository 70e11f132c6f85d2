"""A best response that was learned against the frozen target, alone and with the river left to a solver."""

import functools

import numpy as np

from omaha_env import Agent, Rules, Tables
from omaha_experiments.attacks.attack import SampledAttack, play_match
from omaha_experiments.attacks.estimate import Gain
from omaha_experiments.attacks.leaks import add_leaks, no_leaks
from omaha_experiments.attacks.playing import Decisions, deal, play_hands, roll_out
from omaha_experiments.attacks.river_best_response import RiverBestResponse
from omaha_experiments.attacks.river_solving import Rivers

_HANDS_A_SPOT = 1024  # playing is cheap beside solving, and noisier


class BestResponse(SampledAttack):
    """`attacker` must be set before it plays."""

    METHOD, SIZES, BATCH = "best-response", (0.33, 0.66, 1.0), 4096
    attacker: Agent

    @staticmethod
    def needs(target: Agent, rules: Rules) -> str | None:
        return None

    def play(self, hands: int, seed: int) -> Gain:
        return play_match(self.attacker, self.target, self.rules, hands, seed)


class BestResponseWithRiver(SampledAttack):
    """As in the rollout attack, it wins the advantages of its moves before the river, and then the river's gain."""

    METHOD, SIZES, BATCH = "best-response+river", RiverBestResponse.SIZES, 2 * _HANDS_A_SPOT
    PARTS = (BestResponse.METHOD, RiverBestResponse.METHOD)
    attacker: Agent

    def play(self, hands: int, seed: int) -> Gain:
        tables, rng, leaks = deal(self.rules, hands, seed), np.random.default_rng(seed), no_leaks()
        respond = functools.partial(self._respond, tables, leaks, rng)
        rows = play_hands(tables, self.blueprint, rng, respond, until_river=True)
        rivers = Rivers(tables, rows, hands / _HANDS_A_SPOT, self.target, self.actions, rng)
        return rivers.after(self.attacker, Gain(hands, leaks.sum(), leaks))

    def _respond(self, tables: Tables, leaks: np.ndarray, rng: np.random.Generator, at: Decisions) -> np.ndarray:
        moves = self.attacker.act(at.view, rng)
        if (differs := moves != at.drawn).any():
            both = np.concatenate([moves[differs], at.drawn[differs]])
            better, usual = roll_out(tables, np.tile(at.rows[differs], 2), both, self.blueprint, rng).reshape(2, -1)
            view = at.view[differs]
            add_leaks(leaks, view.street, view.to_call, at.drawn[differs], moves[differs], better - usual)
        return moves

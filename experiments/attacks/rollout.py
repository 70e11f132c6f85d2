"""At every decision, plays each move out many times as the target would, and takes one that clearly does better.

By the performance difference lemma (Kakade and Langford, 2002), what the attacker wins is the sum, along its own
hands, of each move's advantage over the target's policy. Advantages are scored on other deals than those that chose.
"""

import functools
from collections.abc import Mapping

import numpy as np

from omaha_env import Agent, Tables, View
from omaha_env.analysis import card_sets, reach_probabilities
from omaha_experiments.attacks.attack import SampledAttack
from omaha_experiments.attacks.estimate import Estimate, Gain
from omaha_experiments.attacks.leaks import add_leaks, no_leaks
from omaha_experiments.attacks.playing import Decisions, deal, play_hands, river_stakes, roll_out
from omaha_experiments.attacks.river_best_response import RiverBestResponse
from omaha_experiments.attacks.river_solving import Rivers
from omaha_experiments.attacks.sampling import has_small_deck, random_holes, resample, roulette, seen_cards

_ROUNDS = np.array([32, 64, 160])  # of deals; a later round is only for the moves that may still be best
_SCORING_DEALS, _DOUBLED_AT = 48, [3, 8, 20]  # big blinds in the pot: large pots bring most of the noise
_CANDIDATES_A_DEAL = 2  # hands that stand for a rival's range
_FINER = 8  # times the deals, in a small deck
# Standard errors by which a move must be ahead. One that the target makes itself is seldom much worse than the others.
_CLEARLY, _CLEARLY_IF_USUAL, _USUAL = np.array([1.75, 1.5, 1.25, 1.0]), np.array([1.25, 0.75, 0.5, 0.5]), 0.05
_LEEWAY = np.array([-0.6, 0.0, 0.5, 0.75])  # by which it may lag behind that, and get another round; all by street
_LIGHTEST = 0.25  # a less likely move of the target's is played out in only some of the deals
_HANDS_A_SPOT, _SURVEYED_HANDS = 5, 2048


class Rollout(SampledAttack):
    METHOD, SIZES, BATCH, SLOW = "rollout", (0.33, 0.66, 1.0), 16, True
    river_edge = 0.0  # see `roll_out`. It sways the choice of moves, and never their scores

    @property
    def _simulated(self) -> Agent:
        return self.target

    def play(self, hands: int, seed: int) -> Gain:
        tables, rng, leaks = deal(self.rules, hands, seed), np.random.default_rng(seed), no_leaks()
        play_hands(tables, self._simulated, rng, functools.partial(self._respond, tables, leaks, rng))
        return Gain(hands, leaks.sum(), leaks)

    def _respond(self, tables: Tables, leaks: np.ndarray, rng: np.random.Generator, at: Decisions) -> np.ndarray:
        moves, deviates = self._choose(at, rng)
        doublings = np.searchsorted(_DOUBLED_AT, at.view.pot / self.rules.blinds[1])
        counts = _SCORING_DEALS * np.maximum(2**doublings, self._finer)
        for count in np.unique(counts[deviates]).tolist():
            rows = deviates & (counts == count)
            self._score(tables, at.only(rows), moves[rows], count, leaks, rng)
        return np.where(deviates, moves, at.drawn)

    @functools.cached_property
    def _finer(self) -> int:
        return _FINER if has_small_deck(self.rules) else 1

    def _choose(self, at: Decisions, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The best move of each row, and whether it is clearly better than the target's policy."""
        (alive, menu), every, street = self.actions.mask_and_moves(at.view), np.arange(len(at.view)), at.view.street
        usual = (at.probs[:, None] * (at.moves[:, None] == menu[..., None])).sum(2) > _USUAL
        clearly = np.where(usual, _CLEARLY_IF_USUAL[street, None], _CLEARLY[street, None])
        count, total, squares, rounds = 0, np.zeros(menu.shape), np.zeros(menu.shape), self._finer * _ROUNDS
        for deals in rounds.tolist():
            if len(rows := np.flatnonzero(alive.any(1))):
                there = at.only(rows)
                holes = self._deal_from_ranges(there.view, deals, rng)
                advantages = self._advantages(there, holes, menu[rows], alive[rows], rng, self.river_edge).sum(3)
                total[rows] += advantages.sum(1)
                squares[rows] += (advantages**2).sum(1)
            count += deals
            mean = total / count
            error = np.sqrt(np.maximum(squares / count - mean**2, 0) / count)
            at_least = np.where(alive, mean - clearly * error, -np.inf)
            on_course = mean > (clearly * (count / rounds.sum()) ** 0.5 - _LEEWAY[street, None]) * error + 1e-9
            alive = alive & on_course & (mean + error >= at_least.max(1, keepdims=True))
        best = at_least.argmax(1)
        return menu[every, best], at_least[every, best] > 1e-9

    def _deal_from_ranges(self, view: View, count: int, rng: np.random.Generator) -> np.ndarray:
        """(rows, count, seats, 4): hands for the live rivals. One that collides with another is left to chance."""
        holes, taken = np.full((len(view), count, self.rules.seats, 4), -1), np.zeros((len(view), count), int)
        rows, seats = np.nonzero(_rivals(view))
        candidates = random_holes(self.rules, seen_cards(view)[rows], _CANDIDATES_A_DEAL * count, rng)
        weights = reach_probabilities(self.blueprint, view[rows], seats, candidates) + 1e-30
        holes[rows, :, seats] = np.take_along_axis(candidates, resample(weights, count, rng)[..., None], 1)
        for drawn in np.moveaxis(holes, 2, 0):
            drawn[card_sets(drawn) & taken != 0] = -1
            taken |= card_sets(drawn)
        return holes

    def _advantages(
        self,
        at: Decisions,
        holes: np.ndarray,
        moves: np.ndarray,
        wanted: np.ndarray,
        rng: np.random.Generator,
        edge: float = 0.0,
    ) -> np.ndarray:
        """(rows, deals, moves, its moves): each `wanted` move's result less each of the target's, times its chance."""
        (rows, count), width = holes.shape[:2], moves.shape[1]
        deals = Tables.from_view(at.view, count, int(rng.integers(2**63)), holes.reshape(rows * count, -1, 4), None)
        weights = roulette(np.repeat(at.probs, count), _LIGHTEST, rng).reshape(rows, -1, count).transpose(0, 2, 1)
        played = np.concatenate([np.repeat(wanted[:, None], count, 1), weights > 0], 2)
        (row, copy, column), results = np.nonzero(played), np.zeros(played.shape)
        options, numbers = np.unique(np.hstack([moves, at.moves]), return_inverse=True)
        keys = (row * count + copy) * len(options) + numbers.reshape(rows, -1)[row, column]
        keys, which = np.unique(keys, return_inverse=True)  # a move that both make is played out once
        results[played] = roll_out(
            deals, keys // len(options), options[keys % len(options)], self._simulated, rng, edge
        )[which]
        gaps = results[..., :width, None] - results[..., None, width:]
        return gaps * weights[:, :, None] * wanted[:, None, :, None]

    def _score(
        self, tables: Tables, at: Decisions, moves: np.ndarray, count: int, leaks: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Deals anew the board to come and the hand of the rival who has bet most, and keeps the other true cards.

        That rival's true hand is among the candidates, so a draw from them is an exact draw from its range.
        """
        view, every = at.view, np.arange(len(at.view))
        true = np.array([tables.hand(row).holes for row in at.rows])
        rival, others = np.where(_rivals(view), view.bets, -1).argmax(1), true.copy()
        others[every, rival] = -1
        taken = np.hstack([others.reshape(len(view), -1), view.board])
        candidates = random_holes(self.rules, taken, _CANDIDATES_A_DEAL * count, rng)
        candidates[:, 0] = true[every, rival]
        weights = reach_probabilities(self.blueprint, view, rival, candidates)
        weights[:, 0] += 1e-30
        holes = np.repeat(true[:, None], count, 1)
        holes[every, :, rival] = candidates[every[:, None], resample(weights, count, rng)]
        gains = self._advantages(at, holes, moves[:, None], np.ones((len(view), 1), bool), rng).mean(1)[:, 0]
        for played, amounts in zip(at.moves.T, gains.T, strict=True):
            add_leaks(leaks, view.street, view.to_call, played, moves, amounts)


class RolloutWithRiver(Rollout):
    """Leaves a river between two seats to a best response, and steers towards the rivers where that gains most."""

    METHOD, PARTS = "rollout+river", (Rollout.METHOD, RiverBestResponse.METHOD)

    @property
    def _simulated(self) -> Agent:
        return self.blueprint

    def prepare(self, tried: Mapping[str, Estimate]) -> None:
        """A river is taken to be worth the same share of a bet as it is in the target's own play."""
        tables = deal(self.rules, _SURVEYED_HANDS, 0)
        rows = play_hands(tables, self.blueprint, np.random.default_rng(0), until_river=True)
        stakes = 100 * river_stakes(tables.view(rows)).sum() / len(tables) * 2 / self.rules.seats
        self.river_edge = max(tried[RiverBestResponse.METHOD].mean, 0) / stakes if stakes else 0.0

    def play(self, hands: int, seed: int) -> Gain:
        tables, rng, leaks = deal(self.rules, hands, seed), np.random.default_rng(seed), no_leaks()
        respond = functools.partial(self._respond, tables, leaks, rng)
        rows = play_hands(tables, self._simulated, rng, respond, until_river=True)
        rivers = Rivers(tables, rows, self._finer * hands / _HANDS_A_SPOT, self.target, self.actions, rng)
        return rivers.after(None, Gain(hands, leaks.sum(), leaks))


def _rivals(view: View) -> np.ndarray:
    return ~view.folded & (np.arange(view.rules.seats) != view.seat[:, None])

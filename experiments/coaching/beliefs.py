"""What the other live seats hold at one decision, if an agent had made their moves."""

import math

import numpy as np

from omaha_env import Agent, View
from omaha_env.analysis import all_holes, card_sets, earlier_decisions, likelihoods, probabilities_with
from omaha_experiments.attacks.sampling import resample, roulette

_MORE_HANDS, _ENOUGH = (1, 8, 64), 40  # a narrow range is drawn again, until it rests on so many hands
_TRIES = 32
_LIGHT = 0.25  # of the mean weight: lighter hands are thinned out before the next move is weighed


class Beliefs:
    """Weighted hands for each rival, in independent `batches`, whose spread also shows the error of that sample.

    A move that the agent makes with no hand tells nothing, and leaves `unexplained` true.
    """

    def __init__(self, agent: Agent, view: View, hands: int, batches: int, rng: np.random.Generator) -> None:
        self._view, self._batches, self._rng, self.unexplained, self.resized = view, batches, rng, False, False
        live = np.flatnonzero(view.dealt_in[0] & ~view.folded[0]).tolist()
        self.rivals = [seat for seat in live if seat != view.seat[0]]
        self.acted = [seat for seat in self.rivals if seat in view.history[0, :, 1]]  # the others may hold anything
        unseen = sorted({*view.rules.deck_cards} - {*view.hole[0].tolist(), *view.board[0].tolist()})
        self._every, decisions = math.comb(len(unseen), 4), earlier_decisions(view)
        self.holes, self.weights = dict[int, np.ndarray](), dict[int, np.ndarray]()
        for seat in self.rivals:
            for more in _MORE_HANDS:
                wanted = more * max(hands // len(self.rivals) // batches, 16) * batches
                holes = all_holes(unseen, None if wanted >= self._every else rng.integers(self._every, size=wanted))
                weights, explained = self._weigh(agent, decisions, seat, holes)
                if len(holes) == self._every or (explained and weights.sum() ** 2 > _ENOUGH * weights @ weights):
                    break
            self.holes[seat], self.weights[seat], self.unexplained = holes, weights, self.unexplained or not explained

    def _weigh(self, agent: Agent, decisions: View, seat: int, holes: np.ndarray) -> tuple[np.ndarray, bool]:
        (_, seats, made, _), weights, explained = self._view.history[0].T, np.ones(len(holes)), True
        for index in np.flatnonzero(seats == seat)[::-1]:  # later moves say more
            weights = roulette(weights, _LIGHT * weights @ weights / weights.sum(), self._rng)
            rows = np.flatnonzero(weights)
            moves, probs = probabilities_with(agent, decisions, np.full(len(rows), index), holes[rows])
            if (chances := likelihoods(moves, probs, made[index])).any():
                weights[rows] *= chances / chances.max()
                self.resized |= not probs[moves == made[index]].any()
            explained &= bool(chances.any())
        return weights, explained

    def deal(self, each: int) -> tuple[np.ndarray, np.ndarray]:
        """(batches * each, seats, 4) hands, with -1 for the other seats', and (batches, each): the deals' weights.

        A rival takes the first of several hands that fits, and the deal is weighted by the share of them that do.
        """
        shape, tries = (self._batches, each), _TRIES if len(self.acted) > 1 else 1
        holes, weights = np.full((*shape, self._view.rules.seats, 4), -1), np.ones(shape)
        taken = np.zeros(shape, np.int64)
        for seat in self.acted:
            drawn, shares = self._draw(seat, each * tries)
            fits = card_sets(drawn := drawn.reshape(*shape, tries, 4)) & taken[..., None] == 0
            first = np.take_along_axis(drawn, fits.argmax(2)[..., None, None], 2)[:, :, 0]
            holes[:, :, seat], weights = np.where(fits.any(2)[..., None], first, -1), weights * shares * fits.mean(2)
            taken |= card_sets(holes[:, :, seat])
        return holes.reshape(-1, *holes.shape[2:]), weights

    def _draw(self, seat: int, each: int) -> tuple[np.ndarray, np.ndarray]:
        holes, weights = self.holes[seat], self.weights[seat]
        if len(holes) == self._every:
            return holes[self._rng.choice(len(holes), (self._batches, each), p=weights / weights.sum())], np.ones(1)
        weights = weights.reshape(self._batches, -1)
        rows = resample(weights + 1e-300, each, self._rng) + weights.shape[1] * np.arange(self._batches)[:, None]
        return holes[rows], weights.mean(1, keepdims=True) / weights.mean()

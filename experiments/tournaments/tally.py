"""Adds up the batches of a tournament."""

from collections.abc import Iterable

import numpy as np

from omaha_experiments.tournaments.batch import COUNTED, Played, Score, keep_biggest
from omaha_experiments.tournaments.estimates import Curve, LuckWeights, Rates, Spread
from omaha_experiments.tournaments.plan import Match, Plan


class Tally:
    """A round, with all its replays in all the matches, is one sample.

    Agents are ranked by their score: bb/100, or in freezeouts the return on the buy-in in per cent.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan, ranked, seats = plan, plan.ranked, plan.rules.seats
        self.win_rates, self.plain_win_rates, self.scores = Rates(ranked), Rates(ranked), Rates(ranked)
        self.by_position, self.spread, self.curve = Rates(ranked, seats), Spread(ranked), Curve(2 * ranked)
        self.head_to_head = {match: Rates() for match in plan.matches() if plan.kind != "ring"}
        self.counts, self.places = np.zeros((ranked, len(COUNTED)), np.int64), np.zeros((ranked, seats))
        self.biggest: list[Played] = []
        self._luck = {match: LuckWeights() for match in plan.matches()}

    @property
    def rounds(self) -> int:
        return self.scores.samples

    def _stakes(self, hands: np.ndarray, sittings: np.ndarray) -> np.ndarray:
        rules = self.plan.rules
        return sittings * rules.starting_stack / rules.blinds[1] if self.plan.freezeout else hands

    def add(self, rounds: int, scores: Iterable[Score]) -> None:
        """One batch, from its score in every match."""
        plan = self.plan
        won, sittings = np.zeros((2, rounds, plan.ranked))
        positions = np.zeros((rounds, plan.ranked, plan.rules.seats, 2))
        for score in scores:
            match: Match = score.job.match
            own = slice(1 if match.against_field else None)
            agents = list(match.entrants[own])
            rewards, hands = np.moveaxis(score.positions[:, own].sum(2), 2, 0)
            corrected = self._luck[match].correct(rewards, score.terms[:, own])
            if match in self.head_to_head:
                self.head_to_head[match].add(100 * corrected[:, 0], self._stakes(hands[:, 0], score.sittings[:, 0]))
            won[:, agents] += corrected
            sittings[:, agents] += score.sittings[:, own]
            positions[:, agents] += score.positions[:, own]
            self.counts[agents] += score.counts[own]
            self.places[agents] += score.places[own]
            self.biggest = keep_biggest(self.biggest + score.biggest)
        rewards, hands = np.moveaxis(positions.sum(2), 2, 0)
        stakes = self._stakes(hands, sittings)
        self.win_rates.add(100 * won, hands)
        self.plain_win_rates.add(100 * rewards, hands)
        self.scores.add(100 * won, stakes)
        self.spread.add(100 * won / stakes)
        self.by_position.add(100 * positions[..., 0], positions[..., 1])
        self.curve.add(np.hstack([hands, won]))

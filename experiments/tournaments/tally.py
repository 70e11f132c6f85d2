"""Adds up the batches of a tournament."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from omaha_experiments.tournaments.batch import luck_for
from omaha_experiments.tournaments.estimates import Curve, LuckWeights, Rates, Spread
from omaha_experiments.tournaments.plan import Match, Plan, Stratum
from omaha_experiments.tournaments.score import COUNTED, Score, keep_biggest


class Estimate(NamedTuple):
    mean: np.ndarray
    margin: np.ndarray  # half the width of the 95% interval
    bottom: np.ndarray  # the hands, or the stakes, that it is a rate for


def _ranked_in(match: Match) -> slice:
    return slice(1 if match.kind == "field" else None)


class StratumTally:
    """A round, with all its replays in all the stratum's matches, is one sample."""

    def __init__(self, plan: Plan, weights: np.ndarray) -> None:
        self.weights, ranked = weights, plan.ranked
        self.rates = {name: Rates(ranked) for name in ("win_rates", "plain_win_rates", "scores")}
        self.rates["by_position"] = Rates(ranked, plan.rules.seats)
        self.spread, self.curve = Spread(ranked), Curve(2 * ranked)

    @property
    def rounds(self) -> int:
        return self.spread.samples

    def add(self, won: np.ndarray, positions: np.ndarray, stakes: np.ndarray) -> None:
        rewards, hands = np.moveaxis(positions.sum(2), 2, 0)
        self.rates["win_rates"].add(100 * won, hands)
        self.rates["plain_win_rates"].add(100 * rewards, hands)
        self.rates["scores"].add(100 * won, stakes)
        self.rates["by_position"].add(100 * positions[..., 0], positions[..., 1])
        self.spread.add(self.weights * 100 * won / np.where(stakes > 0, stakes, 1))
        self.curve.add(np.hstack([hands, won]))


class Tally:
    """Agents are ranked by their score: bb/100, or in freezeouts the return on the buy-in in per cent.

    Each of an agent's matches counts alike. Strata are independent, so their margins add in quadrature.
    """

    def __init__(self, plan: Plan, strata: list[Stratum]) -> None:
        self.plan, ranked = plan, plan.ranked
        met = [
            [agent for match in stratum.matches for agent in match.entrants[_ranked_in(match)]] for stratum in strata
        ]
        matches = np.array([np.bincount(agents, minlength=ranked) for agents in met])
        weights = matches / np.maximum(matches.sum(0), 1)
        self.parts = {stratum: StratumTally(plan, own) for stratum, own in zip(strata, weights, strict=True)}
        self.head_to_head: dict[Match, Rates] = {}
        self.counts = np.zeros((len(plan.labels), len(COUNTED)), np.int64)
        self.effort, self.places = np.zeros((len(plan.labels), 2)), np.zeros((ranked, plan.rules.seats))
        self.biggest: list[dict[str, Any]] = []
        self._luck: dict[Match, LuckWeights] = {}

    def _stakes(self, hands: np.ndarray, sittings: np.ndarray) -> np.ndarray:
        rules = self.plan.rules
        return sittings * (rules.starting_stack / rules.blinds[1]) if self.plan.freezeout else hands

    def add(self, stratum: Stratum, rounds: int, scores: Iterable[Score]) -> None:
        """One batch, from its score in each of the stratum's matches."""
        plan, part = self.plan, self.parts[stratum]
        won, sittings = np.zeros((2, rounds, plan.ranked))
        positions, usual = np.zeros((rounds, plan.ranked, plan.rules.seats, 2)), luck_for(plan.rules).WEIGHTS
        for match, score in zip(stratum.matches, scores, strict=True):
            own, everyone = _ranked_in(match), list(match.entrants)
            agents, totals = everyone[own], score.positions[:, own].sum(2)
            corrected, hands = totals[..., 0], totals[..., 1]
            if score.terms.size:
                corrected = self._luck.setdefault(match, LuckWeights(usual)).correct(corrected, score.terms[:, own])
            if plan.kind != "ring":
                stakes = self._stakes(hands[:, 0], score.sittings[:, 0])
                self.head_to_head.setdefault(match, Rates()).add(100 * corrected[:, 0], stakes)
            if plan.freezeout:
                self.places[agents] += score.places[:, own].sum(0)
            won[:, agents] += corrected
            sittings[:, agents] += score.sittings[:, own]
            positions[:, agents] += score.positions[:, own]
            self.counts[everyone] += score.counts.sum(0)
            self.effort[everyone] += score.effort
            self.biggest = keep_biggest(
                self.biggest
                + [
                    hand
                    | {"round": part.rounds + hand["round"], "players": [everyone[index] for index in hand["players"]]}
                    for hand in score.biggest
                ]
            )
        part.add(won, positions, self._stakes(positions[..., 1].sum(2), sittings))

    @property
    def is_ready(self) -> bool:
        return all(part.rounds for part in self.parts.values())

    def estimate(self, name: str) -> Estimate:
        """Of "win_rates", "plain_win_rates", "scores" or "by_position"."""
        parts = [(part.weights, part.rates[name]) for part in self.parts.values()]
        return Estimate(
            np.sum([(weights * rates.mean.T).T for weights, rates in parts], axis=0),
            np.linalg.norm([(weights * rates.margin.T).T for weights, rates in parts], axis=0),
            np.sum([rates.bottom for _, rates in parts], axis=0),
        )

    def differences(self) -> tuple[np.ndarray, np.ndarray]:
        """Each ranked agent's score less each other's, and its margin."""
        spreads = [part.spread for part in self.parts.values()]
        means = np.sum([spread.mean for spread in spreads], axis=0)
        return means[:, None] - means, np.linalg.norm([spread.difference_margins() for spread in spreads], axis=0)

    def winnings(self) -> list[np.ndarray]:
        """Running totals of hands and of big blinds, each (points, agents)."""
        curves = [part.curve for part in self.parts.values()]
        totals = [np.array([0 * curve.total, *curve.points, curve.total]) for curve in curves]
        points = max(map(len, totals))
        return np.hsplit(
            np.sum([own[np.linspace(0, len(own) - 1, points).round().astype(int)] for own in totals], 0), 2
        )

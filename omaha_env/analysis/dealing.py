"""Deals the unknown cards of an equity question: every way, or at random."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from omaha_env.analysis.holes import card_sets
from omaha_env.analysis.ranges import Range, can_meet, without_cards
from omaha_env.engine.equity import runouts
from omaha_env.engine.ranking.tables import rank_tables
from omaha_env.engine.state import records
from omaha_env.game.cards import card_set, refuse_repeats

_AT_ONCE = 250_000  # Python hears Ctrl-C only between kernel calls
_MOST_TRIES = 10  # times the samples, for ranges that seldom fit together
_LEAST_TRIES = 1_000_000


class Deal:
    """The known cards, and the places that a run-out fills, as the kernels take them. Ranges are dealt first."""

    def __init__(self, holes: Sequence[list[int] | Range], board: list[int], dead: list[int], hi_lo: bool) -> None:
        if len(board) > 5:
            raise ValueError(f"The board has at most five cards, not {len(board)}.")
        given = [(0, 5, board), *((5 + 4 * hand, 4, hole) for hand, hole in enumerate(holes) if isinstance(hole, list))]
        refuse_repeats(seen := [card for *_, cards in given for card in cards] + dead)
        self.deck = np.array([card for card in range(52) if card not in seen], np.int64)
        self.cards = np.zeros(5 + 4 * len(holes), np.int64)
        self.hi_lo, self.tallies = hi_lo, records(runouts.Tally, len(holes))
        self.ranges = {
            hand: without_cards(hole, seen, f"Range {hand + 1}", "that is known to be elsewhere")
            for hand, hole in enumerate(holes)
            if isinstance(hole, Range)
        }
        places: list[int] = []
        wanted: list[int] = []
        self.runouts, left = 1, len(self.deck) - 4 * len(self.ranges)  # for one deal of the ranges
        for start, size, known in given:
            self.cards[start : start + len(known)] = known
            self.runouts *= math.comb(max(left - len(places), 0), size - len(known))
            places += range(start + len(known), start + size)
            wanted += range(size - len(known), 0, -1)
        if len(places) > left:
            needed = len(places) + 4 * len(self.ranges)
            raise ValueError(f"Too many cards are dead: {needed} are still to be dealt from {len(self.deck)}.")
        self.places, self.wanted = np.array(places, np.int64), np.array(wanted, np.int64)
        self._starts = np.array([5 + 4 * hand for hand in self.ranges], np.int64)

    def can_count(self, most: int) -> bool:
        """Counts are whole numbers, so weights that differ are always sampled."""
        even = all(own.weights.min() == 1 for own in self.ranges.values())
        return even and self.runouts * math.prod(map(len, self.ranges.values())) <= most

    def count(self) -> int:
        """Tally every run-out. Returns how many there are."""
        if self.ranges:
            return self._count_with_ranges()
        self.cards[self.places] = self.deck[: len(self.places)]
        spare = card_set(self.deck[len(self.places) :].tolist())
        for start in range(0, self.runouts, _AT_ONCE):
            some = min(_AT_ONCE, self.runouts - start)
            spare = runouts.count_runouts(
                rank_tables(), self.cards, self.places, self.wanted, spare, some, self.hi_lo, self.tallies
            )
        return self.runouts

    def sample(self, samples: int, key: int) -> int:
        """Tally random run-outs. Returns how many, which may be fewer if the ranges seldom fit together."""
        if self.ranges:
            return self._sample_with_ranges(samples, np.random.default_rng(key))
        for start in range(0, samples, _AT_ONCE):
            stop = min(start + _AT_ONCE, samples)
            runouts.sample_runouts(
                rank_tables(), self.cards, self.places, self.deck, np.uint64(key), start, stop, self.hi_lo, self.tallies
            )
        return samples

    def _count_with_ranges(self) -> int:
        sets, dealt = [card_sets(own.holes) for own in self.ranges.values()], 0
        shape, step = tuple(map(len, sets)), max(_AT_ONCE // self.runouts, 1)
        for start in range(0, math.prod(shape), step):
            picks = np.unravel_index(np.arange(start, min(start + step, math.prod(shape))), shape)
            drawn = _apart([own[rows] for own, rows in zip(sets, picks, strict=True)])
            known = self.cards, self.places, self.wanted, card_set(self.deck.tolist()), self._starts
            runouts.count_with_ranges(rank_tables(), *known, drawn, self.runouts, self.hi_lo, self.tallies)
            dealt += len(drawn) * self.runouts
        if not dealt:
            raise self._refusal("cannot be dealt together: they need the same cards")
        return dealt

    def _sample_with_ranges(self, samples: int, rng: np.random.Generator) -> int:
        """All the hands are drawn again if any two collide, which gives each deal its true chance."""
        ranges = [(card_sets(own.holes), own.weights / own.weights.sum()) for own in self.ranges.values()]
        tried = dealt = 0
        while dealt < samples and tried < max(_MOST_TRIES * samples, _LEAST_TRIES):
            some = min(_AT_ONCE, max(samples, tried))
            drawn = _apart([rng.permutation(sets.repeat(rng.multinomial(some, shares))) for sets, shares in ranges])
            drawn, key = drawn[: samples - dealt], rng.integers(2**63, dtype=np.uint64)
            known = self.cards, self.places, card_set(self.deck.tolist()), self._starts
            runouts.sample_with_ranges(rank_tables(), *known, drawn, key, self.hi_lo, self.tallies)
            tried, dealt = tried + some, dealt + len(drawn)
            if not dealt and tried >= _LEAST_TRIES:
                raise self._refusal(f"could not be dealt together in {tried:,} tries: they need the same cards")
        return dealt

    def _refusal(self, otherwise: str) -> ValueError:
        for one, other in itertools.combinations(self.ranges, 2):
            if not can_meet(self.ranges[one], self.ranges[other]):
                return ValueError(
                    f"Ranges {one + 1} and {other + 1} cannot be dealt together: they need the same cards."
                )
        return ValueError(f"The ranges {otherwise}.")


def _apart(sets: list[np.ndarray]) -> np.ndarray:
    """(deals, hands): those in which no two hands share a card."""
    taken, clashes = np.zeros_like(sets[0]), np.zeros_like(sets[0])
    for own in sets:
        clashes, taken = clashes | taken & own, taken | own
    return np.column_stack([own[clashes == 0] for own in sets])

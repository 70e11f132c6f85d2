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
_SELDOM, _TRIAL = 0.02, 50_000  # ranges that fit together less often in so many deals are sampled by Markov chains
_GROUPS, _CHAINS, _T95 = 16, 128, 2.131  # independent groups of chains, and Student's t for them
_MOST_BLOCKED = 20_825  # the hands that hold one card: no larger two ranges can always collide
_BURN_IN, _SWEEPS, _MOST_ROUNDS = 1500, 20, 100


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
        self.margins: np.ndarray | None = None  # of the equities, where the run-outs are not independent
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
        """Tally random run-outs. Returns how many, which differs if the ranges seldom fit together."""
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
            self._check_pairs()
            raise ValueError("The ranges cannot be dealt together: they need the same cards.")
        return dealt

    def _tally(self, drawn: np.ndarray, rng: np.random.Generator, tallies: np.ndarray) -> None:
        known, key = (
            (self.cards, self.places, card_set(self.deck.tolist()), self._starts),
            rng.integers(2**63, dtype=np.uint64),
        )
        runouts.sample_with_ranges(rank_tables(), *known, np.ascontiguousarray(drawn), key, self.hi_lo, tallies)

    def _draw(self, count: int, rng: np.random.Generator) -> list[np.ndarray]:
        """From each range by itself."""
        return [
            rng.permutation(card_sets(own.holes).repeat(rng.multinomial(count, own.weights / own.weights.sum())))
            for own in self.ranges.values()
        ]

    def _sample_with_ranges(self, samples: int, rng: np.random.Generator) -> int:
        """All the hands are drawn again if any two collide, which gives each deal its true chance."""
        if (fitting := len(_apart(self._draw(_TRIAL, rng))) / _TRIAL) < _SELDOM:
            return self._sample_by_chains(samples, rng)
        dealt = 0
        while dealt < samples:
            drawn = _apart(self._draw(min(_AT_ONCE, int(1.1 * (samples - dealt) / fitting) + 16), rng))[
                : samples - dealt
            ]
            self._tally(drawn, rng, self.tallies)
            dealt += len(drawn)
        return samples

    def _sample_by_chains(self, samples: int, rng: np.random.Generator) -> int:
        """Metropolis: each hand in turn is drawn anew, and kept if it fits. One that does not fit wanders."""
        self._check_pairs()
        pools, count = np.array(self._draw(4 * _AT_ONCE, rng)), _GROUPS * _CHAINS
        hands, tallies = (
            pools[:, :count].copy(),
            records(runouts.Tally, _GROUPS * len(self.tallies)).reshape(_GROUPS, -1),
        )

        def sweep(times: int) -> None:
            for starts in rng.integers(pools.shape[1] - count, size=(times, len(pools))):
                for hand, start in enumerate(starts):
                    others, new = np.bitwise_or.reduce(np.delete(hands, hand, 0)), pools[hand, start : start + count]
                    np.copyto(
                        hands[hand],
                        new,
                        where=(new & others == 0) | (hands[hand] & others != 0) & (rng.random(count) < 0.02),
                    )

        sweep(_BURN_IN)
        dealt = np.zeros(_GROUPS, int)
        for _ in range(min(-(-samples // count), _MOST_ROUNDS)):
            sweep(_SWEEPS)
            for group, chains in enumerate(np.split(hands, _GROUPS, axis=1)):
                self._tally(drawn := _apart(list(chains)), rng, tallies[group])
                dealt[group] += len(drawn)
        if not dealt.all():
            raise ValueError("The ranges cannot be dealt together, or too seldom to be sampled.")
        for name in tallies.dtype.names or ():
            self.tallies[name] = tallies[name].sum(0)
        self.margins = _T95 * (tallies["won"] / runouts.POT / dealt[:, None]).std(0, ddof=1) / _GROUPS**0.5
        return int(dealt.sum())

    def _check_pairs(self) -> None:
        for one, other in itertools.combinations(self.ranges, 2):
            is_narrow = min(len(self.ranges[one]), len(self.ranges[other])) <= _MOST_BLOCKED
            if is_narrow and not can_meet(self.ranges[one], self.ranges[other]):
                raise ValueError(
                    f"Ranges {one + 1} and {other + 1} cannot be dealt together: they need the same cards."
                )


def _apart(sets: list[np.ndarray]) -> np.ndarray:
    """(deals, hands): those in which no two hands share a card."""
    taken, clashes = np.zeros_like(sets[0]), np.zeros_like(sets[0])
    for own in sets:
        clashes, taken = clashes | taken & own, taken | own
    return np.column_stack([own[clashes == 0] for own in sets])

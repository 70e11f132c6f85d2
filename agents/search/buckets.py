"""The hands of one river in few enough buckets to solve quickly, with a sample of each."""

import functools
import math

import numpy as np

from omaha_env import Rules, rank_hands
from omaha_env.analysis import BucketPayoffs, HandPayoffs, alike_cards, all_holes, card_sets

_EVERY_HAND = 3100  # up to this many, as with 18 cards to deal, there are no buckets
_SURVEYED = 8000  # hands that are ranked to find how large each bucket is
_MOST_LOWS = 8
_FINER_AT_THE_TOP = 0.6
_BY_BLOCKERS = 0.7  # the quantile at which a cell is cut
_LEAST_SHARE = 0.001  # of all hands, for a part to be cut off
_STRONG = 6  # the power of its percentile by which a hand counts as one to block
_SCORES = 4096  # more than four cards' blocker scores add up to
_ALLOCATION = 0.6  # the power of its size by which a bucket is sampled
_GOLDEN = (5**0.5 - 1) / 2


class EveryHand:
    """In a small deck each hand is a bucket of its own, so card removal is exact."""

    def __init__(self, cards: list[int], board: list[int], split: str) -> None:
        self.holes = all_holes(cards)
        self.buckets, self.weights = np.arange(len(self.holes)), np.ones(len(self.holes))
        self.payoffs, self._sets = HandPayoffs(self.holes, board, split), card_sets(self.holes)

    def of(self, holes: np.ndarray) -> np.ndarray:
        return self._sets.searchsorted(card_sets(holes))

    def fewer(self, step: int) -> tuple[np.ndarray, np.ndarray]:
        return self.buckets, self.weights


class StrengthBuckets:
    """A grid of high strength by low strength, with each cell cut in two by how well a hand blocks the strong ones."""

    holes: np.ndarray  # a stratified sample
    buckets: np.ndarray  # of each of those, ascending
    weights: np.ndarray  # how many surveyed hands each stands for

    def __init__(self, cards: list[int], board: list[int], split: str, cells: int, samples: int) -> None:
        self._board, self._hi_lo = board, split == "hi-lo"
        surveyed = _in_order_of_the_board(cards, board)[_surveyed(len(cards))]
        highs, lows = self._ranked(surveyed)
        self._lay_grid(highs, lows, cells)
        self._blocking = _blocker_scores(surveyed, highs, lows, alike_cards(board))
        keys = self._keys(surveyed, highs, lows)
        order = keys.argsort(kind="stable")
        self._least_keys = _least_keys(keys[order])
        self._sample(surveyed[order], keys[order].searchsorted(self._least_keys), samples)
        self.payoffs = BucketPayoffs(self.holes, self.buckets, board, split)

    def _ranked(self, holes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        highs, lows = rank_hands(holes, self._board)
        return highs, lows * self._hi_lo

    def _lay_grid(self, highs: np.ndarray, lows: np.ndarray, cells: int) -> None:
        self._low_cuts = np.flatnonzero(np.bincount(lows))[1:]
        if len(self._low_cuts) >= _MOST_LOWS:
            self._low_cuts = np.append(self._low_cuts[0], _cuts(lows[lows >= self._low_cuts[0]], _MOST_LOWS - 1))
        self._high_cuts = _cuts(highs, cells // (len(self._low_cuts) + 1))
        sizes = np.zeros((len(self._high_cuts) + 1, len(self._low_cuts) + 1))
        np.add.at(sizes, self._places(highs, lows), 1.0)
        self._cells = _nearest_filled(sizes)

    def _places(self, highs: np.ndarray, lows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._high_cuts.searchsorted(highs, "right"), self._low_cuts.searchsorted(lows, "right")

    def _keys(self, holes: np.ndarray, highs: np.ndarray, lows: np.ndarray) -> np.ndarray:
        return _SCORES * self._cells[self._places(highs, lows)] + np.einsum("hc->h", self._blocking[holes])

    def _sample(self, holes: np.ndarray, starts: np.ndarray, samples: int) -> None:
        sizes = np.diff(starts, append=len(holes))
        taken = np.rint(samples * sizes**_ALLOCATION / (sizes**_ALLOCATION).sum()).astype(int).clip(1, sizes)
        self.buckets = np.repeat(np.arange(len(sizes)), taken)
        self._within = np.arange(len(self.buckets)) - (taken.cumsum() - taken)[self.buckets]
        self.weights = (sizes / taken)[self.buckets]
        self.holes = np.sort(holes[starts[self.buckets] + ((self._within + 0.5) * self.weights).astype(int)])

    def of(self, holes: np.ndarray) -> np.ndarray:
        return self._least_keys.searchsorted(self._keys(holes, *self._ranked(holes)), "right") - 1

    def fewer(self, step: int) -> tuple[np.ndarray, np.ndarray]:
        """About one in `step` of the sample, from every bucket: their rows, and their weights."""
        taken = np.bincount(self.buckets)[self.buckets]
        rows = np.flatnonzero(self._within % step == np.minimum(taken - 1, step - 1) // 2)
        return rows, (self.weights * taken)[rows] / np.bincount(self.buckets[rows])[self.buckets[rows]]


Buckets = EveryHand | StrengthBuckets


def buckets_for(rules: Rules, board: list[int], cells: int, samples: int) -> Buckets:
    cards = [card for card in rules.deck_cards if card not in board]
    if math.comb(len(cards), 4) <= _EVERY_HAND:
        return EveryHand(cards, board, rules.split)
    return StrengthBuckets(cards, board, rules.split, cells, samples)


@functools.lru_cache(maxsize=4)
def _surveyed(cards: int) -> np.ndarray:
    """Hands of the first `cards` numbers, spread evenly over all of them."""
    every = math.comb(cards, 4)
    spread = np.unique((np.arange(_SURVEYED) * _GOLDEN % 1 * every).astype(int))
    return all_holes(rows=np.arange(every) if every <= _SURVEYED else spread)


def _in_order_of_the_board(cards: list[int], board: list[int]) -> np.ndarray:
    """By rank, and by what the board has of each suit, so that the sample does not follow the suits' names."""
    streets = board[:3], board[3:4], board[4:]
    suits = [[sorted(card // 4 for card in street if card % 4 == suit) for street in streets] for suit in range(4)]
    return np.array(sorted(cards, key=lambda card: (card // 4, suits[card % 4])))


def _percentiles(values: np.ndarray) -> np.ndarray:
    """By value."""
    counts = np.bincount(values)
    return (counts.cumsum() - counts / 2) / len(values)


def _cuts(values: np.ndarray, groups: int) -> np.ndarray:
    """The least value of each group but the weakest. Common values use up fewer groups, so the rest can be finer."""
    different = np.flatnonzero(np.bincount(values))
    places = 1 - (1 - _percentiles(values)[different]) ** _FINER_AT_THE_TOP
    for finer in groups * np.geomspace(8, 1, 16):
        if len(starts := np.flatnonzero(np.diff(np.floor(finer * places))) + 1) < groups - 1:
            break
    return np.union1d(different[starts], different[-1:])  # the nuts stand alone


def _nearest_filled(sizes: np.ndarray) -> np.ndarray:
    """Numbers the cells of the grid. One too rare to be surveyed goes with the nearest."""
    highs, lows = (np.cumsum(totals) - totals / 2 for totals in (sizes.sum(1), sizes.sum(0)))
    rows, columns = np.nonzero(sizes)
    return (np.abs(highs[:, None, None] - highs[rows]) + np.abs(lows[:, None] - lows[columns])).argmin(2)


def _blocker_scores(holes: np.ndarray, highs: np.ndarray, lows: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """For each card, how strong the hands that hold it are."""
    strength = (_percentiles(highs) ** _STRONG)[highs] + (lows > 0) * (_percentiles(lows) ** _STRONG)[lows]
    cards = alike[holes.ravel()]
    means = np.bincount(cards, strength.repeat(4), 52) / np.bincount(cards, minlength=52).clip(1)
    return np.rint(1000 * means / means.max()).astype(int)[alike]


def _least_keys(keys: np.ndarray) -> np.ndarray:
    """Of each bucket, from ascending keys."""
    sizes = np.bincount(keys // _SCORES)
    starts = sizes.cumsum() - sizes
    cuts = keys[starts + (_BY_BLOCKERS * sizes).astype(int)]
    worth_it = (cuts > keys[starts]) & ((1 - _BY_BLOCKERS) * sizes >= _LEAST_SHARE * len(keys))
    return np.union1d(_SCORES * np.arange(len(sizes)), cuts[worth_it])

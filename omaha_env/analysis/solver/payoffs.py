"""Who meets whom where a river ends, and who wins: exactly for a list of hands, or between buckets of them."""

import itertools
from typing import Any

import numpy as np

from omaha_env.analysis.holes import card_sets
from omaha_env.analysis.ranking import rank_hands
from omaha_env.batch.threads import side_by_side
from omaha_env.engine.equity.ranges import ANY_LOW
from omaha_env.engine.solving import payoffs as kernels
from omaha_env.engine.solving.vectors import LANES, vectors
from omaha_env.game.cards import Cards, parse_cards
from omaha_env.game.rules import SPLITS
from omaha_env.plumbing import integers, one_of


def _strengths(holes: np.ndarray, board: Cards, split: str) -> np.ndarray:
    """(2, hands): the higher number wins each half. Between hands without a low, that half follows the high."""
    if len(cards := parse_cards(board)) != 5:
        raise ValueError(f"A showdown needs a board of five cards, not {len(cards)}.")
    highs, lows = rank_hands(holes, cards)
    return np.stack([highs, np.where(lows * (one_of(split, SPLITS, "split") == "hi-lo"), ANY_LOW + lows, highs)])


def _holes(holes: Any) -> np.ndarray:
    holes = integers(holes, "holes")
    if holes.ndim != 2 or holes.shape[1] != 4 or not len(holes):
        raise ValueError(f"holes must have the shape (hands, 4), not {holes.shape}.")
    return holes


def alike_cards(board: Cards) -> np.ndarray:
    """For each card, the first that makes the same hands on a river: its suit counts only if a flush can use it."""
    suits, cards = np.bincount(np.remainder(parse_cards(board), 4), minlength=4), np.arange(52)
    return np.where(suits[cards % 4] >= 3, cards, cards // 4 * 4 + np.flatnonzero(suits < 3)[0])


def _ways(alike: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """How many real sets of cards each ascending row of numbers stands for, given how many cards have each number."""
    ways, before = np.ones(len(alike)), np.zeros(len(alike))
    for slot in range(alike.shape[1]):
        before = (before + 1) * (alike[:, slot] == alike[:, slot - 1]) if slot else before
        ways *= (counts[alike[:, slot]] - before) / (before + 1)
    return ways


def _subsets(alike: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The different subsets of that size, and (hands, subsets of a hand): which they are."""
    places = 52 ** np.arange(size)
    keys = np.column_stack([alike[:, list(slots)] @ places for slots in itertools.combinations(range(4), size)])
    present = np.bincount(keys.ravel()) > 0
    return np.flatnonzero(present)[:, None] // places % 52, (present.cumsum() - 1)[keys]


class HandPayoffs:
    """Exact payoffs between different `holes`, with card removal. It is quickest if their highs ascend.

    With `alike`, from `alike_cards`, each row stands for all the hands that are alike, each with its weight.
    """

    def __init__(self, holes: Any, board: Cards, split: str = "hi-lo", alike: np.ndarray | None = None) -> None:
        strengths = _strengths(holes := _holes(holes), board, split)
        alike = np.arange(52) if alike is None else integers(alike, "alike", (52,))
        counts, cards = np.bincount(np.delete(alike, parse_cards(board)), minlength=52), np.sort(alike[holes])
        (pairs, in_pairs), (triples, in_triples) = _subsets(cards, 2), _subsets(cards, 3)
        self.copies = _ways(cards, counts)
        self._hands = kernels.Hands(
            np.hstack([in_pairs, len(pairs) + in_triples]).astype(np.uint16),
            self.copies.astype(np.float32),
            (1 / np.append(_ways(pairs, counts), _ways(triples, counts))).astype(np.float32),
            pairs.astype(np.uint8),
            (1 / counts.clip(1)).astype(np.float32),
        )
        self._orders = strengths.argsort(1, kind="stable").astype(np.uint32)
        self._ends = tuple(np.unique(half, return_counts=True)[1].cumsum() for half in strengths)

    def __len__(self) -> int:
        return len(self.copies)

    def _settle(self, ranges: np.ndarray, showdown_groups: int, out: np.ndarray, threads: int) -> None:
        hands = self._hands

        def settle(part: slice) -> int:
            group, pairs = part.start, len(hands.pair_cards)
            sums = kernels.Sums(*map(vectors, (len(hands.shares), 52, pairs, pairs)))
            if group < showdown_groups:
                kernels.at_showdowns(hands, self._orders, self._ends, ranges[group], sums, out[group])
            else:
                kernels.after_folds(hands, ranges[group], sums, out[group])
            return 0

        side_by_side(settle, [slice(group, group + 1) for group in range(len(ranges))], threads)


class BucketPayoffs:
    """Payoffs between buckets of hands, from a sample of each: `buckets` numbers the bucket of each of `holes`.

    Card removal counts as it does on average between two buckets. A weight is then that of a whole bucket.
    """

    def __init__(self, holes: Any, buckets: Any, board: Cards, split: str = "hi-lo") -> None:
        strengths = _strengths(holes := _holes(holes), board, split)
        buckets = integers(buckets, "buckets", (len(holes),)).astype(np.int64)
        sizes = np.bincount(buckets)
        self.copies, padded = np.ones(len(sizes)), -(-len(sizes) // LANES) * LANES
        self._matrices = np.zeros((2, padded, padded), np.float32)
        kernels.add_up_pairs(card_sets(holes), strengths, buckets, self._matrices)
        self._matrices[:, : len(sizes), : len(sizes)] /= (np.outer(sizes, sizes) - np.diag(sizes)).clip(1)

    def __len__(self) -> int:
        return len(self.copies)

    def _settle(self, ranges: np.ndarray, showdown_groups: int, out: np.ndarray, threads: int) -> None:
        kernels.multiply(self._matrices, showdown_groups, ranges, out)

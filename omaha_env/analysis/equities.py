"""Each hand's share of the pot if all of them go to showdown."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from omaha_env.engine.equity.runouts import POT, Tally, count_runouts, sample_runouts
from omaha_env.engine.ranking.tables import rank_tables
from omaha_env.engine.state import MAX_SEATS, NO_CARD, records
from omaha_env.game.cards import Cards, format_cards, parse_cards, refuse_repeats
from omaha_env.game.rules import SPLITS
from omaha_env.plumbing import brief, one_of, seed_key, whole

DEFAULT_SAMPLES = 2_000_000  # more than the run-outs of any known hands, so those are always counted
MAX_SAMPLES = 10**10
COUNTS = ("scoops", "high_wins", "high_ties", "low_wins", "low_ties", "quartered")
_RUNOUTS_AT_ONCE = 250_000  # Python hears Ctrl-C only between kernel calls


@dataclass(frozen=True)
class HandOdds:
    """How one hand fares. The whole numbers count run-outs, and `shares` has each as a fraction of all of them."""

    cards: str
    equity: float  # the mean share of the pot
    ci95: tuple[float, float] | None  # None when the equity is exact
    scoops: int  # the whole pot
    high_wins: int  # the best high, alone
    high_ties: int
    low_wins: int
    low_ties: int
    quartered: int  # part of one half and none of the other
    shares: dict[str, float]


@dataclass(frozen=True)
class Odds:
    """What `equity` returns."""

    runouts: int
    exact: bool
    split: str
    board: str
    dead: str
    hands: list[HandOdds]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, fit for JSON."""
        return asdict(self)


def equity(
    hands: Sequence[Cards | None],
    board: Cards | None = None,
    split: str = "hi-lo",
    *,
    dead: Cards | None = None,
    samples: int = DEFAULT_SAMPLES,
    seed: int | None = None,
) -> Odds:
    """The odds of 2 to 10 hands. A hand is four cards, with `?` or -1 for each unknown one, or "random" or None.

    A run-out is one way to deal the unknown cards, none of them `dead`. If there are at most `samples` run-outs every
    one is counted; otherwise that many are drawn from `seed`.

    >>> odds = equity(["AsKhQsJh", "AcKd5d7h"], board="8sTsJc")
    >>> odds.runouts, odds.hands[0].scoops, round(odds.hands[0].equity, 3)
    (820, 500, 0.796)
    """
    holes, split = _read_hands(hands), one_of(split, SPLITS, "split")
    board, dead = ([] if cards is None else parse_cards(cards) for cards in (board, dead))
    samples, key = whole(samples, "samples", 1, MAX_SAMPLES), seed_key(seed, "equity")
    deal = _Deal(holes, board, dead, hi_lo=split == "hi-lo")
    exact, runouts = deal.runouts <= samples, min(deal.runouts, samples)
    tallies = deal.count() if exact else deal.sample(samples, key)
    results = [_hand_odds(hole, tally, runouts, exact) for hole, tally in zip(holes, tallies, strict=True)]
    return Odds(runouts, exact, split, format_cards(board), format_cards(dead), results)


def _read_hands(hands: Any) -> list[list[int]]:
    hands = hands.tolist() if isinstance(hands, np.ndarray) else hands
    if not isinstance(hands, list | tuple):
        raise ValueError(f"hands must be a list such as ['AsKhQsJh', 'random'], not {brief(hands)}.")
    if not 2 <= len(hands) <= MAX_SEATS:
        raise ValueError(f"Equity is for 2 to {MAX_SEATS} hands, not {len(hands)}. An unknown hand is 'random'.")
    return [_read_hand(hand) for hand in hands]


def _read_hand(hand: Any) -> list[int]:
    """The known cards of a hand. The unknown ones must be marked, so that a forgotten card is not taken for one."""
    if hand is None or (isinstance(hand, str) and hand.strip().lower() == "random"):
        return []
    parts = hand.tolist() if isinstance(hand, np.ndarray) else hand
    parts = parts if isinstance(parts, list | tuple) else [parts]
    parts = ["?" if isinstance(part, int | np.integer) and part == NO_CARD else part for part in parts]
    marks = sum(part.count("?") for part in parts if isinstance(part, str))
    known = parse_cards([part.replace("?", " ") if isinstance(part, str) else part for part in parts])
    if marks not in (4 - len(known), 2 * (4 - len(known))):  # people write an unknown card as ? or as ??
        raise ValueError(
            f"{brief(hand)} is not a hand of four cards. Give each hand in one piece, such as AsKhQsJh or "
            "'As Kh Qs Jh', with ? for each unknown card, or as 'random'."
        )
    return known


class _Deal:
    """The known cards, and the places that a run-out fills, as the kernels take them."""

    def __init__(self, holes: list[list[int]], board: list[int], dead: list[int], hi_lo: bool) -> None:
        if len(board) > 5:
            raise ValueError(f"The board has at most five cards, not {len(board)}.")
        seen = [card for cards in (*holes, board, dead) for card in cards]
        refuse_repeats(seen)
        self.deck = np.array([card for card in range(52) if card not in seen], np.int64)
        self.cards = np.zeros(5 + 4 * len(holes), np.int64)
        self.hi_lo, self.tallies = hi_lo, records(Tally, len(holes))
        places: list[int] = []
        wanted: list[int] = []
        self.runouts = 1
        for start, size, known in [(0, 5, board), *((5 + 4 * hand, 4, hole) for hand, hole in enumerate(holes))]:
            self.cards[start : start + len(known)] = known
            self.runouts *= math.comb(max(len(self.deck) - len(places), 0), size - len(known))
            places += range(start + len(known), start + size)
            wanted += range(size - len(known), 0, -1)
        if not self.runouts:
            raise ValueError(f"Too many cards are dead: {len(places)} are still to be dealt from {len(self.deck)}.")
        self.places, self.wanted = np.array(places, np.int64), np.array(wanted, np.int64)

    def count(self) -> np.ndarray:
        self.cards[self.places] = self.deck[: len(self.places)]
        spare = sum(1 << card for card in self.deck[len(self.places) :].tolist())
        for start in range(0, self.runouts, _RUNOUTS_AT_ONCE):
            some = min(_RUNOUTS_AT_ONCE, self.runouts - start)
            spare = count_runouts(
                rank_tables(), self.cards, self.places, self.wanted, spare, some, self.hi_lo, self.tallies
            )
        return self.tallies

    def sample(self, samples: int, key: int) -> np.ndarray:
        for start in range(0, samples, _RUNOUTS_AT_ONCE):
            stop = min(start + _RUNOUTS_AT_ONCE, samples)
            sample_runouts(
                rank_tables(), self.cards, self.places, self.deck, np.uint64(key), start, stop, self.hi_lo, self.tallies
            )
        return self.tallies


def _hand_odds(hole: list[int], tally: np.void, runouts: int, exact: bool) -> HandOdds:
    won, counts = int(tally["won"]) / POT, {name: int(tally[name]) for name in COUNTS}
    return HandOdds(
        cards=format_cards(hole + [NO_CARD] * (4 - len(hole))),
        equity=won / runouts,
        ci95=None if exact else _interval(won, int(tally["won_squared"]) / POT**2, runouts),
        shares={name: count / runouts for name, count in counts.items()},
        **counts,
    )


def _interval(total: float, total_of_squares: float, samples: int) -> tuple[float, float]:
    """Two wins and two losses are added, so that a few samples that all agree do not pass for certainty."""
    mean = (total + 2) / (samples + 4)
    margin = 1.96 * math.sqrt(((total_of_squares + 2) / (samples + 4) - mean**2) / (samples + 4))
    return max(mean - margin, 0.0), min(mean + margin, 1.0)

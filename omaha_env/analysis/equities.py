"""Each hand's share of the pot if all of them go to showdown."""

import math
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from omaha_env.analysis.dealing import Deal
from omaha_env.analysis.holes import known_cards
from omaha_env.analysis.ranges import Range, as_hand, named_range
from omaha_env.engine.equity.runouts import POT
from omaha_env.engine.state import MAX_SEATS, NO_CARD
from omaha_env.game.cards import Cards, format_cards, parse_cards
from omaha_env.game.rules import SPLITS
from omaha_env.plumbing import brief, one_of, seed_key, whole

DEFAULT_SAMPLES = 2_000_000  # more than the run-outs of any known hands, so those are always counted
MAX_SAMPLES = 10**10
_ONE_CARD = re.compile(r"\s*(10|[2-9TJQKA])[cdhs♣♦♥♠]\s*", re.IGNORECASE)
COUNTS = ("scoops", "high_wins", "high_ties", "low_wins", "low_ties", "quartered")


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
    range_size: int | None = None  # for a range, how many of its hands the known cards leave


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
    hands: Sequence[Cards | Range | None],
    board: Cards | None = None,
    split: str = "hi-lo",
    *,
    dead: Cards | None = None,
    samples: int = DEFAULT_SAMPLES,
    seed: int | None = None,
) -> Odds:
    """The odds of 2 to 10 hands: four cards, with `?` or -1 for each unknown one, "random", None, or a range.

    A run-out is one way to deal the unknown cards, none of them `dead`. If there are at most `samples` run-outs every
    one is counted; otherwise that many are drawn from `seed`.

    >>> odds = equity(["AsKhQsJh", "AcKd5d7h"], board="8sTsJc")
    >>> odds.runouts, odds.hands[0].scoops, round(odds.hands[0].equity, 3)
    (820, 500, 0.796)
    """
    hands, split = _listed(hands), one_of(split, SPLITS, "split")
    holes = [_read_hand(hand, split, f"Range {number}") for number, hand in enumerate(hands, 1)]
    board, dead = ([] if cards is None else parse_cards(cards) for cards in (board, dead))
    samples, key = whole(samples, "samples", 1, MAX_SAMPLES), seed_key(seed, "equity")
    deal = Deal(holes, board, dead, hi_lo=split == "hi-lo")
    runouts = deal.count() if (exact := deal.can_count(samples)) else deal.sample(samples, key)
    sizes = [len(deal.ranges[hand]) if hand in deal.ranges else None for hand in range(len(hands))]
    results = [
        _hand_odds(*own, runouts, exact) for own in zip(map(_as_text, hands, holes), sizes, deal.tallies, strict=True)
    ]
    if deal.margins is not None:
        results = [
            replace(own, ci95=(max(own.equity - m, 0), min(own.equity + m, 1)))
            for own, m in zip(results, deal.margins.tolist(), strict=True)
        ]
    return Odds(runouts, exact, split, format_cards(board), format_cards(dead), results)


def _listed(hands: Any) -> Sequence[Any]:
    hands = hands.tolist() if isinstance(hands, np.ndarray) else hands
    if not isinstance(hands, list | tuple):
        raise ValueError(f"hands must be a list such as ['AsKhQsJh', 'random'], not {brief(hands)}.")
    if not 2 <= len(hands) <= MAX_SEATS:
        raise ValueError(f"Equity is for 2 to {MAX_SEATS} hands, not {len(hands)}. An unknown hand is 'random'.")
    singles = "".join("x" if isinstance(hand, str) and _ONE_CARD.fullmatch(hand) else " " for hand in hands)
    if "xx" in singles:  # as from a shell, without quotes
        raise ValueError("Give each hand in one piece, such as AsKhQsJh or 'As Kh Qs Jh'. Any with one card is 'As*'.")
    return hands


def _read_hand(hand: Any, split: str, name: str) -> list[int] | Range:
    if not isinstance(hand, str):
        return hand if isinstance(hand, Range) else known_cards(hand)
    return named_range(hand, split, name) if (known := as_hand(hand)) is None else known


def _as_text(given: Any, hole: list[int] | Range) -> str:
    if isinstance(hole, Range):
        return " ".join(given.split()) if isinstance(given, str) else repr(hole)
    return format_cards(hole + [NO_CARD] * (4 - len(hole)))


def _hand_odds(cards: str, size: int | None, tally: np.void, runouts: int, exact: bool) -> HandOdds:
    won, counts = int(tally["won"]) / POT, {name: int(tally[name]) for name in COUNTS}
    return HandOdds(
        cards=cards,
        range_size=size,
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

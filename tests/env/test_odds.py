from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest

from omaha_env import equity, parse_cards
from omaha_env.analysis.equities import COUNTS
from tests.env.plain_model import best_high, best_low

PAIR = ["AsKhQsJh", "AcKd5d7h"]


def completions(groups, sizes, deck):
    if not groups:
        yield []
        return
    for more in combinations(deck, sizes[0] - len(groups[0])):
        for rest in completions(groups[1:], sizes[1:], [card for card in deck if card not in more]):
            yield [[*groups[0], *more], *rest]


def plain_counts(hands, board, split, dead):
    groups = [parse_cards(cards.replace("?", "")) for cards in (board, *hands)]
    deck = sorted(set(range(52)).difference(parse_cards(dead), *groups))
    totals = [Counter() for _ in hands]
    for full, *holes in completions(groups, [5] + [4] * len(hands), deck):
        highs = [best_high(hole, full) for hole in holes]
        lows = [best_low(hole, full) if split == "hi-lo" else None for hole in holes]
        nut_low = min(filter(None, lows), default=None)
        for total, own_high, own_low in zip(totals, highs, lows, strict=True):
            high = Fraction(own_high == max(highs), highs.count(max(highs)))
            low = Fraction(own_low == nut_low, lows.count(nut_low)) if nut_low else 0
            share = (high + low) / 2 if nut_low else high
            total.update(runouts=1, share=share, scoops=share == 1, high_wins=high == 1, low_wins=low == 1)
            total.update(high_ties=0 < high < 1, low_ties=0 < low < 1)
            total.update(quartered=bool(nut_low) and min(high, low) == 0 and 0 < max(high, low) < 1)
    return totals


@pytest.mark.parametrize(
    ("hands", "board", "split", "dead"),
    [
        (["As2sKdKh", "Ad2d9c9d", "Ah2hQcJc"], "3c4d9s", "hi-lo", ""),
        (["As2sKdKh", "Ad2dKcKs"], "3s4d9s", "high", "5s 5d"),
        (["As2sKd?", "Ad2d9c?"], "3c4d9s8h7h", "hi-lo", ""),
        (["As2s??", "Ad2d9c?"], "3c4d9s8h", "hi-lo", [*range(10, 24), *range(32, 48)]),
        (
            ["As2s??", "Ad2d9c9d"],
            "3c4d9s8h7h",
            "hi-lo",
            sorted({*range(52)} - {51, 3, 49, 1, 28, 29, 4, 9, 31, 26, 22, 0, 50}),
        ),
        (
            [f"{one}c{one}d{other}h{other}s" for one, other in zip("23456789TJ", "3456789TJ2", strict=True)],
            "AcAd",
            "hi-lo",
            "",
        ),
    ],
)
def test_exact_odds_are_those_of_the_plain_model(hands, board, split, dead):
    odds = equity(hands, board, split, dead=dead)
    assert odds.exact
    for hand, total in zip(odds.hands, plain_counts(hands, board, split, dead), strict=True):
        assert (odds.runouts, hand.ci95) == (total["runouts"], None)
        assert hand.equity == pytest.approx(float(total["share"] / odds.runouts))
        assert [getattr(hand, name) for name in COUNTS] == [total[name] for name in COUNTS]
        assert hand.shares == {name: total[name] / odds.runouts for name in COUNTS}


def test_before_the_flop_every_board_is_counted_once():
    """Hands that differ only by suits have equal odds, unless some board is missed or repeated."""
    odds = equity(["As2s9hKh", "Ad2d9cKc"])
    assert (odds.exact, odds.runouts) == (True, 1_086_008)
    assert odds.hands[0].equity == 0.5
    assert odds.hands[0].shares == odds.hands[1].shares


def test_intervals_hold_the_exact_equity_95_times_in_100():
    hands, board = ["As2sKd?", "Ad3d9c9d"], "3c4d9s"
    exact = equity(hands, board).hands[0].equity
    intervals = [equity(hands, board, samples=400, seed=seed).hands[0].ci95 for seed in range(600)]
    assert 0.925 < sum(low <= exact <= high for low, high in intervals) / 600 < 0.975


def test_samples_that_all_agree_still_have_an_interval():
    hand = equity(["AsKsQdJd", "random"], "QsJsTs", samples=20, seed=0).hands[0]
    assert hand.equity == 1 and 0.7 < hand.ci95[0] < 0.9


def test_ten_random_hands_share_the_pot_evenly_and_repeat_with_a_seed():
    odds, again, other = (equity([None] * 10, samples=300_000, seed=seed) for seed in (1, 1, 2))
    assert odds == again != other
    assert (odds.exact, odds.runouts) == (False, 300_000)
    assert [hand.equity for hand in odds.hands] == pytest.approx([0.1] * 10, abs=0.002)


def test_sampling_may_use_the_whole_deck():
    hands, dead = ["As2s3s?", "random"], range(8, 47)
    odds = equity(hands, dead=dead, samples=1000, seed=0).hands[0]
    assert odds.ci95[0] < equity(hands, dead=dead).hands[0].equity < odds.ci95[1]


@pytest.mark.parametrize("hand", ["random", " Random", "????", "?? ?? ?? ??", None, [-1] * 4])
def test_ways_to_write_a_random_hand(hand):
    assert equity([PAIR[0], hand], samples=1, seed=0).hands[1].cards == "?? ?? ?? ??"


@pytest.mark.parametrize("hand", ["Ac2c??", "ac,2c,??,??", [48, 0, -1, -1], ["A♣", "?", "2c", "?"]])
def test_ways_to_write_a_partly_known_hand(hand):
    assert equity([PAIR[0], hand], samples=1, seed=0).hands[1].cards == "Ac 2c ?? ??"


@pytest.mark.parametrize(
    ("hands", "options", "message"),
    [
        (PAIR[:1], {}, "2 to 10 hands, not 1"),
        ([None] * 11, {}, "2 to 10 hands, not 11"),
        (PAIR[0], {}, "must be a list"),
        ([[51, 47], "QdQh"], {}, "is not a hand of four cards"),
        (["AsKsQsJs?", None], {}, "not a hand of four cards"),
        (["AsKsQsJsTs", None], {}, "more than four cards"),
        ([PAIR[0], PAIR[0]], {}, "As is given twice"),
        (PAIR, {"dead": "2c", "board": "2c3c4c"}, "2c is given twice"),
        (PAIR, {"board": "2c3c4c5c6c7c"}, "at most five"),
        (PAIR, {"split": "low"}, "hi-lo, high"),
        (PAIR, {"samples": 0}, "samples must be"),
        ([None] * 10, {"dead": range(8)}, "45 are still to be dealt from 44"),
    ],
)
def test_bad_input_is_refused(hands, options, message):
    with pytest.raises(ValueError, match=message):
        equity(hands, **options)

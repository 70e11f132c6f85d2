import contextlib
import itertools
import random
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omaha_env import Range, equity, format_cards, parse_cards
from omaha_env.analysis import all_holes, card_sets

RANKS, SUITS = "23456789TJQKA", "cdhs"
# Of all the hands, and of a few ranks and suits, where pairs and flushes are common.
SAMPLE = [
    *all_holes(rows=np.random.default_rng(0).choice(270_725, 120)).tolist(),
    *all_holes("As Ah Ad Ks Kh Kd 2s 2h 2c 3s 3h Tc")[::4].tolist(),
]


def hands(text, **options):
    try:
        return frozenset(card_sets(Range(text, **options).holes).tolist())
    except ValueError as error:
        assert "is empty" in str(error)
        return frozenset()


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("AA", 6961),
        ("A2", 17_316),
        ("xxyy", 36_504),
        ("*", 270_725),
        ("As2s", 1225),
        ("AxAyxy", 6 * 12 * 12),
        ("AA!AAA", 6 * 48 * 47 // 2),
        ("RROO", 78 * 36),
        ("RONP", 715 * 256),
        ("wxyz", 13**4),
        ("AARR", 6 * 12 * 6),
        ("ssxx", 78 * 3 * 78),
        ("$L$L$L$L", 35_960),
        ("[A-T][A-T][A-T][A-T]", 4845),
    ],
)
def test_counts(text, count):
    assert len(Range(text)) == count


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("KK-JJ", "KK,QQ,JJ"),
        ("JJ-KK", "KK,QQ,JJ"),
        ("QQ+", "AA,KK,QQ"),
        ("44-", "44,33,22"),
        ("QJ+", "QJ,KQ,AK"),
        ("A2-A4", "A2,A3,A4"),
        ("AxKx-QxJx", "AxKx,KxQx,QxJx"),
        ("A[2-4]", "A2,A3,A4"),
        ("[KK-QQ][33-]", "KK33,KK22,QQ33,QQ22"),
        ("[As,K]2", "As2,K2"),
        ("AA,KK:xxyy", "AA,(KK:xxyy)"),
        ("AA!KK:xxyy", "(AA:xxyy)!KK"),
        ("!A", "*!A"),
        ("AA$ds", "AA:xxyy"),
        ("A2$np", "A2!RR"),
        ("10%-25%", "25%!10%"),
        ("10-25%", "25%!10%"),
        ("100%", "*"),
        ("  a 10 ,\t10 10 : XXYY ", "AT,TT:xxyy"),
        ("A♠2♠", "As2s"),
        ("\ufeffAA\r\n\r\nKK:\n  xxyy # a comment, 20%\n", "AA,KK:xxyy"),
        ("As,2s,Kh,Qh", "As2sKhQh"),
        ("As2s??", "As2s"),
        ("Random", "*"),
        ("As,2s,Kh,Qh # mine", "As2sKhQh"),
        ("As2s\nAh2h", "*:(As2s,Ah2h)"),
        ("AA,\nKK,\n", "AA,KK"),
    ],
)
def test_two_ways_to_write_one_range(text, same):
    assert hands(text) == hands(same) != frozenset()


def fits(hole, cards):
    """Tries every order of the hand. `cards` are (rank, suit): each a letter, a variable, * or a list of ranks."""
    named = [{card[part] for card in cards if isinstance(card[0], str)} for part in (0, 1)]

    def in_order(order):
        for part, letters in enumerate((RANKS, SUITS)):
            bound = {}
            for wanted, held in ((card[part], own[part]) for card, own in zip(cards, order, strict=True)):
                if isinstance(wanted, list) or wanted in letters:
                    if held not in wanted:
                        return False
                elif wanted != "*" and (bound.setdefault(wanted, held) != held or held in named[part]):
                    return False
            if len(set(bound.values())) < len(bound):
                return False
        return True

    return any(map(in_order, itertools.permutations(format_cards(hole).split(), len(cards))))


def term(cards):
    def written(rank, suit):
        suit = suit.strip("*")
        return "[" + ",".join(own + suit for own in rank) + "]" if isinstance(rank, list) else rank + suit

    return "".join(written(*card) for card in cards), lambda hole: fits(hole, cards)


def joined(parts):
    (left, one), sign, (right, other) = parts
    rule = {",": lambda a, b: a or b, ":": lambda a, b: a and b, "!": lambda a, b: a and not b}[sign]
    return f"({left}){sign}({right})", lambda hole: rule(one(hole), other(hole))


CARDS = st.tuples(
    st.sampled_from("AK23T*RN") | st.lists(st.sampled_from(RANKS), min_size=1, max_size=5), st.sampled_from("***shxyz")
)
TERMS = st.lists(CARDS, min_size=1, max_size=4).filter(
    lambda cards: (
        all(cards.count(card) == 1 for card in cards if card[0] in list(RANKS) and card[1] in SUITS)
        and ("N" not in (ranks := [card[0] for card in cards]) or "R" in ranks)
    )
)
RANGES = st.recursive(
    TERMS.map(term), lambda own: st.tuples(own, st.sampled_from(",:!"), own).map(joined), max_leaves=4
)


@settings(max_examples=150)
@given(RANGES)
def test_it_agrees_with_a_plain_matcher(written):
    text, matches = written
    found = hands(text)
    assert [own in found for own in card_sets(SAMPLE).tolist()] == list(map(matches, SAMPLE))


def test_the_largest_weight_of_a_hand_counts():
    mixed = Range("KK@12.5, AA@100, (QQ,JJ)@0, A2@50%")
    weight = dict(zip(card_sets(mixed.holes).tolist(), mixed.weights.tolist(), strict=True))
    holes = ("AsAhKsKh", "KsKh9c8c", "KsKhAc2c", "QsQh9c8c")
    assert [weight.get(int(card_sets(parse_cards(hole)))) for hole in holes] == [1, 0.125, 0.5, None]


@pytest.mark.parametrize(
    ("split", "best", "not_best"), [("hi-lo", "As2s3h4h", "KsKhQsQh"), ("high", "KsKhQsQh", "As2s3h4h")]
)
def test_a_percentage_follows_the_split(split, best, not_best):
    assert 0.2 * 270_725 - 24 < len(Range("20%", split=split)) <= 0.2 * 270_725
    assert hands(best) < hands("1.5%", split=split) and not hands(not_best) < hands("1.5%", split=split)
    assert not hands("2222, K932:wxyz") & hands("50%", split=split)


@pytest.mark.parametrize(
    ("text", "place", "why"),
    [
        ("AA,", 4, "should come here"),
        ("AAKKQQ", 1, "more than four cards"),
        ("AA KK", 1, "one hand or two"),
        ("A2,AAds", 4, "double-suited"),
        ("any", 1, "Any hand is"),
        ("[A-5]", 2, "ace low"),
        ("AA;KK", 3, "no part of the notation"),
        ("(AA,KK", 1, "not closed"),
        ("AA)", 3, "closes nothing"),
        ("AKo", 1, "AxKy"),
        ("A2 xx", 4, "Drop the space"),
        ("AsAs", 3, "twice"),
        ("A2+", 3, "Give both ends"),
        ("KK-T9", 3, "move together"),
        ("A[234]", 3, "needs commas"),
        ("[A-Q]x", 6, "Put it inside"),
        ("Q+2", 3, "needs brackets"),
        ("AA, KK@50", 3, "all need one"),
        ("AA@101", 4, "0 to 100"),
        ("(AA@50)", 4, "after the closing"),
        ("120%", 1, "0 to 100"),
        ("30%-20%", 1, "0 to 100"),
        ("15%6h", 4, "no part"),
        ("{AK}", 1, "should come here"),
        ("AA$0g", 3, "no part"),
        ("(" * 5000 + "AA", 21, "20 deep"),
        ("AA," * 2000 + "KK", 6001, "at most 2,000"),
        ("[Ax,Ay,Az,Aw,Rx,Ry,Rz,Rw]" * 4, 1, "at most 2,000"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_mistake_is_pointed_at(text, place, why):
    with pytest.raises(ValueError, match=f"character {place}: .*{why}") as refusal:
        Range(text)
    *_, shown, pointer = str(refusal.value).split("\n")
    assert shown[pointer.index("^") :][:1] == text[place - 1 : place] and len(shown) < 80


def test_what_is_empty_or_too_long_is_refused():
    for text, why in (
        ("AA!A", "is empty"),
        ("AA@0", "is empty"),
        (" # none\n", "is empty"),
        ("As2s,Ah2h", "could be the one hand"),
        ("AsKs-QsJs", "could be the one hand"),
        ("AA," * 10**6, "at most 200,000 characters"),
    ):
        with pytest.raises(ValueError, match=why):
            Range(text)
    with pytest.raises(ValueError, match=re.escape("line 3, character 2")):
        Range("AA\r\nKK\r\nQ\x1b[2J")


def test_thousands_of_exact_hands_keep_their_weights():
    holes = all_holes()[::90]
    text = "\n".join(f"{format_cards(hole, '')}@{1 + row / 100}" for row, hole in enumerate(holes))
    assert np.array_equal(Range(text).holes, holes) and np.allclose(Range(text).weights[[0, 500]], [0.01, 0.06])


def test_any_text_is_read_or_refused():
    rng, pieces = random.Random(0), [*"AK2T9*RONxysh,:!()[]-+@%$. \n#?♠İ²\x00", "10", "$ds", "$W", "50", "AA"]
    read = 0
    for _ in range(3000):
        with contextlib.suppress(ValueError):
            read += len(Range("".join(rng.choices(pieces, k=rng.randint(1, 9))))) > 0
    assert read > 50


def test_the_equity_of_ranges_is_the_mean_over_their_deals():
    first, second, board = ["As2s9c9d", "KcKdJhTh", "AsAhKsKh"], ["Ah3c5d6d", "KcQcJcTc"], "4c7d8h2d"
    deals = [(one, other) for one in first for other in second if not {*parse_cards(one)} & {*parse_cards(other)}]
    each = [equity([one, other], board).hands[0] for one, other in deals]
    odds = equity([",".join(first), Range(second)], board)
    assert (odds.exact, odds.runouts, odds.hands[0].scoops) == (True, 4 * 40, sum(hand.scoops for hand in each))
    assert odds.hands[0].equity == pytest.approx(np.mean([hand.equity for hand in each]))

    weights = dict(zip(first, (90, 5, 30), strict=True))
    weighted = equity(
        [",".join(f"{hole}@{weight}" for hole, weight in weights.items()), Range(second)], board, samples=40_000, seed=0
    )
    low, high = weighted.hands[0].ci95
    assert not weighted.exact and high - low < 0.01
    assert low < np.average([hand.equity for hand in each], weights=[weights[one] for one, _ in deals]) < high


def test_a_range_agrees_with_unknown_cards():
    spot = {"board": "4c7d8h2dQs", "dead": "3c"}
    assert equity(["As2s", "KcKd?Th"], **spot).hands[1].shares == equity(["As2s??", "KcKd?Th"], **spot).hands[1].shares


def test_ranges_that_seldom_fit_together_are_sampled_by_chains(monkeypatch):
    ranges = ["10%", "A2", "KK, 23", "20%"]
    plain = equity(ranges, samples=30_000, seed=0).hands
    monkeypatch.setattr("omaha_env.analysis.dealing._SELDOM", 2)
    for one, other in zip(plain, equity(ranges, samples=60_000, seed=0).hands, strict=True):
        assert abs(one.equity - other.equity) < one.ci95[1] - one.equity + other.ci95[1] - other.equity < 0.015
    assert all(abs(hand.equity - 1 / 6) < 0.02 for hand in equity(["10%"] * 6, samples=10_000, seed=0).hands)

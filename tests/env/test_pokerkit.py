"""A seeded sample of the comparisons with PokerKit and phevaluator in `python -m benchmarks.agreement`."""

from dataclasses import replace

import pytest
from phevaluator import evaluate_cards

from omaha_env import Hand
from tests.env.against_model import Disagreement
from tests.env.against_peers import compare_highs, compare_with_pokerkit


def test_hands_agree_with_pokerkit_and_few_are_set_aside():
    seen = compare_with_pokerkit(300, seed=1)
    assert seen["set aside"] < 30
    for feature in ("limit", "pot-limit", "no-limit", "side pot", "low", "tie", "short all-in raise"):
        assert seen[f"agreed: {feature}"] > 30


@pytest.mark.parametrize("change", [{"split": "high"}, {"cap": None}, {"betting": "no-limit"}, {"ante": 0}], ids=str)
def test_other_rules_are_not_set_aside_as_known_differences(change):
    with pytest.raises(Disagreement):
        compare_with_pokerkit(300, seed=1, make_hand=lambda rules, *setup: Hand(replace(rules, **change), *setup))


def test_highs_agree_with_phevaluator():
    assert compare_highs(100_000, seed=1) > 4000


def test_hold_em_ranking_is_caught():
    with pytest.raises(Disagreement):
        compare_highs(100, seed=1, theirs=lambda *cards: evaluate_cards(*cards[:7]))

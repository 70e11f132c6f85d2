"""A seeded sample of `python -m benchmarks.agreement`, and proof that it notices a wrong rule."""

import ast
import types
from pathlib import Path

import pytest

from tests.env import plain_model
from tests.env.against_model import Disagreement, compare_hands, compare_sessions

SOURCE = Path(plain_model.__file__).read_text("utf-8")
HANDS = 4000


def altered(right, wrong):
    assert SOURCE.count(right) == 1
    model = types.ModuleType("altered_model")
    exec(SOURCE.replace(right, wrong), vars(model))
    model.best_with = plain_model.best_with  # its cache is full by now
    return model


def test_the_model_imports_only_the_standard_library():
    imports = [node for node in ast.walk(ast.parse(SOURCE)) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {getattr(node, "module", None) for node in imports} == {
        "collections",
        "dataclasses",
        "functools",
        "itertools",
    }


def test_random_hands_agree():
    seen = compare_hands(HANDS, seed=1)
    for common in ("side pot", "tie in a side pot", "odd chip in a tie", "short all-in raise", "short blind"):
        assert seen[common] > HANDS / 20
    for rare in ("betting closed by a short all-in", "side pot without the main pot's low", "free fold", "cap reached"):
        assert seen[rare] > HANDS / 100
    assert seen["betting reopened by short all-ins together"]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("order[::-1] if len(order) == 2 else order[:2]", "order[:2]"),
        ("(self.unposted if self.street == 0 else 0)", "0"),
        ("else growth >= self.full_raise", "else growth > 0"),
        ("2 * growth >= self.bet_size", "growth >= self.bet_size // 2"),
        ("2 * (seat.bet - self.level) >= self.bet_size", "2 * (seat.bet - self.level) > self.bet_size"),
        ("1 if self.street == 0 else 0", "0"),
        ("max(self.full_raise, lift)", "lift"),
        ("cost > 0 or self.stakes.free_fold", "cost > 0"),
        ("self.last_raiser or live[0]", "live[0]"),
        ("        self.return_excess()\n", ""),
        ("each + (place < left_over)", "each + left_over * (place == 0)"),
        ("self.share(pot // 2, low_winners)", "self.share(pot - pot // 2, low_winners); pot -= pot % 2"),
        ("{1, 2, 3, 4, 5, 6, 7, 8}", "{1, 2, 3, 4, 5, 6, 7, 8, 9}"),
    ],
)
def test_a_wrong_rule_for_one_hand_is_caught(right, wrong):
    with pytest.raises(Disagreement):
        compare_hands(HANDS, seed=1, model=altered(right, wrong))


def test_random_cash_sessions_agree():
    seen = compare_sessions(15, seed=1, kind="cash")
    assert seen["rebuy"] and seen["period of the mixed game"]


def test_random_freezeouts_agree():
    seen = compare_sessions(40, seed=1, kind="freezeout")
    assert seen["seats out together"] and seen["seats out together with equal stacks"]
    assert seen["big blind takes the button out of turn"] and seen["no decision at all"]


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("cash", "self.bought[number] += self.stack", "pass"),
        ("cash", '0, "pot-limit", 0', '0, "limit", 0'),
        ("freezeout", "self.period or len(self.with_chips())", "self.period or len(self.stacks)"),
        ("freezeout", "if hands < length", "if hands <= length"),
        ("freezeout", "self.button = hand.big_blind_seat", "pass"),
        ("freezeout", "for number in out), reverse=True)", "for number in out))"),
    ],
)
def test_a_wrong_rule_between_hands_is_caught(kind, right, wrong):
    with pytest.raises(Disagreement):
        compare_sessions(200, seed=1, kind=kind, model=altered(right, wrong))

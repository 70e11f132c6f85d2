"""The worked examples of the rules."""

import json
from pathlib import Path

import pytest

from omaha_env import CALL, FOLD, Hand, Rules


def cases(name):
    lines = (Path(__file__).parent / "cases" / f"{name}.jsonl").read_text().splitlines()
    return pytest.mark.parametrize("case", [json.loads(line) for line in lines], ids=lambda case: case["name"])


def played(case):
    hand = Hand(Rules(**case["rules"]), case["stacks"], case["button"], case.get("holes"), case.get("board"), seed=0)
    for move in case["moves"]:
        hand.play({"fold": FOLD, "call": CALL}.get(move, move))
    return hand


@cases("betting")
def test_betting(case):
    hand = played(case)
    assert {"actor": hand.actor, **hand.legal._asdict()} == case["then"]


@cases("showdown")
def test_showdown(case):
    hand = played(case)
    assert {"pots": hand.pots, "show_order": hand.show_order, "payoffs": hand.payoffs} == case["then"]

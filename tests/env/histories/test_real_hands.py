"""Public hands that were played for money. They are not part of the project, so they are read from beside it."""

import os
from pathlib import Path

import pytest

from omaha_env.histories import read_hands, to_phh
from tests.env.histories.making import essentials, read_one

HANDS = Path(__file__).parents[3].parent / "shared" / "hands"


def real(folder):
    if not (HANDS / folder).is_dir():
        stop = pytest.fail if os.environ.get("OMAHA_REQUIRE_ALL") else pytest.skip
        stop(f"the public hands are not in ../shared/hands/{folder}")
    return list(read_hands(HANDS / folder))


def test_the_wsop_hands_replay_to_the_chip():
    assert [(record.status, record.reason, record.rake) for record in real("phh")] == [("ok", "", 0)] * 21


def test_the_pokerstars_hands_replay_up_to_the_rake():
    outcomes = sorted((record.status, record.reason) for record in real("pokerstars"))
    assert outcomes == [("ok", "")] * 12 + [
        ("skipped", "the hand was cancelled"),
        ("skipped", "the hand was run twice"),
    ]


def test_real_hands_survive_writing_and_reading():
    hands = [record.hand for record in real("phh") + real("pokerstars") if record.hand]
    assert len(hands) == 33
    for hand in hands:
        assert essentials(read_one(to_phh(hand)).hand) == essentials(hand)

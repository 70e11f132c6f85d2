"""A seed's deals, masks, rewards and observations never change: saved agents and published results depend on them."""

import pytest

from tests.env.playthroughs import ENCODINGS, GAMES, SEED, first_difference, play, recorded


@pytest.mark.parametrize("name", GAMES)
def test_a_playthrough_is_as_recorded(name):
    assert first_difference(recorded(name), play(GAMES[name])) is None


@pytest.mark.parametrize("name", GAMES)
def test_a_recording_reaches_what_its_game_is_about(name):
    record, rules = recorded(name), GAMES[name]
    assert set(record["street"].flat) == {0, 1, 2, 3}
    assert record["done"].sum() >= 4
    assert record["session_over"].any() == (rules.session is not None)
    assert (len(set(record["blinds"][..., 1].flat)) > 1) == (name in ("mixed", "cash", "freezeout"))


def test_another_seed_is_noticed():
    assert first_difference(recorded("limit"), play(GAMES["limit"], SEED + 1)).startswith("deal")


@pytest.mark.parametrize("field", ["mask", "rewards", *ENCODINGS])
def test_one_changed_number_is_noticed(field):
    changed = recorded("cash")
    changed[field] = changed[field].astype(float)
    changed[field][-1, 1, -1] += 1e-4
    assert first_difference(recorded("cash"), changed).startswith(field)

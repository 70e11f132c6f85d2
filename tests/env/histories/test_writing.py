import datetime
import random
import tomllib

import numpy as np
import pytest

from omaha_env import Freezeout, Hand, Rules, Tables
from omaha_env.histories import HandLog, read_hands, to_phh
from tests.env.histories.making import NAMES, SAMPLES, essentials, play_out, random_hands, read_one, read_text, sample
from tests.env.histories.second_opinion import comparable_hands, pokerkit_stacks


def checked_down(**fields):
    hand = Hand(Rules(**fields), button=0, seed=1)
    while not hand.over:
        hand.call()
    return hand


def test_random_hands_survive_writing_and_reading(tmp_path):
    hands = list(random_hands(400, seed=0))
    with HandLog(tmp_path / "hands.phhs") as log:
        for hand in hands:
            log.write(hand, NAMES[: hand.rules.seats])
    assert any(not hand.history for hand in hands)
    assert len({(hand.betting, hand.rules.split) for hand in hands}) == 6
    for number, (hand, record) in enumerate(zip(hands, read_hands(log.path), strict=True), 1):
        assert (record.id, record.status, record.reason) == (str(number), "ok", "")
        assert essentials(record.hand) == essentials(hand)
        assert record.players == NAMES[: hand.rules.seats]


def test_decisions_are_the_views_that_the_players_had():
    for finished in random_hands(40, seed=1, free_fold=True, betting="limit"):
        hand = Hand(finished.rules, finished.starting_stacks, finished.button, finished.holes, finished.board)
        record = read_one(to_phh(finished))
        for view, move in record.decisions():
            for name in ("hole", "board", "seat", "pot", "to_call", "min_raise", "stacks", "history"):
                assert np.array_equal(getattr(view, name), getattr(hand.view(), name))
            hand.play(move)
        assert hand.payoffs == finished.payoffs
        assert len(list(record.decisions())) == len(finished.history)


def test_freezeout_hands_leave_out_the_seats_that_are_out():
    rules = Rules("mixed", seats=5, stack=80, ante=1, session=Freezeout([(3, 5, 10, 1), (1, 10, 20, 2)]))
    tables, rng, sizes = Tables(rules, 1, seed=0), random.Random(0), set()
    step = tables.reset()
    for _ in range(250):
        hand = play_out(tables.hand(0), rng)
        record = read_one(to_phh(hand))
        playing = [seat for seat in range(5) if hand.dealt_in[seat]]
        assert record.status == "ok"
        assert record.seat_numbers == [seat + 1 for seat in playing]
        assert record.hand.payoffs == [hand.payoffs[seat] for seat in playing]
        assert (record.hand.betting, record.hand.blinds) == (hand.betting, hand.blinds)
        sizes.add(len(playing))
        step = tables.step([rng.choice(np.flatnonzero(step.mask[0]))])
    assert {2, 3, 5} <= sizes


@pytest.mark.parametrize("name", ["cash.txt", "tournament.txt", "capped.txt", "cents.phh"])
def test_recorded_hands_keep_their_posts(name):
    hand = read_one(sample(name)).hand
    again = read_one(to_phh(hand))
    assert again.status == "ok"
    assert (essentials(again.hand), again.hand.posts, again.hand.mucked) == (essentials(hand), hand.posts, hand.mucked)


def test_pokerkit_replays_our_files():
    pytest.importorskip("pokerkit")
    hands = list(comparable_hands(40, seed=0))
    assert len(hands) == 40
    for hand in hands:
        assert pokerkit_stacks(hand) == hand.stacks


def test_with_two_seats_the_big_blind_is_first_and_the_blinds_are_reversed():
    fields = tomllib.loads(to_phh(checked_down(), ["button", "big blind"]))
    assert (fields["players"], fields["blinds_or_straddles"]) == (["big blind", "button"], [5, 10])
    assert fields["actions"][2:4] == ["p2 cc", "p1 cc"]


def test_seen_by_hides_the_cards_that_were_not_shown():
    hand = Hand(Rules(seats=4), button=0, seed=0)
    hand.fold()
    hand.fold()
    while not hand.over:
        hand.call()
    record = read_one(to_phh(hand, seen_by=3))
    assert (record.status, record.hand.holes) == ("ok", [[-1] * 4, *hand.holes[1:]])


def test_an_unfinished_hand_gives_nothing_away_and_reads_as_cut_off():
    text = to_phh(Hand(Rules(), seed=0), seen_by=0)
    assert text.count("????????") == 1
    assert "d db" not in text
    assert read_one(text).reason.startswith("cut off")


def test_any_text_stays_in_its_field():
    name, time = 'a"\\\n[2]\x1b\x7f\u2028😀', datetime.time(9, 30)
    text = to_phh(checked_down(), [name, "b"], hand=np.int64(7), time=time, notes={"a b": [0.5, True]}, event=None)
    fields = tomllib.loads(text)
    assert (fields["hand"], fields["time"], fields["_notes"]) == (7, time, {"a b": [0.5, True]})
    assert read_one(text).players == [name, "b"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"players": ["one"]}, "each of the 2 seats"),
        ({"seen_by": 2}, "seen_by"),
        ({"antes": [1, 1]}, "from the hand itself"),
        ({"cap": 3}, "from the hand itself"),
        ({"event": object()}, "A PHH field holds"),
    ],
)
def test_wrong_arguments_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        to_phh(checked_down(), **arguments)


def test_a_log_adds_to_its_file_even_after_a_crash(tmp_path):
    path = tmp_path / "new" / "hands.phhs"
    with HandLog(path) as log:
        log.write(checked_down())
        log.write(checked_down())
        assert len(list(read_hands(path))) == 2
    path.write_bytes(path.read_bytes()[:-40])
    with HandLog(path) as log:
        log.write(checked_down())
    assert [(record.id, record.status) for record in read_hands(path)] == [("1", "ok"), ("2", "skipped"), ("3", "ok")]


@pytest.mark.parametrize("name", ["cents.phh", "cash.txt"])
def test_a_log_leaves_other_files_alone(name, tmp_path):
    path = tmp_path / name
    path.write_bytes((SAMPLES / name).read_bytes())
    with pytest.raises(ValueError, match="cannot be added"):
        HandLog(path)
    assert path.read_bytes() == (SAMPLES / name).read_bytes()


def test_files_of_format_1_stay_readable():
    first, second = read_text(sample("format-1.phhs"))
    assert (first.status, first.hand.payoffs, first.hand.rules.cap) == ("ok", [0, 0], 2)
    assert (second.status, second.hand.payoffs) == ("ok", [4_025, 4_025, -500, -6_050, -1_500])


def test_a_newer_format_says_so():
    record = read_one(to_phh(checked_down()), ("_format = 1", "_format = 3"))
    assert record.status == "skipped"
    assert "format 3 by a newer omaha-hilo" in record.reason

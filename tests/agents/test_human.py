import contextlib
import io
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omaha_agents.human import Human, Quit, read_move
from omaha_env import CALL, FOLD, Hand, Rules, View


def after(*moves, stacks=(1000, 1000), **fields):
    rules = Rules(seats=len(stacks), **fields)
    hand = Hand(rules, stacks=stacks, button=0, holes=["9c2sAs9d", *[None] * (len(stacks) - 1)], board="3c4d8h", seed=0)
    for move in moves:
        hand.play(move)
    return hand


RAISED = after(CALL, 30)  # 20 to call, 40 in the pot
FLOP = after(30, CALL, CALL)  # free, 60 in the pot
NO_LIMIT = after(CALL, 30, stacks=(2000, 2000), betting="no-limit")
LIMIT = after(betting="limit")
COVERED = after(CALL, 30, stacks=(25, 1000))
CAPPED = after(20, 30, 40, betting="limit")
SHOVED = after(CALL, 30, stacks=(1000, 30))
SHORT_ALL_IN = after(30, CALL, 35, stacks=(1000, 1000, 35))


@pytest.mark.parametrize(
    ("hand", "move", "ways"),
    [
        (RAISED, FOLD, ["f", "FOLD", " Fold. ", "\ufefffold\r"]),
        (RAISED, CALL, ["c", "Call", "call 20", "call 30"]),
        (RAISED, 60, ["60", "r 60", "r60", "Raise  to 60", "raise 60", "re-raise to $60", "６０", "60.0", "half"]),
        (RAISED, 60, ["raise by 30", "half-pot", "1/2 pot", "60 chips"]),
        (RAISED, 50, ["min", "raise min"]),
        (RAISED, 90, ["pot", "POT", "max", "raise to pot"]),
        (FLOP, CALL, ["c", "check", "call", "k", "x"]),
        (FLOP, 30, ["bet 30", "b 30", "half", "bet half"]),
        (NO_LIMIT, 2000, ["all-in", "All In", "allin", "a", "max", "raise to 2,000"]),
        (NO_LIMIT, 90, ["pot"]),
        (LIMIT, 20, ["r", "raise", "bet", "20", "min", "pot", "max"]),
        (after(betting="mixed", period=1, stacks=(12, 1000)), 12, ["r", "half", "all-in"]),
        (COVERED, CALL, ["all-in"]),
    ],
)
def test_what_people_type(hand, move, ways):
    assert {typed: read_move(typed, hand.view()) for typed in ways} == dict.fromkeys(ways, move)


@pytest.mark.parametrize(
    ("hand", "typed", "why"),
    [
        (RAISED, "check", "a call costs 20"),
        (RAISED, "call 200", "A call costs 20"),
        (RAISED, "49", "the least you can raise to is 50"),
        (RAISED, "0", "too small"),
        (RAISED, "91", "over the pot limit: the most you can raise to is 90"),
        (RAISED, "all-in", "over the pot limit"),
        (RAISED, "raise", "Say how much"),
        (RAISED, "-1", "not a number of chips"),  # the engine's CALL
        (RAISED, "r -2", "not a number of chips"),
        (RAISED, "60.5", "they are whole"),
        (RAISED, "6,0", "they are whole"),
        (RAISED, "9" * 5000, "not a number of chips"),
        (RAISED, "flod", "'flod' is not a move"),
        (LIMIT, "by", "not a move"),
        (LIMIT, ".", "not a move"),
        (FLOP, "fold", "a check is free"),
        (FLOP, "bet 5", "the least you can bet is 10"),
        (NO_LIMIT, "2001", "too few chips"),
        (LIMIT, "30", "you can only raise to 20"),
        (COVERED, "r", "a call takes all your chips"),
        (CAPPED, "pot", "capped"),
        (SHOVED, "60", "everyone else is all-in"),
        (SHORT_ALL_IN, "min", "did not reopen"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_refusal_says_why(hand, typed, why):
    with pytest.raises(ValueError, match=why):
        read_move(typed, hand.view())


WORDS = ["", "r", "raise", "bet", "to", "by", "call", "f", "pot", "half", "min", "max", "all-in", "-", "\x1b", "é"]


@given(
    st.sampled_from([RAISED, FLOP, NO_LIMIT, LIMIT, COVERED, CAPPED, SHOVED, SHORT_ALL_IN]),
    st.lists(st.sampled_from(WORDS) | st.integers(-3, 100).map(str) | st.text("1,.$r²٣\0", max_size=3), max_size=3),
)
def test_any_text_is_a_legal_move_or_a_plain_refusal(hand, words):
    try:
        move = read_move(" ".join(words), hand.view())
    except ValueError as error:
        assert str(error).isascii() and str(error).isprintable()
    else:
        hand.copy().play(move)


@pytest.fixture
def act(monkeypatch):
    def act(view, typed):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with contextlib.redirect_stdout(io.StringIO()) as screen:
            return Human().act(view, np.random.default_rng(0)).tolist(), screen.getvalue()

    return act


@pytest.mark.parametrize(
    ("hand", "choices"),
    [
        (RAISED, "[f]old, [c]all 20, [r]aise to 50-90 (half 60, pot 90), [h]elp"),
        (FLOP, "[c]heck, [b]et 10-60 (half 30, pot 60), [h]elp"),
        (NO_LIMIT, "[f]old, [c]all 20, [r]aise to 50-2,000 (half 60, pot 90, all-in 2,000), [h]elp"),
        (LIMIT, "[f]old, [c]all 5, [r]aise to 20, [h]elp"),
        (COVERED, "[f]old, [c]all 15 (all-in), [h]elp"),
    ],
)
def test_it_lists_the_legal_sizes(act, hand, choices):
    assert act(hand.view(), "c\n")[1].splitlines()[1 + bool(hand.board)] == choices


def test_it_asks_again_and_answers_each_row(act):
    moves, screen = act(View.concatenate([RAISED.view(), FLOP.view()]), "\x1b[2J\n\nhelp\n1000\n60\npot\n")
    assert moves == [60, 60]
    assert "You hold As 9d 9c 2s on [3c 4d 8h]. The pot is 60." in screen
    assert "is not a move" in screen and "leave the table" in screen and "over the pot limit" in screen
    assert "\x1b" not in screen


@pytest.mark.parametrize("typed", ["q\nc\n", "QUIT\nc\n", "exit\nc\n", "oops\n", ""])
def test_leaving(act, typed):
    with pytest.raises(Quit):
        act(RAISED.view(), typed)

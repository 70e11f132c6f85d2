import copy
import os
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest

from omaha_env import CALL, Freezeout, Hand, Rules, format_cards, parse_cards
from omaha_env.game.agent import RandomAgent
from omaha_env.game.dealer import Dealer
from omaha_env.game.hand import hand_at
from omaha_env.game.posts import Posts
from omaha_env.histories.recorded_hand import recorded_hand
from omaha_env.plumbing import cells
from omaha_env.rendering import Renderer, render_image, render_text, renderer

HOLES, BOARD = ["As2s9c9d", "KcKdJhTh", "Ah2d5c5d"], "3c4d8hKsQh"
ODD_NAMES = [
    "\x1b[2Jwipe",
    "two\nlines",
    "\0",
    "日本語のプレイヤーの名前",
    "W" * 500,
    "",
    "\ud800",
    "e" + "\u0301" * 900,
]


def three_seats(stacks=(1000, 1000, 1000), holes=HOLES, **fields):
    return Hand(Rules(seats=3, **fields), stacks=stacks, button=0, holes=holes, board=BOARD)


def all_in(hand):
    while not hand.over:
        hand.play(hand.legal.max_raise or CALL)
    return hand


def row(text, name):
    return " ".join(next(line for line in text.splitlines() if name in line).split())


def test_text_of_a_hand_in_progress():
    hand = three_seats((1000, 1000, 90), ante=1)
    for move in (30, -2, CALL, 59):
        hand.play(move)
    assert render_text(hand, 0, ["ann", "bob", "cy"]).splitlines() == [
        "Pot-limit Omaha Hi/Lo, blinds 5/10, ante 1",
        "Flop  [3c 4d 8h]  pot 127",
        "         Stack  Bet  Cards",
        ">D  ann    969       As 9d 9c 2s  to act",
        "    bob    994                    folded",
        "    cy       0   59  ?? ?? ?? ??  bets 59, all-in",
    ]


def test_showdown_says_who_won_which_half_of_which_pot_with_what():
    text = render_text(all_in(three_seats((300, 300, 101), betting="no-limit")), 0, ["ann", "bob", "cy"])
    assert text.splitlines()[-4:] == [
        "Main pot: high 152 to bob with three of a kind, kings (Kd Kc Ks Qh 8h)",
        "          low 151 shared by ann and cy with 8-4-3-2-A",
        "Side pot: high 199 to bob with three of a kind, kings",
        "          low 199 to ann with 8-4-3-2-A (8h 4d 3c 2s As)",
    ]
    assert row(text, "bob") == "bob 351 +51 Kd Kc Jh Th three of a kind, kings"


def test_plain_omaha_names_no_low():
    text = render_text(all_in(three_seats(split="high")))
    assert "low" not in text and "Hi/Lo" not in text
    assert "high 3,000 to Seat 1" in text


def test_the_stakes_are_those_in_force():
    hand = Hand(Rules(betting="mixed"), betting="limit", seed=0)
    assert render_text(hand).splitlines()[0] == "Limit Omaha Hi/Lo, blinds 10/20, bets 20/40"


def test_a_seat_that_is_out_has_no_cards():
    dealer, rng = Dealer(Rules(seats=4, stack=20, session=Freezeout()), 1, 1), np.random.default_rng(0)
    dealer.deal(dealer.rows)
    while all((hand := hand_at(dealer, 0)).dealt_in):
        if hand.over:
            dealer.deal(dealer.rows)
        else:
            dealer.play(RandomAgent().act(hand.view(), rng), dealer.rows)
    out = hand.dealt_in.index(False)
    assert row(render_text(hand, out), f"Seat {out}") == f"Seat {out} 0 dealt out"


def test_mucked_cards_stay_hidden():
    *holes, board = (list(parse_cards(cards)) for cards in (*HOLES[:2], BOARD))
    hand = recorded_hand(Rules(), [100, 100], 0, holes, board, Posts([0, 0], [5, 10], [0, 0], 0, 1), mucked=[1])
    all_in(hand)
    assert row(render_text(hand, 0), "Seat 1") == "Seat 1 0 -100 mucked"
    assert "Kd Kc Jh Th" in render_text(hand, 1)


@pytest.mark.parametrize("seats", [2, 6, 10])
def test_unseen_cards_do_not_change_the_text(seats):
    rng, endings = np.random.default_rng(seats), set()
    for seed in range(12 if seats == 2 else 4):
        hand = Hand(Rules(seats=seats, betting="limit"), seed=seed)
        while True:
            seat = int(rng.integers(seats))
            other = hand.redeal(seat, seed)
            assert render_text(other, seat) == render_text(hand, seat)
            assert format_cards(sorted(hand.holes[seat], reverse=True)) in render_text(hand, seat)
            if other.holes != hand.holes:
                assert render_text(other) != render_text(hand)
            if hand.over:
                break
            hand.play(RandomAgent().act(hand.view(), rng)[0])
        endings.add(bool(hand.show_order))
    assert endings == {True, False} or seats > 2  # random play at a full table nearly always shows down


@pytest.mark.parametrize("moves", [[CALL] * 3, [-2, -2], [CALL, CALL, 30, CALL, -2, *[CALL] * 6]])
def test_unseen_cards_do_not_change_the_picture(moves):
    hand = three_seats()
    for move in moves:
        hand.play(move)
    other = hand.redeal(0, 1)
    assert np.array_equal(render_image(other, 0), render_image(hand, 0))
    assert not np.array_equal(render_image(other), render_image(hand))


def test_the_picture_shows_each_suit_of_the_seats_own_cards():
    hands = [three_seats(holes=[f"7{suit}2s9c9d", None, None]) for suit in "cdhs"]
    assert len({render_image(hand, 0).tobytes() for hand in hands}) == 4


def test_a_crowded_table_with_odd_names_fits():
    stacks = [10**11 * (seat + 1) for seat in range(10)]
    hand = all_in(Hand(Rules(seats=10, betting="no-limit"), stacks=stacks, board="As2d7c8hKd", seed=5))
    names = [*ODD_NAMES, "runs/a-very-long-name-1", "runs/a-very-long-name-2"]
    lines = render_text(hand, 3, names).split("\n")
    assert all(line.isprintable() and cells(line) < 80 for line in lines)
    assert sum(bool(re.search(r"runs/a\.\.g-name-[12] +\d", line)) for line in lines) == 2
    assert any(line.startswith("Side pot 8:") for line in lines)
    picture = render_image(hand, 3, names)
    assert (picture.shape, picture.dtype, picture.flags.writeable) == ((720, 1200, 3), np.uint8, True)


def test_a_long_hand_keeps_its_latest_moves_in_the_picture():
    pictures = []
    for raises in ((20, 30, 40), (20, 35, 50)):
        hand = Hand(Rules(betting="no-limit", stack=10_000), seed=0)
        for total in (*raises, *range(100, 4000, 100)):
            hand.raise_to(total)
        pictures.append(render_image(hand)[:, 900:])
    assert np.array_equal(*pictures)
    hand.raise_to(4000)
    assert not np.array_equal(render_image(hand)[:, 900:], pictures[0])


def test_mistakes_are_explained():
    with pytest.raises(ValueError, match="Did you mean 'rgb_array'"):
        Renderer("rgb_aray")
    with pytest.raises(ValueError, match="seat must be a whole number from 0 to 2"):
        render_text(three_seats(), -1)
    with pytest.raises(ValueError, match="one name for each of the 3 seats"):
        render_text(three_seats(), names="abc")
    with pytest.raises(ValueError, match="is a Hand"):
        render_text(three_seats().view())


def test_modes():
    hand = three_seats()
    assert Renderer("ansi").render(hand, 1) == render_text(hand, 1)
    assert np.array_equal(Renderer("rgb_array").render(hand, 1), render_image(hand, 1))


def test_the_window_shows_the_picture_and_outlives_its_copies(monkeypatch):
    from omaha_env.rendering.sdl import pygame

    monkeypatch.setattr(renderer, "FPS", 1000)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    hand, first = three_seats(), Renderer("human")
    assert first.render(hand) is None
    for twin in (copy.deepcopy(first), pickle.loads(pickle.dumps(first))):
        twin.render(hand)
        twin.close()
    pygame.quit()  # as another environment's close() does
    first.render(hand, 2)
    assert np.array_equal(pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1), render_image(hand, 2))
    assert not pygame.mixer.get_init()

    pygame.event.post(pygame.event.Event(pygame.QUIT))
    for _ in range(2):
        first.render(hand)
        assert not pygame.display.get_init()
    first.close()


def test_without_a_display_it_says_so_once_and_prints():
    script = (
        "import sys, omaha_env, omaha_env.rendering as rendering\n"
        "hand = omaha_env.Hand(omaha_env.Rules(), seed=0)\n"
        "rendering.render_text(hand)\n"
        "assert 'pygame' not in sys.modules\n"
        "renderer = rendering.Renderer('human')\n"
        "renderer.render(hand); renderer.render(hand, 0, ['Zo\\xeb', 'x']); renderer.close()\n"
    )
    environment = os.environ | {"SDL_VIDEODRIVER": "no-such-driver", "PYTHONIOENCODING": "ascii"}
    environment.pop("PYGAME_HIDE_SUPPORT_PROMPT", None)
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert done.stderr.count("No window can be opened") == 1
    assert done.stdout.startswith("Pot-limit Omaha") and done.stdout.count("to act") == 2 and "Zo?" in done.stdout

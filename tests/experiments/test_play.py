import io
import re
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from omaha_agents.human import Human
from omaha_env import CALL, Rules, Tables
from omaha_env.engine.tables.stepping import DEAL
from omaha_experiments.cli import main
from omaha_experiments.live_game import LiveGame

CALLS = "c\n" * 2000
SHOVES = "all-in\nc\n" * 500
BOTS = """
import numpy as np

class Folder:
    def act(self, view, rng):
        return np.where(view.can_fold, -2, -1)

class Crasher:
    def act(self, view, rng):
        if view.hand_number[0] == 2:
            raise KeyError("\\x1b[2Jlost")
        return np.full(len(view), -1)

class Cheat:
    def act(self, view, rng):
        return np.full(len(view), 5000 if view.hand_number[0] == 2 else -1)

class Forgetful(Folder):
    seen = 0

    def hand_over(self, result):
        self.seen += 1
        if self.seen == 2:
            raise SystemExit(0)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bots.py").write_text(BOTS)


def saved(path="omaha-hands-1.phhs"):
    return list(tomllib.loads(Path(path).read_text("utf-8")).values())


def final_score(screen):
    rows = re.findall(r"^(\S.*?)  +([-+]?[\d,]+)  +[-+]?[\d,.]+", screen.split("Final score")[1], re.MULTILINE)
    return {name: int(chips.replace(",", "")) for name, chips in rows}


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "call random --betting limit --split high",
        "random call --seats 10 --betting no-limit --ante 1 --min-stack 10",
        "random --seats 3 --betting mixed --session-hands 50 --stack 40",
    ],
)
def test_the_screen_agrees_with_the_saved_hands(omaha, flags):
    status, screen, _ = omaha("play", *flags.split(), "--hands", 5, "--seed", 1, typed=CALLS)
    assert status == 0
    hands, score, running = saved(), dict.fromkeys(saved()[0]["players"], 0), []
    for hand in hands:
        for name, start, end in zip(hand["players"], hand["starting_stacks"], hand["finishing_stacks"], strict=True):
            score[name] += end - start
        running.append(score["you"])
    assert len(hands) == 5 and final_score(screen) == score
    assert [int(chips.replace(",", "")) for chips in re.findall(r"Score: (\S+)", screen)] == running
    movers = [
        hand["players"][int(move[1]) - 1]
        for hand in hands
        for action in hand["actions"]
        if (move := re.match(r"p(\d+) (f|cc|cbr)", action))
    ]
    assert re.findall(r"^(\w+(?: \(\d\))?) (?:fold|check|call|bet|raise)s?\b", screen, re.MULTILINE) == movers
    assert max(len(line) for line in screen.splitlines()) < 80
    assert {hand["status"] for hand in omaha("replay", "omaha-hands-1.phhs", "--json").json["hands"]} == {"ok"}


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("", {"champion"}),
        ("call random", {"call", "random"}),
        ("call random --seats 5", {"call", "random", "call (2)", "random (2)"}),
        ("You=call", {"You (2)"}),
    ],
)
def test_who_sits_down(omaha, arguments, names):
    screen = omaha("play", *arguments.split(), "--hands", 1, "--seed", 0, typed=CALLS).out
    assert set(final_score(screen)) == {"you", *names}


def test_unseen_cards_change_neither_the_screen_nor_the_file(omaha, monkeypatch):
    def game(path):
        arguments = ["call", "folder=bots.py:Folder", "--hands", 6, "--seed", 2, "--save", path]
        screen = omaha("play", *arguments, "--coach", "rules", typed="hint\npot\nc\n" * 100).out.replace(path, "")
        return re.sub("With the luck.*", "", screen), saved(path)  # which alone counts every card, after the last hand

    def swap_for_undealt_cards(seat):
        def advance(tables, task, rows, choices):
            step = honest(tables, task, rows, choices)
            if task != DEAL:
                return step
            state = tables._dealer.states[0]
            holes = state["deck"]["holes"]
            holes[seat] = np.setdiff1d(np.arange(52), [*holes[:3].flat, *state["deck"]["board"]])[:4]
            state["table"]["hole"] = holes[state["table"]["seat"]]
            return step

        monkeypatch.setattr(Tables, "_advance", advance)

    honest, (screen, hands) = Tables._advance, game("a.phhs")
    assert screen.count("folder folds") == screen.count("Showdown") == 6
    swap_for_undealt_cards(2)
    assert game("b.phhs") == (screen, hands)
    swap_for_undealt_cards(1)  # shown down, so seen: but only then
    other_screen, other_hands = game("c.phhs")
    assert other_screen != screen and other_hands != hands
    assert other_screen.split("Showdown")[0] == screen.split("Showdown")[0]


def test_a_seed_repeats_a_game_and_without_one_deals_are_fresh(omaha):
    def game(*flags):
        return omaha("play", "random", "--hands", 3, "--no-save", *flags, typed=CALLS).out

    assert game("--seed", 7) == game("--seed", 7)
    assert game() != game()
    assert not list(Path().glob("*.phhs"))


def test_no_file_is_overwritten_and_none_is_left_empty(omaha):
    Path("omaha-hands-1.phhs").write_text("mine")
    assert "saved in omaha-hands-2.phhs" in omaha("play", "call", "--hands", 1, "--seed", 0, typed=CALLS).out
    omaha("play", "call", "--hands", 2, "--seed", 0, "--save", "omaha-hands-2.phhs", typed=CALLS)
    assert len(saved("omaha-hands-2.phhs")) == 3
    assert omaha("play", "call", "--save", "omaha-hands-1.phhs", typed=CALLS).status == 2
    assert Path("omaha-hands-1.phhs").read_text() == "mine"
    assert omaha("play", "call", "--seed", 0, typed="quit\n").status == 0
    assert len(list(Path().glob("*.phhs"))) == 2


@pytest.mark.parametrize("leaving", ["quit", EOFError, KeyboardInterrupt])
def test_leaving_in_the_middle_of_a_hand(omaha, monkeypatch, leaving):
    def keyboard(prompt):
        if len(saved()) < 2:  # so each hand is in the file before the next is played
            return "c"
        if leaving == "quit":
            return leaving
        raise leaving

    monkeypatch.setattr("builtins.input", keyboard)
    status, screen, errors = omaha("play", "call", "--seed", 0)
    assert (status, len(saved())) == (0, 2) and "Abort" not in errors
    assert "The unfinished hand does not count." in screen and "Final score after 2 hands" in screen


def test_a_terminal_waits_between_hands(omaha, monkeypatch):
    monkeypatch.setattr(io, "StringIO", type("Terminal", (io.StringIO,), {"isatty": lambda self: self is sys.stdin}))
    screen = omaha("play", "call", "--stack", 5, "--seed", 0, typed="\n\nq\n").out
    assert screen.count("Enter for the next hand") == len(saved()) == 3
    assert "unfinished" not in screen


def test_hands_without_a_decision_count_but_cannot_go_on_for_ever(omaha, monkeypatch):
    monkeypatch.setattr("omaha_experiments.live_game._MOST_IDLE_HANDS", 5)
    assert "after 8 hands" in omaha("play", "call", "--stack", 5, "--hands", 8, "--seed", 0).out
    status, _, errors = omaha("play", "call", "--stack", 5, "--seed", 0)
    assert status == 2 and "left you no decision" in errors


def test_a_cash_session_ends_by_itself_and_rebuys(omaha):
    flags = ["--betting", "no-limit", "--split", "high", "--session-hands", 6, "--stack", 50, "--seed", 0]
    screen = omaha("play", "call", *flags, typed=SHOVES).out
    broke = sum(hand["finishing_stacks"].count(0) for hand in saved()[:-1])
    assert len(saved()) == 6 and screen.count("in again for 50") == broke > 0


def test_a_freezeout_ends_when_the_person_wins_or_is_out(omaha):
    endings = set()
    for seed in range(16):
        flags = ["--seats", 3, "--betting", "no-limit", "--session", "freezeout", "--stack", 40, "--seed", seed]
        screen = omaha("play", "call", *flags, "--no-save", typed=SHOVES).out
        (ending,) = re.findall(r"^you (win the freezeout|finish (?:joint )?(?:2nd|3rd))$", screen, re.MULTILINE)
        assert "=== Hand" not in screen.split(f"you {ending}")[1]
        assert final_score(screen)["you"] == (80 if "win" in ending else -40)
        endings.add(ending)
    assert endings >= {"win the freezeout", "finish joint 2nd"}


@pytest.mark.parametrize(("bot", "why"), [("Crasher", "lost"), ("Cheat", "5000"), ("Forgetful", "SystemExit")])
def test_an_opponent_that_fails_loses_no_hand(omaha, bot, why):
    status, screen, errors = omaha("play", f"bot=bots.py:{bot}", "--seed", 0, typed=CALLS)
    assert status == 2 and "omaha: The agent bot failed" in errors and why in errors
    assert "\x1b" not in errors and "Traceback" not in errors
    assert len(saved()) == 2 and "Final score after 2 hands" in screen


def test_each_seat_of_an_agent_with_memory_has_its_own(monkeypatch):
    class Diarist:
        def __init__(self):
            self.seats = []

        def act(self, view, rng):
            return np.full(len(view), CALL)

        def hand_over(self, result):
            self.seats.append(result.seat)

    monkeypatch.setattr(sys, "stdin", io.StringIO(CALLS))
    game = LiveGame(Rules(seats=3), {"diarist": (original := Diarist())}, Human(), seed=0)
    game.run(hands=2)
    assert [agent.seats for agent in (original, *game.agents[1:])] == [[], [1, 1], [2, 2]]


def test_an_ascii_terminal_with_stray_bytes(monkeypatch):
    screen = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr(sys, "stdout", screen)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xff\xfe\n" + CALLS.encode()), "ascii"))
    monkeypatch.setattr(sys, "argv", ["omaha", "play", "[red]Zoë=call", "--hands", "1", "--seed", "0"])
    with pytest.raises(SystemExit) as stopped:
        main()
    screen.seek(0)
    text = screen.read()
    assert not stopped.value.code and "is not a move" in text and "[red]Zo? checks" in text


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ("call random --seats 2", "2 agents for 2 seats"),
        ("call " * 10, "at most 9 agents"),
        ("call --hands 0", "--hands must be"),
        ("call --seed -1", "seed must be"),
        ("call --save x.phhs --no-save", "contradict"),
        ("call --save bots.py/x.phhs", "bots.py"),
        ("equty", "equity"),
    ],
)
def test_mistakes_stop_the_game_before_it_starts(omaha, arguments, why):
    status, screen, errors = omaha("play", *arguments.split(), typed=CALLS)
    assert (status, screen) == (2, "") and why in errors
    assert not list(Path().glob("*.phhs"))


def test_it_names_the_hand_and_gives_hints_and_odds(omaha):
    typed = "c\nhelp\nHint\nodds\n" + CALLS
    _, out, err = omaha("play", "call", "--coach", "rules", "--seed", 3, "--hands", 1, typed=typed)
    assert err.startswith("Loading...\n") and re.search(r"Your high: .*\. (You have no low|Your low: )", out)
    assert "  hint  " in out and "rules's opinion" in out and "Equity against what the others would hold" in out
    assert max(map(len, out.splitlines())) < 80
    assert "not a move" in omaha("play", "call", "--coach", "none", "--hands", 1, typed="hint\n" + CALLS).out


def test_the_end_gives_the_result_without_luck_and_three_mistakes(omaha):
    out = omaha("play", "call", "--coach", "call", "--seed", 1, "--hands", 12, "--betting", "no-limit", typed=CALLS).out
    assert re.findall(r"^(\d)\. Hand \d+: check loses", out, re.MULTILINE) == ["1", "2", "3"]
    out = omaha("play", "call", "--coach", "none", "--seed", 1, "--hands", 6, "--betting", "no-limit", typed=SHOVES).out
    earned = float(re.search(r"your result is (\S+) big", out)[1])
    assert abs(earned) < abs(final_score(out)["you"] / 10) / 2


def test_a_coach_that_fails_costs_no_hand(omaha):
    Path("coach.py").write_text("def decide(decision):\n    raise KeyError('lost')\n")
    out = omaha("play", "call", "--coach", "coach.py", "--hands", 1, typed="hint\n" + CALLS).out
    assert "No advice. The agent coach.py failed" in out and len(saved()) == 1

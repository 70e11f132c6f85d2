import json
import tomllib
from collections import Counter

import numpy as np
import pytest

from omaha_env import CALL, Rules
from omaha_experiments import profile, run
from omaha_experiments.profiles.playing import play, seated
from tests.experiments.leaky_bots import Leaky, Remembering, Silent, Sound

LEAKS = (
    "folds_cannot_lose",
    "only_calls_cannot_lose",
    "calls_cannot_win",
    "overfolds",
    "overbets",
    "smallest_bets",
    "minds_suits",
)


def counted(log, own):
    """(position, statistic): [cases, chances], from the text of the log alone."""
    totals = Counter()
    for hand in tomllib.loads(log.read_text()).values():
        seats = len(hand["players"])
        positions = ["big blind", "button"] if seats == 2 else ["small blind", "big blind", "button"]
        bets = dict(enumerate(hand["blinds_or_straddles"][:: -1 if seats == 2 else 1]))
        behind = [stack - bets[seat] for seat, stack in enumerate(hand["starting_stacks"])]
        street, raises, aggressor, live, facts = 0, 0, None, set(range(seats)), []
        entered, raised, saw_flop = set(), set(), set()
        for words in map(str.split, hand["actions"]):
            if words[1] == "db":
                street, raises, bets = street + 1, 0, dict.fromkeys(bets, 0)
                saw_flop |= live
            elif words[1] in ("f", "cc", "cbr"):
                seat, is_raise = int(words[0][1:]) - 1, words[1] == "cbr"
                price = max(bets.values()) - bets[seat]
                may_raise = behind[seat] > price and any(behind[other] for other in live - {seat})
                facts += [(seat, "three_bet", is_raise)] * (street == 0 and raises == 1 and may_raise)
                facts += [(seat, "continuation_bet", is_raise)] * (street == 1 and not raises and seat == aggressor)
                facts += [(seat, "fold_to_bet", words[1] == "f")] * (street > 0 and price > 0)
                paid = int(words[2]) - bets[seat] if is_raise else min(price, behind[seat]) * (words[1] == "cc")
                bets[seat], behind[seat], raises = bets[seat] + paid, behind[seat] - paid, raises + is_raise
                live -= {seat} if words[1] == "f" else set()
                if street == 0 and paid:
                    entered.add(seat)
                if street == 0 and is_raise:
                    raised.add(aggressor := seat)
        for seat in range(seats):
            won, shown = (
                10 * (hand["finishing_stacks"][seat] - hand["starting_stacks"][seat]),
                seat in live and len(live) > 1,
            )
            facts += [(seat, "vpip", seat in entered), (seat, "pfr", seat in raised), (seat, "showdowns", shown)]
            facts += [(seat, "went_to_showdown", shown)] * (seat in saw_flop) + [
                (seat, "won_at_showdown", won > 0)
            ] * shown
            facts += [(seat, "bb_per_100", won), (seat, "showdown_bb_per_100", won * shown)]
            facts += [(seat, "no_showdown_bb_per_100", won * (not shown))]
        for seat, name, value in facts:
            for position in (positions[seat], "all") * (hand["players"][seat] == own):
                totals[position, name, "sum"] += value
                totals[position, name, "samples"] += 1
    return totals


@pytest.mark.parametrize(("rules", "against"), [(Rules(), None), (Rules("no-limit", seats=3, stack=400), "rules")])
def test_statistics_equal_a_count_from_the_log(rules, against, tmp_path):
    found = profile("random", rules, 600, against=against, log=tmp_path / "hands.phhs")
    totals = counted(tmp_path / "hands.phhs", "random")
    assert len(found["statistics"]) == 1 + rules.seats
    for position, statistics in found["statistics"].items():
        for name, own in statistics.items():
            samples = totals[position, name, "samples"]
            assert own["samples"] == samples, (position, name)
            assert own["value"] == (
                pytest.approx(totals[position, name, "sum"] / samples, abs=1e-4) if samples else None
            )
    assert all(own["samples"] > 20 for own in found["statistics"]["all"].values())


def leaks_of(found):
    return {check["name"] for check in found["audit"] if check["found"]}


@pytest.mark.parametrize("leak", [None, *LEAKS])
def test_the_audit_finds_each_planted_leak_and_no_other(leak):
    found = profile(Leaky(leak) if leak else Sound(), Rules("no-limit"), 5000)
    assert leaks_of(found) == {leak} - {None}
    assert all(check["examples"] for check in found["audit"] if check["found"])


def test_it_finds_the_champions_two_habits():
    deep, pot_limit = (profile("champion-v0", Rules(betting), 5000) for betting in ("no-limit", "pot-limit"))
    spots = {
        spot["spot"]: spot["value"]
        for found in (deep, pot_limit)
        for check in found["audit"][4:6]
        for spot in check["spots"]
    }
    assert "overbets" in leaks_of(deep) and spots["preflop, over a limp"] == pytest.approx(0.18, abs=0.04)
    assert "smallest_bets" in leaks_of(pot_limit) and spots["flop"] == pytest.approx(0.47, abs=0.04)
    [flop] = (row for row in pot_limit["bet_sizes"] if (row["street"], row["kind"]) == ("flop", "bets"))
    assert flop["shares"]["smallest"] == pytest.approx(spots["flop"], abs=1e-3)


def test_the_charts_show_what_it_does_by_class():
    found = profile(Sound(), Rules(), 3000)
    button = next(chart for chart in found["starting_hands"] if chart["position"] == "button")
    assert {cell["row"]: cell["raise"] for cell in button["cells"] if cell["row"] in ("A2", "23")} == {"A2": 1, "23": 0}
    facing = {(cell["row"], cell["column"]): cell for cell in found["river"][1]["cells"]}
    assert (facing["high card", "no low"]["fold"], facing["nuts", "no low"]["fold"]) == (1, 0)


@pytest.mark.parametrize("kind", [Silent, Remembering])
def test_any_agent_has_a_profile(kind):
    found = profile(kind("random"), Rules("mixed", seats=3, session="cash"), 60)
    assert found["statistics"]["button"]["vpip"]["ci95"][0] > 0.3 and "minds_suits" not in leaks_of(found)
    assert len(found["notes"]) == 2 + (kind is Remembering)


def test_the_command(omaha, tmp_path):
    command = "profile", "rules", "W" * 90 + "=call", "--seats", 9, "--hands", 50, "--out", tmp_path
    assert omaha(*command, "--json").json == json.loads((tmp_path / "profile.json").read_text())
    for out in (omaha(*command).out, omaha(*command[:2], *command[3:]).out):
        assert "VPIP" in out and max(map(len, out.splitlines()[:-1])) < 80


def test_a_runs_report_links_to_its_profile(tmp_path):
    settings = {"train": {"algorithm": "cfr", "decisions": 1000, "evaluation": False}}
    rules = {
        "betting": "limit",
        "first_street": "river",
        "ante": 20,
        "board": "2c4d7hKsQd",
        "deck": "As Ah 3s 3c 5h 5d 8c Kh Kd",
    }
    run({"rules": rules, "tournament": {"agents": ["call"], "hands": 100, "log_hands": True}} | settings, tmp_path)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert 'href="profile.html"' in report and 'id="viewer"' in report
    assert "How trained plays" in (tmp_path / "profile.html").read_text("utf-8")


def test_an_agent_with_memory_is_told_of_its_hands():
    class RaisesLater(Remembering):
        def act(self, view, rng):
            return view.min_raise if hasattr(self, "last") and view.street[0] == 0 else np.array([CALL])

    assert profile(RaisesLater("call"), Rules("limit"), 64)["statistics"]["all"]["pfr"]["value"] == 0.75


def test_the_price_leaves_out_what_a_short_stack_cannot_call():
    class Shoves(Sound):
        def moves(self, view):
            return np.where(view.street == 1, view.max_raise, CALL)

    rules = Rules("no-limit", min_stack=200)
    made = play(seated(Shoves(), None, 50, 2), rules, 50, 0, 0).decisions[-1]
    assert len(made) and (made.pot - made.to_call == 20).all()

import csv
import json
import subprocess
import sys
import threading
import weakref
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import omaha_agents
from omaha_env import CALL, FOLD, CashSession, Freezeout, Hand, Rules
from omaha_env.engine.equity.luck import PLAIN_WEIGHTS, TERMS
from omaha_env.game.agent import RandomAgent
from omaha_env.histories import read_hands
from omaha_env.plumbing import seed_key
from omaha_experiments import tournament
from omaha_experiments.tournaments.batch import Job, play_jobs
from omaha_experiments.tournaments.estimates import Curve, LuckWeights, Rates
from omaha_experiments.tournaments.nash import nash_mix
from omaha_experiments.tournaments.plan import Match
from omaha_experiments.tournaments.player import Player
from omaha_experiments.tournaments.standings import _circles
from tests.env.support import Caller, Folder


def by_agent(results):
    return {row["agent"]: row for row in results["standings"]}


def width(row):
    return row["ci95"][1] - row["ci95"][0]


def test_a_match_with_a_known_answer():
    """Folding to every raise loses each blind in turn."""
    results = by_agent(tournament({"folder": Folder(), "raiser": "raise"}, Rules(), 1000))
    assert (results["folder"]["bb_per_100"], results["folder"]["hands"]) == (-75, 1000)
    assert results["raiser"]["plain"] == {"bb_per_100": 75, "ci95": [75, 75]}
    style = results["raiser"]["style"]
    assert (style["entered"], style["raised_preflop"], style["showdowns"], style["scoops"]) == (0.5, 0.5, 0, None)
    assert {name: row["bb_per_100"] for name, row in style["by_position"].items()} == {"button": 100, "big blind": 50}


@pytest.mark.parametrize("seats", [2, 3, 10])
def test_replays_cancel_the_cards_between_equal_players(seats):
    results = tournament(["call", "call"], Rules(seats=seats), 3000)
    assert [(row["agent"], row["ci95"]) for row in results["standings"]] == [("call", [0, 0]), ("call (2)", [0, 0])]
    assert "call and call (2) cannot be told apart" in results["verdicts"][0]


@pytest.mark.parametrize(("agents", "seats"), [(2, 2), (2, 5), (3, 3), (4, 6), (7, 3)])
def test_line_ups_are_fair(agents, seats):
    seatings = np.array(Match(tuple(range(agents)), "", "ring", False).seatings(seats, 3000, np.random.default_rng(0)))
    assert (np.sort(seatings, axis=0) == np.arange(agents)[:, None, None]).all()  # each agent holds each seat's cards
    neighbours = Counter(zip(seatings.ravel().tolist(), np.roll(seatings, 1, axis=2).ravel().tolist(), strict=True))
    others = [count for (one, other), count in neighbours.items() if one != other]
    assert len(others) == agents * (agents - 1)
    assert max(others) < 1.15 * min(others)


@pytest.mark.parametrize(
    ("rules", "settings"),
    [
        (Rules("mixed", seats=4, min_stack=3), {"hands": 400}),
        (Rules("limit", seats=3, session=CashSession(10)), {"hands": 300}),
        (Rules("no-limit", "high"), {"hands": 400, "field": ["raise"]}),
    ],
    ids=["ring", "cash", "field"],
)
def test_results_and_styles_agree_with_the_logged_hands(rules, settings, tmp_path):
    results = tournament(["rules", "random", "call"], rules, log=tmp_path / "hands.phhs", **settings)
    won, hands, showdowns, scoops, entered = (Counter() for _ in range(5))
    records = list(read_hands(tmp_path / "hands.phhs"))
    for record in records:
        assert record.status == "ok"
        hand = record.hand
        for seat, player in enumerate(record.players):
            won[player] += hand.payoffs[seat] / 10
            hands[player] += 1
            showdowns[player] += seat in hand.show_order
            main = hand.awards[0]
            scoops[player] += seat in hand.show_order and {*main.high_winners, *main.low_winners} == {seat}
            entered[player] += any(move.seat == seat and move.street == 0 and move.amount for move in hand.history)
    for name, row in by_agent(results).items():
        assert row["hands"] == hands[name] >= settings["hands"]
        assert row["plain"]["bb_per_100"] == pytest.approx(100 * won[name] / hands[name], abs=1e-3)
        expected = [showdowns[name] / hands[name], scoops[name] / showdowns[name], entered[name] / hands[name]]
        assert [row["style"][key] for key in ("showdowns", "scoops", "entered")] == pytest.approx(expected, abs=1e-3)
    assert results["biggest_hands"][0]["pot"] == max(record.hand.pot for record in records)


def test_a_freezeout_series():
    rules = Rules(seats=3, stack=100, session=Freezeout([(4, 5, 10, 0), (4, 20, 40, 5)], (2, 1)))
    rows = by_agent(
        tournament({"rules": "rules", "call": "call", "folder": Folder()}, rules, freezeouts=600, luck="replayed")
    )
    assert (next(iter(rows)), rows["folder"]["places"][0] < 0.1) == ("rules", True)
    for row in rows.values():
        assert row["freezeouts"] == 600
        assert row["roi"] == pytest.approx(100 * (2 * row["places"][0] + row["places"][1] - 1), abs=0.05)
        assert row["roi_ci95"][0] < row["roi"] < row["roi_ci95"][1]
    assert np.sum([row["places"] for row in rows.values()], axis=0) == pytest.approx([1, 1, 1], abs=1e-3)


@pytest.mark.parametrize("rules", [Rules("limit"), Rules("no-limit", min_stack=3, stack=200), Rules(seats=4, ante=2)])
def test_every_luck_term_has_a_mean_of_zero(rules):
    """`rules` plays by its cards, so a term that peeked at them, or missed a folded hand, would lean its way."""
    job = Job(rules, 0, "corrected", Match((0, 1), "", "ring", False), 1, 0, range(8000), False)
    [score], _ = play_jobs([job], dict(enumerate(Player(omaha_agents.load(name)) for name in ("rules", "random"))))
    terms = score.terms[:, 0][:, score.terms[:, 0].std(0) > 1e-9]
    assert terms.shape[1] >= score.terms.shape[2] - 2 >= TERMS - 2
    assert np.abs(stats.ttest_1samp(terms, 0).statistic).max() < 3.5
    assert np.abs(score.terms.sum(1)).max() < 1e-3  # so corrected results still add up to zero


def test_luck_weights_are_never_fitted_on_the_batch_that_they_correct():
    rng = np.random.default_rng(0)
    terms, rewards = rng.normal(size=(2, 500, 1, TERMS)), rng.normal(size=(2, 500, 1))
    first, second = LuckWeights(PLAIN_WEIGHTS), LuckWeights(PLAIN_WEIGHTS)
    for weights in (first, second):
        weights.correct(rewards[0], terms[0])
    taken = rewards[1] - first.correct(rewards[1], terms[1])
    np.testing.assert_allclose(taken, -second.correct(0 * rewards[1], terms[1]), atol=1e-9)
    assert taken.std() < (terms[1] @ PLAIN_WEIGHTS).std() / 3  # it has learned that these terms explain nothing


def test_the_correction_narrows_intervals_and_agrees_with_plain_play():
    rows = {
        luck: by_agent(tournament(["rules", "equity"], Rules("limit"), 6000, luck=luck))["rules"]
        for luck in ("plain", "corrected")
    }
    assert (width(rows["plain"]) / width(rows["corrected"])) ** 2 > 10
    assert abs(rows["plain"]["bb_per_100"] - rows["corrected"]["bb_per_100"]) < 0.75 * width(rows["plain"])


def test_intervals_are_students():
    values, rates = np.random.default_rng(0).exponential(size=40), Rates()
    for part in np.split(values, 4):
        rates.add(2 * part, np.full(10, 2.0))
    assert [rates.mean - rates.margin, rates.mean + rates.margin] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_a_curve_keeps_evenly_spaced_totals():
    curve = Curve(1)
    for size in (100, 333, 1000, 7):
        curve.add(np.ones((size, 1)))
    assert np.ravel(curve.points).tolist() == list(range(8, 1441, 8))


def test_precision_plays_until_intervals_are_narrow_enough():
    row = tournament(["rules", "call"], Rules("limit"), precision=2.5)["standings"][0]
    assert 3 < width(row) <= 5


def test_a_short_match_says_so():
    assert "too short" in tournament(["rules", "call"], Rules(), 200)["warnings"][0]
    assert tournament(["rules", "call"], Rules("limit"), 4000)["warnings"] == []
    series = tournament(["raise", "call"], Rules(stack=50, session=Freezeout()), freezeouts=4)
    assert series["warnings"][0].endswith("Play more freezeouts.")

    rare = omaha_agents.from_function(lambda d: d.max_raise if sorted(d.hole)[1] > 47 else FOLD if d.can_fold else CALL)
    assert "a few large results" in tournament([rare, "call"], Rules("no-limit", stack=10**5), 4000)["warnings"][0]


def test_nash_averaging():
    circle = np.array([[0.0, 1, -2], [-1, 0, 3], [2, -3, 0]])
    assert nash_mix(circle) == pytest.approx([3 / 6, 2 / 6, 1 / 6])
    copied = [0, 1, 2, 2]
    assert nash_mix(circle[copied][:, copied]) == pytest.approx([3 / 6, 2 / 6, 1 / 12, 1 / 12], abs=1e-4)
    assert nash_mix(np.zeros((3, 3))) == pytest.approx([1 / 3] * 3, abs=1e-4)
    assert _circles(("a", "b", "c"), circle > 0) == ["Play goes in a circle: a beats b, b beats c, and c beats a."]


def test_copies_of_a_weak_agent_do_not_sway_the_rating():
    few = by_agent(tournament(["rules", "equity", "raise"], Rules("limit"), 2000))
    many = by_agent(tournament(["rules", "equity", "raise", "raise", "raise"], Rules("limit"), 4000))
    assert all(few[name]["nash"] == many[name]["nash"] for name in ("rules", "equity"))
    assert few["rules"]["bb_per_100"] != many["rules"]["bb_per_100"]


def test_a_seed_gives_the_same_results_for_any_number_of_workers():
    class Own:  # travels by value
        def act(self, view, rng):
            return np.where(rng.random(len(view)) < 0.3, view.min_raise, CALL)

    results = [tournament([Own(), "rules", "random"], Rules(), 9000, seed=3, workers=workers) for workers in (1, 2)]
    assert results[0] == results[1] != tournament([Own(), "rules", "random"], Rules(), 9000, seed=4)


def test_an_agent_is_never_shown_two_replays_together_and_cannot_change_the_tables():
    class Vandal(Caller):
        def act(self, view, rng):
            assert len(set(view.table)) == len(view)
            assert rng.bit_generator.seed_seq.entropy not in (5, seed_key(5), seed_key(5, "deals 0"))
            view.stacks[:], view.hole[:], view.pot[:], view.history[:] = 10**6, 51, 0, 0
            object.__setattr__(view.rules, "blinds", (1, 1))
            return super().act(view, rng)

    results = [tournament({"a": agent, "b": "rules"}, Rules(seats=3), 600, seed=5) for agent in (Vandal(), Caller())]
    assert results[0] == results[1]


def test_overriding_act_is_not_hidden_by_inherited_probabilities():
    class Timid(RandomAgent):
        act = Folder.act

    assert by_agent(tournament([Timid(), "raise"], Rules(), 200))["Timid"]["bb_per_100"] == -75


def test_an_agent_with_memory_has_a_copy_for_each_seat_and_sees_no_deal_twice():
    told = []

    class Remembers(Caller):
        def __init__(self):
            self.hands = 0

        def hand_over(self, result):
            self.hands += 1
            told.append((self.hands, result))

    original = Remembers()
    results = tournament([original, Folder()], Rules(seats=3), 120, memory_hands=10)
    assert (original.hands, results["rounds"]) == (0, 4)
    assert Counter(count for count, _ in told) == dict.fromkeys(range(1, 11), 12)
    assert len({(result.seat, *result.hole) for _, result in told}) == 120
    for _, result in told:
        folded = {move.seat for move in result.history if move.move == FOLD}
        assert set(result.shown) == (set() if len(folded) == 2 else {0, 1, 2} - folded)
    assert "4 rounds of sessions" in results["warnings"][0]


class Misbehaves:
    def __init__(self, answer):
        self.answer = answer

    def act(self, view, rng):
        return self.answer(view) if ((view.hole[:, 0] == 51) & (view.street == 1)).any() else np.full(len(view), CALL)


class BadOdds(Caller):
    def act(self, view, rng):
        raise AssertionError

    def probabilities(self, view):
        return np.full((len(view), 2), CALL), np.full((len(view), 2), 0.7)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda view: 1 / 0, "ZeroDivisionError"),
        (lambda view: sys.exit(3), "SystemExit"),
        (
            lambda view: np.where((view.hole[:, 0] == 51) & (view.street == 1), 10**9, CALL),
            "cannot raise to 1000000000",
        ),
        (lambda view: np.full((len(view), 2), CALL), "must have the shape"),
        (lambda view: np.full(len(view), 0.5), "must be integers"),
        (lambda view: None, "must be integers"),
    ],
)
def test_a_failing_agent_is_listed_with_the_hand_and_the_others_play_on(answer, message):
    results = tournament({"rules": "rules", "bad": Misbehaves(answer), "call": "call"}, Rules(), 1000)
    [failure] = results.pop("failures")
    assert (failure["agent"], message in failure["error"]) == ("bad", True)
    assert results | {"failures": []} == tournament(["rules", "call"], Rules(), 1000)

    hand = Hand(Rules(), **{key: failure["hand"][key] for key in ("stacks", "button", "holes", "board")})
    for move in failure["hand"]["moves"]:
        hand.play({"fold": FOLD, "call": CALL}.get(move, move))
    assert (hand.street, hand.view().hole[0, 0]) == (1, 51)


def test_bad_probabilities_are_a_failure():
    results = tournament([BadOdds(), "call"], Rules(), 100)
    assert "add up to 1" in results["failures"][0]["error"]
    assert results["standings"] == []


def test_an_agent_that_cannot_play_the_game_is_refused_first():
    class LimitOnly(Caller):
        def check_rules(self, rules):
            if rules.betting != "limit":
                raise ValueError("I only know limit")

    with pytest.raises(ValueError, match=r"LimitOnly cannot play 2-seat pot-limit.*only know limit"):
        tournament([LimitOnly(), "call"], Rules())


BOTS = {
    "noisy.py": "import os\nprint('hello')\ndef decide(d):\n    print('hi')\n    os.write(1, b'raw')\n    return -1",
    "crashes.py": "def decide(d):\n    raise KeyError('oops')",
    "typo.py": "def decide(d)",
    "_helper.py": "",
}


def test_a_folder_of_bots_with_json_from_the_real_command(tmp_path):
    (tmp_path / "bots").mkdir()
    for name, code in BOTS.items():
        (tmp_path / "bots" / name).write_text(code)
    command = [sys.executable, "-m", "omaha_experiments", "tournament", "bots", "rules", "--hands", "40", "--json"]
    done = subprocess.run([*command, "--workers", "2"], cwd=tmp_path, capture_output=True, text=True, check=False)
    results = json.loads(done.stdout)
    assert done.returncode == 1
    assert set(by_agent(results)) == {"noisy", "rules"}
    assert [failure["agent"] for failure in results["failures"]] == ["typo", "crashes"]


def test_names_stay_text_in_the_terminal_and_in_csv(omaha, tmp_path):
    names = ["[bold]\x1b[2Jx=call", "=1+1=rules", "@a=random"]
    done = omaha("tournament", *names, "--hands", "1e2", "--out", tmp_path / "out", "--betting", "Limit")
    assert done.status == 0
    assert "[bold]\\x1b[2Jx" in done.out
    assert "\x1b" not in done.out
    with (tmp_path / "out" / "standings.csv").open() as file:
        assert {row["agent"] for row in csv.DictReader(file)} == {"[bold]\\x1b[2Jx", "'=1+1", "'@a"}
    assert "not empty" in omaha("tournament", *names, "--out", tmp_path / "out").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["call"], "at least two agents"),
        (["call", "rulez"], "Did you mean 'rules'"),
        (["call", "rules", "--seats", "11"], "from 2 to 10"),
        (["call", "rules", "--hands", "0"], "whole number above 0"),
        (["call", "rules", "--precision", "-1"], "above 0"),
        (["call", "rules", "--freezeouts", "5"], "--session freezeout"),
        (["call", "rules", "--blinds", "5"], "such as"),
        (["call", "rules", "--prizes", "a,b"], "such as 50,30,20"),
    ],
)
def test_mistakes_give_one_message_and_status_2(omaha, arguments, message):
    done = omaha("tournament", *arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_an_agent_with_memory_that_cannot_be_copied_is_a_failure():
    stuck = SimpleNamespace(act=Caller().act, hand_over=print, lock=threading.Lock())
    results = tournament({"stuck": stuck, "a": "call", "b": "random"}, Rules(), 20)
    assert "cannot be copied" in results["failures"][0]["error"]
    assert len(results["standings"]) == 2


def test_labels_change_no_result():
    results = [tournament({label: "random", "other": "call"}, Rules(), 100)["standings"] for label in "ab"]
    assert [row["ci95"] for row in results[0]] == [row["ci95"] for row in results[1]]


def test_the_order_of_the_list_changes_no_result():
    names = ["random", "rules", "raise"]
    forth, back = (by_agent(tournament(order, Rules("limit"), 400)) for order in (names, names[::-1]))
    assert all(forth[name]["ci95"] == back[name]["ci95"] for name in names)


@pytest.mark.parametrize("luck", ["corrected", "plain"])
def test_each_pair_of_equal_agents_has_draws_of_its_own(luck):
    results = tournament(dict.fromkeys("abcdefgh", "random"), Rules("limit"), 1400, seed=2, luck=luck)
    assert len({abs(cell["bb_per_100"]) for cell in results["cross_table"]}) >= 24
    assert sum(row["ci95"][0] < 0 < row["ci95"][1] for row in results["standings"]) >= 6


def test_only_matches_with_memory_are_sessions_and_each_opponent_counts_alike():
    class Remembers(Caller):
        def hand_over(self, result):
            pass

    results = tournament(
        {"rules": "rules", "raise": "raise", "memory": Remembers()}, Rules("limit"), 400, memory_hands=30
    )
    cells = {(cell["agent"], cell["opponent"]): cell for cell in results["cross_table"]}
    assert cells["rules", "raise"] == tournament(["rules", "raise"], Rules("limit"), 200)["cross_table"][0]
    row, own = by_agent(results)["rules"], [cells["rules", other] for other in ("raise", "memory")]
    assert (row["hands"], by_agent(results)["memory"]["hands"]) == (200 + 240, 480)
    assert row["bb_per_100"] == pytest.approx(np.mean([cell["bb_per_100"] for cell in own]), abs=1e-3)
    assert width(row) == pytest.approx(np.hypot(*map(width, own)) / 2, abs=1e-3)


def test_few_copies_of_an_agent_with_memory_live_at_once():
    class Remembers(Caller):
        def hand_over(self, result):
            alive.add(self)
            counts.append(len(alive))

    alive, counts = weakref.WeakSet(), []
    tournament([Remembers(), "call"], Rules("limit"), 200, memory_hands=2)
    assert (len(counts), max(counts)) == (200, 8)


def test_after_a_thousand_moves_a_raise_is_a_call(tmp_path):
    stubborn = omaha_agents.from_function(lambda spot: spot.min_raise)
    agents = {"a": stubborn, "b": stubborn, "folder": Folder()}
    results = tournament(agents, Rules("no-limit", stack=10**9), 4)
    assert "Hands went past 1,000 moves, after which raises were played as calls: those of a, b." in results["warnings"]
    assert [len(street["moves"]) for street in results["biggest_hands"][0]["streets"]] == [1001, 2, 2, 2]


def test_a_long_history_is_there_for_a_function_that_reads_it():
    hand, seen = Hand(Rules("no-limit", stack=10**6), seed=0), []
    agent = omaha_agents.from_function(lambda spot: seen.append(spot.history) or spot.min_raise)
    for _ in range(40):
        hand.play(int(agent.act(hand.view(), None)[0]))
    assert seen == [hand.history[:moves] for moves in range(40)]


def test_the_learned_value_function_saves_hands(monkeypatch):
    def variance():
        return width(tournament(["champion-v0", "champion-v0"], Rules(), 4000)["standings"][0]) ** 2

    learned = variance()
    monkeypatch.setattr("omaha_experiments.tournaments.batch.LearnedLuck.suit", lambda rules: False)
    assert variance() > 1.5 * learned


def test_results_do_not_depend_on_which_matches_are_played_side_by_side(monkeypatch):
    class Mixer:
        def act(self, view, rng):
            assert len(set(view.table)) == len(view)
            return np.where(rng.random(len(view)) < rng.random(len(view)), view.min_raise, CALL)

    agents = [Mixer(), "random", "champion", Misbehaves(lambda view: 1 / 0), Mixer(), "rules"]
    together = tournament(agents, Rules(), 600)
    monkeypatch.setattr("omaha_experiments.tournaments.dispatch._MOST_JOBS", 1)
    monkeypatch.setattr("omaha_experiments.tournaments.batch._MOST_TABLES", 1)
    assert together["failures"] and together == tournament(agents, Rules(), 600)

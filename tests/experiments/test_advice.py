import json

import numpy as np
import pytest

from omaha_agents import load
from omaha_env import CALL, FOLD, Hand, Range, Rules, equity, parse_cards
from omaha_env.analysis import RangeShowdown, all_holes, probabilities_with
from omaha_env.histories import HandLog, to_phh
from omaha_experiments import advise, review
from omaha_experiments.coaching.advice import Effort
from tests.experiments.leaky_bots import Remembering, Silent, Sound

BOARD, TO_THE_RIVER = "3c 4d 8h Ks Qd", "raise 30, call, check, check, check, check"


def by_move(advice):
    return {own["move"]: own for own in advice["moves"]}


def holds(own, truth):
    return own["ci95"][0] - 1e-3 <= truth <= own["ci95"][1] + 1e-3


def exact_values(agent, hand):
    """Of each move, by walking the river against every rival hand."""
    view, seat = hand.view(), hand.actor
    rival = Range.of(agent, view, 1 - seat)
    mine = np.sort(view.hole)
    showdown, put_in = (
        RangeShowdown(np.vstack([mine, rival.holes]), hand.board),
        hand.starting_stacks[seat] - hand.stacks[seat],
    )

    def value(hand, weights):
        if hand.over:
            won = (
                showdown.winnings([0, *weights], hand.pot, seat != hand.button)[0]
                if hand.show_order
                else hand.winnings[seat] * weights.sum()
            )
            return won - (hand.winnings[seat] - hand.payoffs[seat] - put_in) * weights.sum()
        holes = mine if hand.actor == seat else rival.holes
        moves, probs = probabilities_with(agent, hand.view(), np.zeros(len(holes), int), holes)
        return sum(
            after(hand, move, weights * (probs * (moves == move)).sum(1)) for move in np.unique(moves[probs > 0])
        )

    def after(hand, move, weights):
        (later := hand.copy()).play(move)
        return value(later, weights) if weights.any() else 0

    return lambda move: after(hand, move, rival.weights) / 10


@pytest.mark.parametrize(("hole", "moves"), [("As5s9c9d", []), ("KhQhJcJd", [20]), ("As2s7c7d", [CALL, 20])])
def test_river_values_are_those_of_an_exact_walk(hole, moves):
    agent, hand = Sound(), played([hole, None][:: 1 if len(moves) == 1 else -1], [CALL] * 6 + moves)
    advice, truth = advise(hand.view(), agent=agent), exact_values(agent, hand)
    for own in advice["moves"]:
        assert holds(own, truth(own["move"])) and own["ci95"][1] - own["ev_bb"] < hand.pot / 10 / 20


def test_the_nuts_against_a_caller():
    advice = advise("AsKs2h2c", "Qs Js Ts 9d 9c", TO_THE_RIVER, "call")
    assert [(own["name"], own["ev_bb"], own["probability"]) for own in advice["moves"]] == [
        ("check", 6, 1), ("bet 10", 7, 0), ("bet 30", 9, 0), ("bet 60", 12, 0),
    ]  # fmt: skip
    assert advice["equity"]["share"] == 1 and advice["hand"]["class"] == "nuts, no low"


def test_intervals_hold_the_truth_with_two_rivals(monkeypatch):
    """Both call with anything, so a check is worth the hand's equity of the pot."""
    monkeypatch.setattr("omaha_experiments.coaching.advice._THOROUGH", Effort(2048, 256, 32))
    truth = 3 * equity(["As5s9c9d", None, None], "3c4d8hKs", seed=0).hands[0].equity
    spot = "As5s9c9d", "3c4d8hKs", "c,c,c,c,c,c,c,c", "call", Rules(seats=3)
    found = [advise(*spot, seed=seed, deals=256) for seed in range(20)]
    assert sum(holds(by_move(own)[CALL], truth) for own in found) >= 17
    assert sum(holds(own["equity"], truth / 3) for own in found) >= 17


def test_it_names_the_hand_its_draws_and_the_range():
    advice = advise("As2s9c9d", "3c4dTsKs", "raise 30, call, check, check, bet 30", Sound(), deals=64)
    assert (advice["street"], advice["position"], advice["pot_odds"]) == ("turn", "button", 0.25)
    assert [tuple(own.values()) for own in advice["hand"]["draws"]] == [
        ("a flush", 9, 9),
        ("a straight", 4, 0),
        ("a low", 16, 16),
    ]
    shares = {own["high"]: own["share"] for own in advice["ranges"][0]["classes"]}
    assert sum(shares.values()) == pytest.approx(1, abs=1e-3) and shares.get("high card", 0) == 0 < shares["two pair"]


@pytest.mark.parametrize("kind", [Silent, Remembering])
def test_probabilities_are_estimated_where_there_are_none(kind):
    advice = advise("As2s9c9d", agent=kind("random"), rules=Rules("limit"), deals=64)
    assert [own["probability"] for own in advice["moves"]] == pytest.approx([1 / 3] * 3, abs=0.08)
    assert "estimated from its moves" in " ".join(advice["notes"])


def test_a_move_that_the_agent_never_makes_is_noted():
    assert "never makes one of the earlier moves" in " ".join(
        advise("As2s9c9d", moves="raise 25", agent="call", deals=64)["notes"]
    )


@pytest.mark.parametrize(("moves", "words"), [("fold", "would hold, if all 2 stay in: "), ("f, f", "would hold: ")])
def test_equity_says_how_many_it_is_against(omaha, moves, words):
    assert words in omaha("advise", "AsAh2s3h", "--agent", "call", "--seats", 4, "--moves", moves, "--deals", 64).out


def test_the_command(omaha):
    spot = "advise", "a♠ 2s 10c 9d", "--agent", "rules", "--betting", "no-limit", "--stack", 5000, "--deals", 64
    found = omaha(*spot, "--moves", "Raise to 1,500;", "--json").json
    assert (found["to_call"], found["moves"][0]["move"], found["moves"][0]["ev_bb"]) == (1490, FOLD, 0)
    out = omaha(*spot, "--board", "3c4d8h", "--moves", "r 30,call").out
    assert "rules's opinion" in out and "Low: 8-4-3-2-A (nut low)" in out and max(map(len, out.splitlines())) < 80


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--moves", "call, raise 300"], "Move 2, 'raise 300', is not legal. That is over the pot limit"),
        (["--moves", "check"], "The button may: fold, call 5, raise to 20 up to 30"),
        (["--moves", "fold, call"], "Move 2, 'call', comes after"),
        (["--moves", "fold"], "The hand is over"),
        (["--moves", "call, check"], "on the flop, with a board of 3 cards, but no board is given"),
        (["--board", "3c4d8hKs", "--moves", "call, check"], "the board 3c 4d 8h Ks has 4"),
        (["--board", "3c4dAs", "--moves", "call, check"], "As is given twice"),
    ],
)
def test_a_spot_that_cannot_be_is_refused(omaha, arguments, message):
    status, out, err = omaha("advise", "As2s9c9d", "--agent", "call", *arguments)
    assert (status, out) == (2, "") and message in err


def played(holes, moves, board=BOARD):
    hand = Hand(Rules(), button=0, holes=holes, board=board, seed=0)
    for move in moves:
        hand.play(move)
    return hand


@pytest.fixture
def history(tmp_path):
    def write(rival="7c7d9c9d", name="hands.phhs", **fields):
        agent, rng = Sound(), np.random.default_rng(0)
        with HandLog(tmp_path / name) as log:
            for seed in range(6):
                hand = Hand(Rules(), seed=seed)
                while not hand.over:
                    hand.play(agent.act(hand.view(), rng))
                log.write(hand, ["me", "<rival>"], hand=f"usual {seed}", **fields)
            blunders = {
                "folds the nuts": ("As2sKhKc", (30, CALL, CALL, 60, CALL, CALL, CALL, 90, FOLD)),
                "calls with nothing": ("JhTh9s6d", (30, CALL, 60, CALL, CALL, CALL, 180, CALL)),
            }
            for label, (hole, moves) in blunders.items():
                log.write(played([hole, rival], moves), ["me", "<rival>"], hand=label, **fields)
        return tmp_path / name

    return write


def test_review_puts_blunders_first_and_never_sees_hidden_cards(history):
    found, other = (review(history(rival, f"{rival}.phhs"), "Me", Sound()) for rival in ("7c7d9c9d", "QhQsAc2c"))
    first, second = (hand["decisions"][0] | {"id": hand["id"]} for hand in found["hands"][:2])
    assert (first["id"], first["move"], first["number"]) == ("folds the nuts", FOLD, 4) and first["loss_bb"] > 25
    assert (second["id"], second["best"], second["loss_bb"]) == ("calls with nothing", FOLD, 18)
    assert json.dumps(found).replace("7c7d9c9d.", "") == json.dumps(other).replace("QhQsAc2c.", "")


def test_a_loss_within_the_noise_is_no_mistake(tmp_path):
    """Against a caller, in Omaha high, a bet with half the equity is worth what a check is."""
    rules, board = Rules("limit", "high", first_street="river", ante=20, board=BOARD), parse_cards(BOARD)
    hands = Range(all_holes(rules.deck_cards))
    shares = hands.showdown(hands, board, "high")
    with HandLog(tmp_path / "even.phhs") as log:
        for hole in hands.holes[np.abs(shares - 0.5).argsort()[:40]]:
            hand = Hand(rules, button=1, holes=[hole.tolist(), None], seed=0)
            hand.call(), hand.call()
            log.write(hand, ["me", "rival"])
    decisions = [own for hand in review(tmp_path / "even.phhs", "me", "call")["hands"] for own in hand["decisions"]]
    assert len(decisions) == 40 and all((own["loss_bb"], own["best"]) == (0, CALL) for own in decisions)
    assert any(own["moves"][1]["ev_bb"] > own["moves"][0]["ev_bb"] for own in decisions)


def test_the_review_command_finds_the_player(omaha, history):
    out = omaha("review", history(seen_by=0), "--agent", "rules", "--all").out
    assert (
        out.startswith("me: ") and "1. Hand folds the nuts: fold loses" in out and max(map(len, out.splitlines())) < 80
    )
    assert "name one with --player: " in omaha("review", history(name="open.phhs")).err
    assert "No player is called 'you'" in omaha("review", history(), "--player", "you").err
    stars = omaha("review", "tests/env/histories/samples/cash.txt", "--agent", "rules", "--json").json
    assert stars["hands"] and "€" in str(stars["hands"][0]["decisions"][0]["moves"])


def test_a_history_without_the_cards_says_so(omaha, tmp_path):
    text = to_phh(played(["As2sKhKc", "7c7d9c9d"], [FOLD]), ["me", "rival"], seen_by=1)
    (tmp_path / "one.phh").write_text(text)
    assert "never show the cards of 'me'" in omaha("review", tmp_path / "one.phh", "--player", "me").err
    (tmp_path / "one.phh").write_text(text.replace("7c7d9c9d", "????????"))
    assert "show no player's cards" in omaha("review", tmp_path / "one.phh").err


def test_search_advises_on_the_river():
    agent = load("rules+search")
    advice = advise("As2sKhKc", BOARD, f"{TO_THE_RIVER}, bet 30", agent, deals=256)
    assert by_move(advice)[FOLD]["probability"] < 1e-3 and agent.solves <= 4


def test_a_size_between_the_agents_own_is_read_as_those():
    def equity_after(bet):
        advice = advise("KcJd7c6d", "Ks9d4c2hTh", f"{TO_THE_RIVER}, bet {bet}", "champion-v0", deals=512)
        return advice["equity"]["share"], "nearest" in " ".join(advice["notes"])

    (usual, noted), (other, also_noted) = equity_after(60), equity_after(59)
    assert abs(usual - other) < 0.03 and (noted, also_noted) == (False, True)


class BetsOnlyQuads:
    def act(self, view, rng):
        return np.where((view.street == 3) & ((view.hole // 4 == 7).sum(1) == 2), view.max_raise, CALL)


def test_a_very_narrow_range_is_not_mistaken_for_any_cards(tmp_path):
    with HandLog(tmp_path / "fold.phhs") as log:
        log.write(played(["KcKd7c7d", "9h9s2c2d"], [CALL] * 6 + [20, FOLD], "9c9dKsQhTh"), ["me", "rival"])
    for seed in range(12):
        [hand] = review(tmp_path / "fold.phhs", "me", BetsOnlyQuads(), seed=seed)["hands"]
        assert [(own["mistake"], own["equity"]["share"]) for own in hand["decisions"] if own["move"] == FOLD] == [
            (False, 0)
        ]

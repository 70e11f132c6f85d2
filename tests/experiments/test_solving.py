import numpy as np
import pytest

from omaha_agents import TabularAgent, load, save
from omaha_env import Hand, Range, Rules, solve_river
from omaha_env.analysis import RangeShowdown, all_holes
from omaha_experiments import exploit, run, tournament
from omaha_experiments.attacks.rollout import RolloutWithRiver
from omaha_experiments.config.files import read_draft

DECK = "As Ah 3s 3c 5h 5d 8c Kh Kd Qs Jc"
RIVER = Rules("limit", first_street="river", ante=20, board="2c4d7hKsQd", deck=DECK)
TURN = RIVER.replace(first_street="turn", board="2c4d7hKs")
SPOT = ("solve", "KhKc2c3c, 5s6s7h2h", "AsAhJcTc", "--board", "Ks Kd 9h 9c 4d", "--pot", 100, "--stack", 400)
ONE_BET = (*SPOT, "--bet-sizes", "pot", "--cap", 1, "--target", 0.01)


def as_agent(solution, rules):
    holes = solution.decision().holes
    cards = [np.zeros((0, 9), int)] * 3 + [np.hstack([holes, np.tile(rules.board_cards, (len(holes), 1))])]
    return TabularAgent(
        rules, cards, {own.line: (own.moves, own.probabilities) for own in map(solution.decision, solution.lines)}
    )


def test_the_solver_agrees_with_cfr_and_exact_on_the_small_river_game(tmp_path):
    rules = read_draft("small-river").validate().rules.build()
    hands = Range(all_holes(rules.deck_cards))
    solution = solve_river(hands, hands, rules.board, 40, 980, "limit", target=0.02)
    lost = exploit(as_agent(solution, rules), methods="exact")["bound"]["bb_per_100"]
    assert lost == pytest.approx(10 * solution.exploitability, abs=2e-3) and lost < 0.08

    settings = {
        "train.algorithm": "cfr",
        "train.decisions": 60 * 359_600,
        "train.evaluation": False,
        "tournament": False,
    }
    results = run("small-river", tmp_path, settings | {"train.snapshot_every": 10**9, "train.checkpoint_every": 10**9})
    theirs, showdown = load(results["folder"]), RangeShowdown(hands.holes, rules.board)

    def value(hand, reach):
        if hand.over:
            put_in = hand.winnings[0] - hand.payoffs[0]
            won = (
                showdown.winnings(reach[1], hand.pot)
                if hand.show_order
                else hand.winnings[0] * showdown.unblocked(reach[1])
            )
            return reach[0] @ (won - put_in * showdown.unblocked(reach[1]))
        view = hand.view()[np.zeros(len(hands), int)].replace(hole=hands.holes)
        moves, probs = theirs.probabilities(view)
        total = 0
        for move in set(moves[0].tolist()):
            (later := hand.copy()).play(move)
            total += value(
                later, reach * np.where(np.arange(2)[:, None] == hand.actor, (probs * (moves == move)).sum(1), 1)
            )
        return total

    found = (
        20 + value(Hand(rules, button=1, seed=0), np.ones((2, len(hands)))) / showdown.unblocked(hands.weights).sum()
    )
    assert solution.values[0] == pytest.approx(found, abs=0.01) and abs(found - 20) > 0.1


def test_json_has_the_values_and_every_decision(omaha):
    result = omaha(*ONE_BET, "--moves", "Bet 100", "--json").json
    assert result["values"] == pytest.approx([75, 25], abs=0.05) and result["exploitability"] <= 0.01
    assert [own["line"] for own in result["decisions"]] == [[], [-1], [100], [-1, 100]]
    assert [(own["high"], own["low"]) for own in result["decisions"][0]["classes"]] == [
        ("nuts", "no low"),
        ("pair", "no low"),
    ]
    assert (result["decision"]["names"], result["decision"]["hands"][0]["cards"]) == (["fold", "call"], "As Ah Jc Tc")


def test_the_table_and_the_picture(omaha, tmp_path):
    out = omaha(*ONE_BET, "--picture", tmp_path / "river.PNG").out
    assert "nuts no low 50.0% 150.0 0.0% 100.0%" in " ".join(out.split())
    assert (tmp_path / "river.PNG").read_bytes().startswith(b"\x89PNG")
    wide = omaha(
        "solve", "AA", "A2", *SPOT[3:], "--bet-sizes", ".1,.2,.3,.4,.5,.6,.7,.8,.9,1", "--cap", 1, "--hands", "AAK"
    ).out
    assert max(map(len, wide.splitlines())) < 80 and "--json lists them all" in wide


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--moves", "bet 70"], "There it has: check, bet 50, bet 100"),
        (["--moves", "check, check"], "ends the hand"),
        (["--moves", "dance"], "is not a move"),
        (["--stack", "1,000"], "one stack or two"),
        (["--picture", "river.gif"], "ending cannot"),
        (["--hands", "AA,,"], "character 4"),
    ],
)
def test_a_mistake_is_named(omaha, arguments, message):
    status, out, err = omaha(*SPOT, *arguments)
    assert (status, out) == (2, "") and message in err


def lost(agent, rules, **settings):
    return exploit(agent, rules, **{"methods": "exact"} | settings)["bound"]["bb_per_100"]


def test_search_mends_a_river_and_the_whole_game():
    assert lost("rules+search", RIVER) < 1 < 10 < lost("rules", RIVER)
    assert lost("rules+search", TURN) < lost("rules", TURN) - 5


def test_an_early_attack_on_search_is_scored_against_search():
    plain, searching = (RolloutWithRiver(load(name), TURN).play(24, 0).won for name in ("call", "call+search"))
    results = exploit("call+search", TURN, methods="rollout+river", hands=128, local_hands=4)
    assert [attack["method"] for attack in results["attacks"]] == ["river-best-response", "rollout+river"]
    with pytest.raises(ValueError, match="a solve for every deal"):
        exploit("call+search", methods="rollout")
    assert 100 * (plain - searching) / 24 > 10


def test_search_enters_tournaments_by_any_name(tmp_path):
    hands = Range(all_holes(RIVER.deck_cards))
    save(
        as_agent(solve_river(hands, hands, RIVER.board, 40, 980, "limit", target=50), RIVER), tmp_path / "all" / "rough"
    )
    (tmp_path / "all" / "bot.py").write_text("import omaha_agents\nagent = omaha_agents.load('call')\n")
    results = tournament([f"{tmp_path}/all+search"], RIVER, 400, 0, field=["call"])
    assert sorted(row["agent"] for row in results["standings"]) == ["bot+search", "rough+search"]
    assert all(row["ci95"][0] > 0 for row in results["standings"]) and not results["failures"]

import pytest

from omaha_env import Hand, Rules
from tests.env.histories.making import as_pokerstars, pokerstars_hands, read_one, read_text, sample

CASH, TOURNAMENT, CAPPED = (sample(name) for name in ("cash.txt", "tournament.txt", "capped.txt"))


def test_random_hands_with_awkward_names():
    hands, texts = zip(*pokerstars_hands(300, seed=0), strict=True)
    for hand, record in zip(hands, read_text("".join(texts)), strict=True):
        assert (record.status, record.reason) == ("ok", "")
        assert (record.hand.history, record.hand.payoffs) == (hand.history, hand.payoffs)


def test_a_cash_hand_with_a_dead_button_a_dead_blind_and_a_side_pot():
    record = read_one(CASH)
    assert (record.id, record.status, record.money(record.rake)) == ("501", "ok", "€6.00")
    assert record.players == ["Ann", "Ann: calls", "Björn", "Cy", "Eve"]
    assert (record.hand.button, record.hand.pots) == (1, [20_150, 57_900])
    assert (record.hand.posts.blinds[4], record.hand.posts.dead[4]) == (1_000, 500)
    view, _ = next(record.decisions())
    assert (view.seat[0], view.to_call[0], view.hole.tolist()) == (4, 0, [[-1] * 4])


def test_a_tournament_hand_without_a_small_blind_in_which_the_best_hand_is_mucked():
    record = read_one(TOURNAMENT)
    assert (record.status, record.players, record.hand.payoffs) == ("ok", ["Gus", "Ida", "Jo"], [-610, 620, -10])
    assert record.hand.mucked == [0]
    assert -1 not in record.hand.holes[0]


def test_a_capped_hand_that_is_cashed_out():
    record = read_one(CAPPED)
    assert (record.status, record.hand.payoffs, record.rake) == ("ok", [1_000, -1_000], 75)
    assert "Kit cashed out" in record.reason
    assert read_one(CAPPED, ("Seat 1: Kit (button)", "")).reason == "cut off or damaged in the summary"


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (CASH, [("€", "£"), ("EUR", "GBP")]),
        (CASH, [("€", ""), (" EUR", "")]),
        (CASH, [("Hand #501: ", "Home Game Hand #501: {5 Card Omaha Limit (1/2) Club}")]),
        (CASH, [("Eve: posts small & big blinds €15", "Eve: posts big blind €10\nEve: posts small blind €5")]),
        (CASH, [(" is sitting out", ""), ("Finn will", "Dozy will")]),
        (CASH, [("Eve has timed out", 'Eve said, "Hand cancelled"\nx: folds leaves the table')]),
        (CASH, [("Björn", "*** FLOP ***"), ("Eve", "Seat 3: Cy")]),
        (CASH, [("Björn: folds", "Björn: folds [2c 2h 5c 5h]")]),
        (CASH, [("Cy", "Cy ")]),
        (
            TOURNAMENT,
            [("Gus: posts the ante 10\nIda: posts the ante 10\nJo: posts the ante 10", "Ida: posts the ante 30")],
        ),
        (TOURNAMENT, [("1230", "1,230"), ("2400", "2,400")]),
    ],
)
def test_other_forms_of_a_hand(text, changes):
    record = read_one(text, *changes)
    assert (record.status, record.reason) == ("ok", "")
    assert record.hand.pots == read_one(text).hand.pots


def test_a_big_blind_that_the_ante_put_all_in():
    hand = Hand(Rules(seats=3, ante=4), stacks=[100, 100, 3], button=0, seed=0)
    while not hand.over:
        hand.call()
    record = read_one(as_pokerstars(hand, 1))
    assert (record.status, record.hand.payoffs) == ("ok", hand.payoffs)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ([("Ann: raises €40 to €50", "Ann: raises €41 to €51")], "Ann raises to €51.00 before the flop, but may only"),
        ([("Ann: raises €40 to €50", "Ann: raises €30 to €50")], "the bet to match is €10.00"),
        ([("Cy: calls €40", "Cy: calls €41")], "Cy calls €41.00 before the flop"),
        ([("Cy: calls €40", "Cy: checks")], "Cy checks before the flop"),
        ([("Björn: folds\n", "")], "Cy acts before the flop, but Björn is to act"),
        ([("Ann: checks\n", "")], "Cy acts on the river, but Ann is to act on the turn"),
        ([("Ann: calls €200\n", "")], "Ann is still to act"),
        ([("Ann: calls €200\n", "Ann: calls €200\nCy: checks\n")], "the betting is over"),
        ([("Ann: bets €100", "Ann: bets €100 and is all-in")], "all-in for €100.00"),
        ([("big blind €10", "big blind €9")], "posts a blind of €9.00"),
        ([("(€900 in", "(€4 in")], "with only €4.00"),
        ([("[As 3c", "[Kh 3c")], "Kh is dealt twice"),
        ([("Dealt to Ann [Kh", "Dealt to Ann [2h")], "other cards than were dealt"),
        ([("Board [Kc", "Board [2c")], "another board"),
        ([("Total pot €780.50", "Total pot €781.50")], "total pot"),
        ([("*** SHOW DOWN", "Uncalled bet (€1) returned to Cy\n*** SHOW DOWN")], "as uncalled"),
        ([("won (€289)", "won (€288)")], "in the summary"),
        ([("Rake €6", "Rake €7")], "do not add up"),
        # Each of the rest keeps the total, and moves less than the rake.
        ([("Cy collected €289", "Björn collected €0.01 from pot\nCy collected €288.99")], "Björn collects €0.01"),
        (
            [("Cy collected €289", "Cy collected €288.98"), ("Ann collected €289", "Ann collected €289.02")],
            "Cy collects",
        ),
        ([("Cy collected €289", "Cy collected €288"), ("calls collected €98.25", "calls collected €99.25")], "€99.25"),
    ],
)
def test_a_changed_hand_is_a_mismatch(changes, reason):
    record = read_one(CASH, *changes)
    assert record.status == "mismatch"
    assert reason in record.reason


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (CASH, [("As 3c", "As 2c")]),
        (TOURNAMENT, [("Ida collected", "Gus collected")]),
        (TOURNAMENT, [("Gus: mucks hand", "Gus: shows [Qs Qh Ac 3d]")]),
        (TOURNAMENT, [("Ida collected 1230", "Gus collected 1 from pot\nIda collected 1229")]),
        (CAPPED, [("Kc Kd", "Jc Jd")]),
    ],
)
def test_a_wrong_winner_is_a_mismatch(text, changes):
    record = read_one(text, *changes)
    assert record.status == "mismatch"
    assert "where the rules give" in record.reason


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Omaha Hi/Lo Pot", "5 Card Omaha Hi/Lo Pot", "five hole cards"),
        ("Omaha Hi/Lo Pot", "Hold'em No", "hold'em"),
        ("Qs Js]", "Qs Js 2c]", "5 hole cards"),
        ("*** RIVER", "*** FIRST RIVER", "run twice"),
        ("*** HOLE CARDS ***", "Hand cancelled", "cancelled"),
        ("small & big blinds", "straddle", "straddle"),
        ("*** SUMMARY ***", "", "cut off"),
        ("Cy: calls €40", "Cy: calls forty", "damaged"),
        ("Cy: calls €40", "Nobody: calls €40", "seated player"),
        ("€1,200", "€1.200", "not an amount"),
        ("PokerStars Hand #501", "PkerStars Hand #501", "no PokerStars header"),
    ],
)
def test_a_hand_outside_our_rules_is_skipped_and_its_neighbours_are_read(old, new, reason):
    before, record, after = read_text(TOURNAMENT + CASH.replace(old, new) + CAPPED)
    assert [before.status, record.status, after.status] == ["ok", "skipped", "ok"]
    assert reason in record.reason
    assert list(record.decisions()) == []

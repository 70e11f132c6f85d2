import pytest

from tests.env.histories.making import read_one, read_text, sample

CENTS = sample("cents.phh")
RESULT = "finishing_stacks = [24.9, 8.25, 41.95]"


def hand_text(actions, stacks=(100, 100, 100), antes=(0, 0, 0), blinds=(1, 2, 0), more="", variant="PO"):
    return (
        f"variant = '{variant}'\nantes = {list(antes)}\nblinds_or_straddles = {list(blinds)}\n"
        f"min_bet = 2\nsmall_bet = 2\nbig_bet = 4\nstarting_stacks = {list(stacks)}\n"
        f"actions = {actions.split(', ')}\n{more}\n"
    )


def test_cents_comments_and_cards_shown_late():
    record = read_one(CENTS)
    assert (record.id, record.status, record.players) == ("A-17", "ok", ["Mo", "p2", "Pia"])
    assert (record.hand.payoffs, record.money(record.rake)) == ([-10, -205, 215], "£0.20")


@pytest.mark.parametrize(
    "result", ["winnings = [0, 0, 4.0]", f"winnings = [0, 0, 4]\n{RESULT}", f"{RESULT}\n[_x]\na = 1"]
)
def test_other_ways_to_give_the_result(result):
    record = read_one(CENTS, (RESULT, result))
    assert (record.status, record.rake) == ("ok", 20)


def test_a_hand_pasted_from_markdown_with_its_variant_in_lower_case():
    assert read_one(f"```toml\n{CENTS}```", ("'PO'", "'po'")).status == "ok"


def test_a_hand_without_a_result_says_that_none_was_checked():
    record = read_one(CENTS, (RESULT, ""))
    assert record.status == "ok"
    assert "no payout" in record.reason


def test_missing_chips_are_rake_only_in_a_game_for_money():
    text = hand_text(
        "p3 cbr 7, p1 cc, p2 cc, d db 2c3c4c, p1 cbr 5, p2 f, p3 f", more="finishing_stacks = [113, 93, 93]"
    )
    assert read_one(text).reason == "p1 ends with 113 where the rules give 114"
    assert (read_one(text + "currency = 'USD'").status, read_one(text + "currency = 'USD'").rake) == ("ok", 1)


@pytest.mark.parametrize(
    ("text", "payoffs"),
    [
        (hand_text("p3 f, p1 cbr 6, p2 f", antes=(0, 5, 0)), [7, -7, 0]),
        (hand_text("p2 cbr 6, p1 f", stacks=(50, 50), antes=(0, 5), blinds=(1, 2)), [-7, 7]),
        (hand_text("p2 f, p3 cbr 6, p1 f", blinds=(2, 0, 0)), [-2, 0, 2]),
        (hand_text("p3 cc, p1 cbr 6, p2 f, p3 f", blinds=(1, 2, -2)), [4, -2, -2]),
    ],
    ids=["big-blind ante", "the same with two seats", "no small blind", "a post"],
)
def test_forced_bets(text, payoffs):
    record = read_one(text)
    assert (record.status, record.hand.payoffs) == ("ok", payoffs)


@pytest.mark.parametrize(("trimming", "won"), [("true", 4), ("false", 10)])
def test_a_short_ante_wins_the_full_antes_unless_they_are_trimmed(trimming, won):
    actions = "d dh p2 2c2d7h8h, d dh p3 AsAhKsKh, p1 f, d db Ac9d4s, d db Jc, d db 3d"
    text = hand_text(actions, (100, 100, 2), (5, 5, 5), more=f"ante_trimming_status = {trimming}")
    assert read_one(text).hand.payoffs[2] == won


def test_a_tie_may_be_paid_in_fractions_of_a_chip():
    deal = "d dh p2 AsKs2c3c, d dh p3 AhKh2d3d, p3 cc, p1 f, p2 cc"
    actions = ", p2 cc, p3 cc, ".join([f"{deal}, d db QcJdTs", "d db 7h", "d db 7s", "p2 sm -, p3 sm -"])
    assert read_one(hand_text(actions, more="finishing_stacks = [99, 100.5, 100.5]")).status == "ok"
    assert read_one(hand_text(actions, more="finishing_stacks = [99, 101.5, 99.5]")).status == "mismatch"
    assert read_one(hand_text(actions, more="finishing_stacks = [99, 100, 101]")).status == "mismatch"


def test_the_only_seat_with_chips_may_check():
    actions = "p3 cc, p1 f, p2 cc, p2 sm 2c2d7h8h, p3 sm AsAhKsKh, d db Ac9d4s, d db Jc, d db 3d"
    record = read_one(hand_text(actions, (100, 100, 2), more="finishing_stacks = [99, 98, 5]"))
    assert (record.status, len(record.moves)) == ("ok", 2)


def test_the_limit_cap_is_five_bets_unless_given():
    five = "p3 cbr 4, p1 cbr 6, p2 cbr 8, p3 cbr 10, p1 f"
    assert read_one(hand_text(f"{five}, p2 f", variant="FO")).status == "ok"
    assert read_one(hand_text(f"{five}, p2 cbr 12, p3 f", variant="FO")).status == "mismatch"
    assert read_one(hand_text(f"{five}, p2 f", variant="FO", more="_cap = 4")).status == "mismatch"


@pytest.mark.parametrize(
    ("old", "new", "status", "reason"),
    [
        ("cbr 0.85", "cbr 0.86", "mismatch", "between £0.50 and £0.85"),
        ("'p1 f', 'p2 cc'", "'p2 cc', 'p1 f'", "mismatch", "p2 acts before the flop, but Mo is to act"),
        ("'p3 sm -'", "'p3 sm'", "mismatch", "p2 ends with"),
        ("'p3 sm -'", "'p3 sm AsAh7c5c'", "mismatch", "other cards"),
        ("24.9, 8.25, 41.95", "24.9, 12.25, 37.95", "mismatch", "p2 ends with £12.25"),
        ("24.9, 8.25, 41.95", "24.9, 8.26, 41.94", "mismatch", "p2 ends with £8.26"),
        ("41.95", "42.16", "mismatch", "Pia ends with £42.16"),
        ("41.95", "39.95", "mismatch", "Pia ends with £39.95"),
        (RESULT, f"{RESULT}\nwinnings = [0, 4, 0]", "mismatch", "disagree"),
        ("AsAh7c6c", "As??????", "skipped", "cards that the history does not give"),
        ("AsAh7c6c", "AsAh7c6c5c", "skipped", "5 hole cards"),
        ("'PO'", "'NT'", "skipped", "hold'em"),
        ("0.25, 0]", "0.25, 0.5]", "skipped", "straddle"),
        ("10.3,", "inf,", "skipped", "unknown amount"),
        ("10.3,", "nan,", "skipped", "starting_stacks must hold numbers"),
        ("10.3,", "0,", "skipped", "A stack must be"),
        ("'d db Kc'", "'d db Kc', 'd db Qc'", "skipped", "more than once"),
        ("'p1 f'", "'p4 f'", "skipped", "p1 to p3"),
        ("'p1 f'", "'p1 sd'", "skipped", "not an Omaha action"),
        ("min_bet = 0.25", "", "skipped", "min_bet is missing"),
        ("min_bet = 0.25", "min_bet = 0,25", "skipped", "line 5"),
    ],
)
def test_a_changed_hand_gives_its_reason(old, new, status, reason):
    record = read_one(CENTS, (old, new))
    assert record.status == status
    assert reason in record.reason


def test_many_hands_with_headings_or_simply_joined():
    nameless = CENTS.replace("hand = 'A-17'\n", "")
    records = read_text(f"# two hands\n[1]\n{nameless}\n['last one'] # a comment\n{nameless}")
    assert [(record.id, record.status) for record in records] == [("1", "ok"), ("last one", "ok")]
    assert [record.status for record in read_text(CENTS * 3)] == ["ok"] * 3

import pytest

from tests.env.histories.making import SAMPLES, sample


@pytest.fixture
def saved(tmp_path):
    def save(text, name="hands.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


def test_a_hand_is_shown_street_by_street(omaha):
    result = omaha("replay", SAMPLES / "cash.txt")
    lines = [" ".join(line.split()) for line in result.out.splitlines()]
    expected = [
        "Pot-limit Omaha Hi/Lo, blinds €5.00/€10.00",
        "Eve posts a blind of €10.00 and €5.00 dead",
        "Ann raises to €50.00",
        "Flop Kc 7d 4s (pot €170.00)",
        "Ann bets €100.00",
        "Ann: calls calls €10.50, all-in",
        "Cy shows As 3c 9c 9h: pair of nines; 8-7-4-3-A low",
        "Side pot 1 of €579.00: high to Ann, low to Cy",
        "ok: the payout agrees up to a rake of €6.00",
        "1 hand: 1 ok, 0 mismatch, 0 skipped",
    ]
    assert (result.status, [line for line in lines if line in expected]) == (0, expected)


def test_a_mismatch_is_shown_up_to_its_fault_and_gives_status_1(omaha, saved):
    result = omaha("replay", saved(sample("cash.txt").replace("Ann: bets €100", "Ann: bets €171")))
    assert result.status == 1
    assert "Cy          checks\nMISMATCH: Ann raises to €171.00 on the flop" in result.out


def test_json_lists_every_hand_and_a_skip_is_no_failure(omaha, saved):
    path = saved(sample("cash.txt").replace("Omaha Hi/Lo", "Hold'em") + sample("tournament.txt"))
    result = omaha("replay", path, SAMPLES / "cents.phh", "--json")
    assert (result.status, result.err) == (0, "")
    assert [(hand["id"], hand["status"], hand["reason"]) for hand in result.json["hands"]] == [
        ("501", "skipped", "the game is hold'em, not Omaha"),
        ("502", "ok", ""),
        ("A-17", "ok", ""),
    ]


def test_an_unreadable_file_does_not_lose_the_others(omaha, saved, tmp_path):
    files = (tmp_path / "absent", SAMPLES / "cash.txt", saved("notes"), SAMPLES / "capped.txt")
    result = omaha("replay", *files, "--json")
    assert (result.status, [hand["id"] for hand in result.json["hands"]]) == (2, ["501", "503"])
    assert len(result.json["unreadable"]) == len(result.err.splitlines()) == 2


def test_a_missing_file_gives_one_message(omaha, tmp_path):
    result = omaha("replay", tmp_path / "absent", "--json")
    assert result == (2, "", f"omaha: {tmp_path / 'absent'}: No such file or directory\n")


def test_quiet_and_one_hand_of_a_folder(omaha):
    assert omaha("replay", SAMPLES, "-q").out == "6 hands: 6 ok, 0 mismatch, 0 skipped\n"
    assert [hand["id"] for hand in omaha("replay", SAMPLES, "--hand", "#502", "--json").json["hands"]] == ["502"]
    assert omaha("replay", SAMPLES, "--hand", "9") == (2, "", "omaha: No hand has the id '9'.\n")


def test_names_cannot_steer_the_terminal(omaha, saved):
    result = omaha("replay", saved(sample("cash.txt").replace("Cy", "[red]\x1b[2J")))
    assert result.status == 0
    assert "[red]\\x1b[2J" in result.out
    assert "\x1b" not in result.out

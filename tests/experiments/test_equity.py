import pytest

KNOWN = ("equity", "AsKhQsJh", "AcKd5d7h", "--board", "8sTsJc")


def test_json(omaha):
    result = omaha(*KNOWN, "--json").json
    assert (result["runouts"], result["exact"], result["hands"][0]["scoops"]) == (820, True, 500)
    assert [round(hand["equity"], 3) for hand in result["hands"]] == [0.796, 0.204]
    assert result["hands"][0]["shares"]["scoops"] == 500 / 820


def test_the_table_shows_shares_and_what_each_hand_holds(omaha):
    out = omaha(*KNOWN).out
    assert "exact, from 820 run-outs" in out
    assert "As Kh Qs Jh 79.57% 61.0% 87.2% 11.0% 0.0% 0.0% 0.0%" in " ".join(out.split())
    assert "As Kh Qs Jh now: pair of jacks; no low" in out


def test_cards_are_taken_as_people_type_them(omaha):
    assert omaha("equity", "A♠ K♥ Q♠ J♥", "ac,kd,5d,7h", "--board", "8s 10s jc") == omaha(*KNOWN)


def test_plain_omaha_has_no_low(omaha):
    assert "low" not in omaha(*KNOWN, "--split", "high").out
    assert omaha(*KNOWN, "--split", "high", "--json").json["hands"][0]["scoops"] == 715


def test_dead_cards_cannot_come(omaha):
    assert omaha(*KNOWN, "--dead", "2c 2d", "--json").json["runouts"] == 39 * 38 // 2


def test_a_sample_has_an_interval_and_follows_its_seed(omaha):
    command = ("equity", "As2s??", "random", "--samples", 5000)
    result = omaha(*command, "--json").json
    (low, high), share = result["hands"][0]["ci95"], result["hands"][0]["equity"]
    assert (result["runouts"], result["exact"]) == (5000, False)
    assert low < share < high
    assert f"±{50 * (high - low):.2f}" in omaha(*command).out
    assert omaha(*command, "--seed", 1, "--json").json != result


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["AsKhQsJh"], "2 to 10 hands"),
        (["As", "Kh", "Qs", "Jh"], "in one piece"),
        (["AsKhQsJh", "AsKd5d7h"], "As is given twice"),
        (["AsKhQsJh", "AsKx??"], "is not a card"),
        (["AAA", "AA"], "Ranges 1 and 2 cannot be dealt together"),
        (["AA", "AA", "AA"], "cannot be dealt together, or too seldom"),
        (["AsKhQsJh", "As"], "Range 2 is empty"),
        (["AsKhQsJh", "random", "--samples", "-1"], "samples must be"),
    ],
)
def test_a_mistake_gives_one_message(omaha, arguments, message):
    status, out, err = omaha("equity", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_ranges_stand_wherever_hands_do(omaha, tmp_path):
    file = tmp_path / "Button.TXT"
    file.write_bytes("\ufeff# opens\r\na2\r\n\r\nAA:xxyy  # double-suited\r\n".encode())
    typed, saved = (omaha("equity", own, "20%", "--samples", 3000, "--json").json for own in ("A2, AA:xxyy", file))
    assert [hand["equity"] for hand in typed["hands"]] == [hand["equity"] for hand in saved["hands"]]
    out = omaha("equity", file, "20%", "AsKhQsJh", "--samples", 3000).out
    assert "range 1 has 11,423 hands here" in out and max(map(len, out.splitlines())) < 80


def test_a_mistake_in_a_range_is_pointed_at(omaha):
    assert omaha("equity", "AA, K?", "*").status == 2
    assert omaha("equity", "AA,;KK", "*").err.endswith("\n  AA,;KK\n     ^\n")

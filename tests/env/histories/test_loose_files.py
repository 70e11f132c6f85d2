"""What converters, other rooms and live tables write. The files in loose/ are invented."""

import os
import re
import threading
from pathlib import Path

import pytest

from omaha_env.histories import read_hands, replaying, to_phh
from omaha_env.plumbing import read_small
from tests.env.histories.making import read_one, read_text, sample

FILES = {path.stem: path.read_text("utf-8") for path in sorted((Path(__file__).parent / "loose").iterdir())}
SOUND = {
    "stars-all-in-blind-folds": [90, -50, -40],
    "stars-cap-reached": [0, 0],
    "stars-rupees": [200, -200],
    "stars-upper-case-header": [200, -200],
    "converted-capital-chips": [200, -200],
    "converted-fixed-limit": [200, -200],
    "converted-walk": [-100, 100],
    "converted-river-in-three-brackets": [0, 0],
    "converted-raise-by-total": [200, -200],
    "odd-chip-of-100": [-100, 50, 50],
    "short-big-blind-ante": [-1, 1, 0],
    "min-bet-below-big-blind": [-1, -2, 3],
    "heading-in-a-note": [-1, -2, 3],
}
PLAIN, SHOWDOWN, SITTING_OUT = (
    FILES["converted-capital-chips"],
    FILES["stars-cap-reached"],
    FILES["stars-all-in-blind-folds"],
)


@pytest.mark.parametrize("name", SOUND)
def test_each_is_sound_and_stays_so_as_our_phh(name):
    record = read_one(FILES[name])
    assert (record.status, record.hand.payoffs) == ("ok", SOUND[name])
    assert bool(record.reason) == (name in ("converted-raise-by-total", "odd-chip-of-100"))
    again = read_one(to_phh(record.hand))
    assert (again.status, sorted(again.hand.payoffs)) == ("ok", sorted(SOUND[name]))


@pytest.mark.parametrize("name", SOUND)
def test_a_wrong_chip_anywhere_is_a_mismatch(name):
    text = FILES[name]
    lines = r"finishing_stacks.*|.*(?:: calls|: bets|: raises|collected|Uncalled|Total pot|and won).*"
    numbers = [
        (line.start() + found.start(), line.start() + found.end())
        for line in re.finditer(lines, text)
        for found in re.finditer(r"(?:(?<=[$ \[(])|^)[0-9]+(?![0-9]*[:a-z,]\S)(?![0-9]*[:a-z])", line[0])
        if not re.match(r".*LO: $", line[0][max(found.start() - 13, 0) : found.start()])
    ]
    assert len(numbers) >= 3
    for start, stop in numbers:
        wrong = f"{text[:start]}{int(text[start:stop]) + 1}{text[stop:]}"
        assert read_one(wrong).status == "mismatch", wrong


@pytest.mark.parametrize(
    "changes",
    [
        [("$", "C$"), ("USD", "CAD")],
        [("$", "R$ ")],
        [("$", "Rs.")],
        [("$", "₹"), ("200 in", "1,00,000 in")],
        [("$", "CHF ")],
        [("Omaha Hi/Lo No Limit", "No-Limit Omaha H/L")],
        [("Omaha Hi/Lo", "Omaha 8")],
        *(
            [("Omaha Hi/Lo No Limit", "No Limit Omaha" + split)]
            for split in (" (Hi/Lo)", "/8", "8", "HiLo", " - Hi / Lo")
        ),
        [("Omaha Hi/Lo No Limit", "No_Limit  Omaha  Eight or Better")],
        [(" in chips", "")],
        [("Alice:", "Alice"), ("Bob:", "Bob")],
        [("posts small", "posts the small"), ("SHOW DOWN", "SHOWDOWN")],
        [("raises $38 to", "raises to")],
        [("[3c 4d 8h] [Ks]", "[Ks]"), ("Jh Th", "Jh, 10h")],
        [("39.50", "39,50")],
        [("*** SHOW DOWN ***", "Dealer: a fine hand")],
    ],
)
def test_other_loose_forms(changes):
    record = read_one(SHOWDOWN, *changes)
    assert (record.status, record.hand.pots, record.rake, record.hand.rules.split) == ("ok", [8000], 100, "hi-lo")


def test_a_hand_all_in_capitals_and_a_symbol_after_its_amount():
    assert (
        read_one(SHOWDOWN.upper()).hand.pots == read_one(re.sub(r"\$([\d.]+)", r"\1 €", SHOWDOWN)).hand.pots == [8000]
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Bob: calls $38 and has reached the $40 cap", "Bob goes along for $38"),
        ("Bob: calls $38 and has reached the $40 cap", "Bob: calls $38 (all-in)"),
        ("Bob: calls $38 and has reached the $40 cap", "Bob: calls $38 and is sitting out"),
        ("Bob collected $39.50 from pot", "Bob collected $39.50 from pot and doesn't show hand"),
        ("Total pot $80 | Rake $1", "Total pot $80 | Rake $0.50 | Jackpot $0.50"),
        ("Alice: posts small blind $1", "Alice puts in $1"),
        ("*** TURN *** [3c 4d 8h] [Ks]", "*** 4TH STREET *** [Ks]"),
        ("Bob collected $39.50 from pot", "Bob wins $39.50"),
        ("Seat 2: Bob ($150 in chips)", "Seat 2: Bob has $150"),
        ("Bob: shows [Kc Kd Jh Th] (HI: three of a kind, Kings)", "Bob: shows Kc Kd Jh Th"),
    ],
)
def test_a_line_that_is_not_understood_is_quoted_and_never_a_mismatch(old, new):
    record = read_one(SHOWDOWN, (old, new))
    assert record.status == "skipped" and repr(new) in record.reason


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(
            ("Omaha Hi/Lo No Limit", new)
            for new in ("Omaha No Limit Hi/Lo", "No Limit Omaha Split", "Spread Limit Omaha")
        ),
        ("$40 Cap", "Cap $40"),
        ("($1/$2", "(USD 1/USD 2"),
    ],
)
def test_a_header_that_is_not_understood_is_quoted(old, new):
    record = read_one(SHOWDOWN, (old, new))
    assert record.status == "skipped" and new in record.reason


def test_a_small_blind_of_nothing_is_a_mismatch():
    assert "posts a blind of $0.00" in read_one(SHOWDOWN, ("small blind $1", "small blind $0")).reason


def test_an_uncalled_bet_left_in_the_pot():
    changes = (
        ("Uncalled bet ($4) returned to Alice\n", ""),
        ("collected $4", "collected $8"),
        ("pot $4", "pot $8"),
        ("($4)", "($8)"),
    )
    assert read_one(PLAIN, *changes).hand.payoffs == [200, -200]
    assert read_one(PLAIN, *changes[:3]).status == "mismatch"


def test_a_seat_that_was_folded_all_in_has_no_claim_at_a_showdown():
    ending = SITTING_OUT[SITTING_OUT.index("Alice: bets 100") :]
    showdown = (
        "Alice: checks\n*** TURN *** [3c 4d 8h] [Ks]\nBob: checks\nAlice: checks\n*** RIVER *** [3c 4d 8h Ks] [Qh]\n"
        "Bob: checks\nAlice: checks\n*** SHOW DOWN ***\nBob: shows [Kc Kd Jh Th]\nAlice: shows [As 2s 9c 9d]\n"
        "Bob collected 70 from pot\nAlice collected 70 from pot\n*** SUMMARY ***\nTotal pot 140 | Rake 0\n"
    )
    record = read_one(SITTING_OUT, (ending, showdown), ("Carol: folds", "Carol: folds [Ah 2h Qc Qd]"))
    assert (record.status, record.hand.payoffs, record.hand.pots) == ("ok", [20, 20, -40], [120, 20])
    assert read_one(SITTING_OUT, ("Alice collected 120", "Carol collected 120")).status == "mismatch"
    hidden = read_one(SITTING_OUT, ("Dealt to Alice [As 2s 9c 9d]\n", ""))
    assert (hidden.status, hidden.hand.show_order, len(hidden.hand.board)) == ("ok", [], 3)


@pytest.mark.parametrize(
    "text",
    [
        FILES["other-room-header"],
        "***** Hand History for Game 1 *****\nSeat 1: Ann ( $5 USD )\nAnn posts small blind [$0.05 USD].\n",
        "Mano de PokerStars #1: Omaha\nAsiento 1: Ana (200 en fichas)\nMano de PokerStars #2: Omaha\n",
    ],
)
def test_another_room_is_named_as_such(text):
    with pytest.raises(ValueError, match=r"is a hand history, but its room or language is not read: it begins '\S"):
        read_text(text)


def test_an_odd_chip_must_be_one_that_the_table_has():
    text, result = FILES["odd-chip-of-100"], "[9900, 10100, 10000]"
    assert "odd chip is 500" in read_one(re.sub(r"\d+00\b", lambda chips: str(5 * int(chips[0])), text)).reason
    for wrong in ("[9900, 10000, 10100]", "[9900, 10052, 10048]", "[9900, 10200, 9900]"):
        assert read_one(text, (result, wrong)).status == "mismatch"


def test_a_short_big_blind_may_pay_its_ante_first_or_last():
    text = FILES["short-big-blind-ante"]
    assert read_one(text, ("'p3 f', ", "'p3 f', 'p1 cc', "), ("[199, 4, 200]", "[198, 5, 200]")).status == "ok"
    assert "p1 ends with 198" in read_one(text, ("[199, 4, 200]", "[198, 5, 200]")).reason


def test_min_bet_need_not_be_the_big_blind():
    text = FILES["min-bet-below-big-blind"]
    assert read_one(text, ("min_bet = 1", "min_bet = 4")).status == "ok"
    assert "less than min_bet" in read_one(text, ("min_bet = 1", "min_bet = 5")).reason
    assert "min_bet allows 3" in read_one(text, ("cbr 6", "cbr 3")).reason
    assert "straddle" in read_one(text, ("[1, 2, 0]", "[1, 2, 4]")).reason


@pytest.mark.parametrize("value", ["'''\n[2]\nvariant = 'NT'\n[3] # x\n'''", "[\n[1]\n]", '"""\n["a"]\n"""'])
def test_a_line_inside_a_value_begins_no_hand(value):
    hand = re.sub(r'(?s)""".*"""', value, FILES["heading-in-a-note"])
    cut_off = hand[: hand.index("_notes") + len("_notes = ") + 4]
    records = read_text(f"[1]\n{hand}[7]\n{hand}[8]\n{cut_off}\n[9]\n{FILES['min-bet-below-big-blind']}")
    assert [(own.id, own.status) for own in records] == [("1", "ok"), ("7", "ok"), ("8", "skipped"), ("9", "ok")]


@pytest.mark.parametrize(("name", "wanted"), [("cash.txt", "#501"), ("cents.phh", "A-17"), ("format-1.phhs", 1)])
def test_one_hand_is_found_without_playing_the_rest(name, wanted, tmp_path, monkeypatch):
    others = sample("capped.txt") if name.endswith("txt") else "[70]\n" + FILES["heading-in-a-note"]
    (tmp_path / name).write_text(others + "[71]\n" * (name == "cents.phh") + sample(name) + others, "utf-8")
    deal, dealt = replaying._deal, []
    monkeypatch.setattr(replaying, "_deal", lambda transcript: dealt.append(0) or deal(transcript))
    assert [(own.id, own.status) for own in read_hands(tmp_path / name, wanted)] == [(str(wanted).lstrip("#"), "ok")]
    assert len(dealt) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_encoding_is_found_however_late_it_shows(encoding):
    *_, last = read_text(("\n" * 999 + " " * 99_000) * 3 + sample("cash.txt"), encoding)
    assert (last.status, last.players[2]) == ("ok", "Björn")


@pytest.mark.parametrize(
    ("encoding", "damage"),
    [
        ("utf-32", b""),
        ("utf-32", b"\n"),
        ("utf-16", b"\0\xd8\n\0"),
        ("utf-8", b"\xe9"),
        ("utf-8-sig", b"\xe9"),
        ("cp1252", bytes(512)),
    ],
)
def test_damage_late_in_a_long_file_spoils_no_hand(encoding, damage, tmp_path):
    (tmp_path / "hands.txt").write_bytes(((PLAIN.replace("$", "€") + "\n") * 50).encode(encoding) + damage)
    assert [own.status for own in read_hands(tmp_path / "hands.txt")] == ["ok"] * 50


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-16", "utf-32", "utf-8-sig", "utf-8", "cp1252"])
@pytest.mark.parametrize("text", ["AA", "AA**", "AA # é", "AA,\xa0KK", "AA # CAFÉ™\n# 5 €"])
def test_a_tiny_file_gives_its_text(text, encoding, tmp_path):
    (tmp_path / "range.txt").write_bytes(text.encode(encoding))
    assert read_small(tmp_path / "range.txt", 100) == text


def test_a_hand_is_found_by_its_own_number_and_not_by_one_in_a_note(tmp_path):
    (tmp_path / "one.phh").write_text(FILES["heading-in-a-note"].replace("Source:", "hand = 3") + "hand = 7\n")
    assert [len(list(read_hands(tmp_path / "one.phh", number))) for number in (3, 7)] == [0, 1]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="This system has no named pipes.")
def test_a_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=(PLAIN,), daemon=True).start()
    assert [record.status for record in read_hands(pipe)] == ["ok"]

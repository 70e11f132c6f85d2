import gc
import random
import re
import tracemalloc

import pytest

from omaha_env.histories import read_hands
from tests.env.histories.making import SAMPLES, read_one, read_text, sample

NAMES = sorted(path.name for path in SAMPLES.iterdir())
JUNK = [
    "",
    "0",
    "-1",
    "9" * 30,
    "1e400",
    "nan",
    "true",
    "[]",
    "[[1]]",
    "{a=1}",
    '"x"',
    "??",
    "As",
    "p9",
    "\x00",
    "٣",
    "²",
]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_line_ends(encoding, line_end):
    (cash,), (phh,) = (read_text(sample(name).replace("\n", line_end), encoding) for name in ("cash.txt", "cents.phh"))
    assert (cash.status, cash.players[2], phh.status, phh.money.symbol) == ("ok", "Björn", "ok", "£")


def test_hands_in_an_email_or_in_joined_files():
    text = f"Your transcript\n\n**** # 1 ****\n{sample('cash.txt')}\n**** # 2 ****\n\ufeff{sample('capped.txt')}"
    assert [(record.id, record.status) for record in read_text(text)] == [("501", "ok"), ("503", "ok")]


def test_a_folder_is_read_in_order_and_past_a_file_that_is_no_history(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "hand.PHH").write_text(sample("cash.txt"), "utf-8")
    (tmp_path / "a.txt").write_text("shopping list")
    (tmp_path / "picture.png").write_bytes(b"\x89PNG")
    assert [(record.id, record.status) for record in read_hands(tmp_path)] == [("a.txt", "skipped"), ("501", "ok")]


def test_what_is_no_history_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_hands(tmp_path / "absent")
    with pytest.raises(ValueError, match="holds no hand histories"):
        list(read_hands(tmp_path))
    with pytest.raises(ValueError, match="is empty"):
        read_text("\n")
    for data in (random.Random(0).randbytes(5_000), b"a" * 200_000, b"a\n" * 600_000 + b"variant = 'PO'"):
        with pytest.raises(ValueError, match="is not a hand history"):
            read_text(data)


@pytest.mark.parametrize(
    ("name", "padding", "reason"),
    [
        ("cents.phh", "# " + "x" * 300_000, "limit of 100,000 characters"),
        ("cents.phh", ("# " + "x" * 999 + "\n") * 1_000, "limit of 1,000,000 characters"),
        ("cents.phh", "a." * 40_000 + "a = 1", "limit of 2,000 full stops"),
        ("cents.phh", "a = " + "[" * 50_000, "too large"),
        ("cents.phh", "a = " + "9" * 50_000, "too large"),
        ("cash.txt", "Seat 1: " + " (1" * 1_000, "limit of 1,000 characters"),
    ],
    ids=["line", "hand", "dotted key", "nesting", "number", "PokerStars line"],
)
def test_an_enormous_hand_is_skipped_and_the_next_is_read(name, padding, reason):
    enormous, following = read_text(f"{sample(name)}{padding}\n{sample(name)}")
    assert (enormous.status, following.status) == ("skipped", "ok")
    assert reason in enormous.reason


def damage(text, rng):
    """One edit of the kind that disks, editors and people make."""
    lines, words = text.split("\n"), re.split(r"([\w.]+)", text)
    line, word, place = rng.randrange(len(lines)), rng.randrange(len(words)), rng.randrange(len(text))
    match rng.randrange(6):
        case 0:
            del lines[line]
        case 1:
            lines.insert(line, rng.choice(lines))
        case 2:
            lines.insert(rng.randrange(len(lines)), lines.pop(line))
        case 3:
            return text[:place] + chr(rng.randrange(300)) + text[place + rng.randrange(3) :]
        case kind:
            words[word] = rng.choice(JUNK if kind == 4 else words)
            return "".join(words)
    return "\n".join(lines)


# Any ValueError from a slip in the readers would hide behind this prefix, so only range checks may use it.
ENGINE_REFUSAL = re.compile(r"outside our rules or damaged: .* must be a whole number")


def read_damaged(text):
    try:
        records = read_text(text)
    except ValueError as error:
        assert re.search("is (not )?a hand history|is empty", str(error))
        return []
    for record in records:
        assert record.status == "ok" or 10 < len(record.reason) < 500
        assert not record.reason.startswith("outside") or ENGINE_REFUSAL.match(record.reason), record.reason
    return records


@pytest.mark.parametrize("name", NAMES)
def test_damage_gives_only_clear_messages(name):
    rng, statuses = random.Random(name), set()
    for _ in range(200):
        text = sample(name)
        for _ in range(rng.randint(1, 2)):
            text = damage(text, rng)
        statuses |= {record.status for record in read_damaged(text)}
    assert statuses == {"ok", "mismatch", "skipped"}


@pytest.mark.parametrize("name", NAMES)
def test_a_cut_file_never_mismatches_or_changes_a_result(name):
    data = (SAMPLES / name).read_bytes()
    payoffs = [record.hand.payoffs for record in read_text(data)]
    for end in range(0, len(data), 5):
        for record, expected in zip(read_damaged(data[:end]), payoffs, strict=False):
            assert record.status == "skipped" or (record.status, record.hand.payoffs) == ("ok", expected), data[:end]


@pytest.mark.parametrize("name", ["cash.txt", "cents.phh"])
def test_memory_does_not_grow_with_the_file(name, tmp_path):
    read_one(sample(name))
    path = tmp_path / name
    path.write_text(sample(name) * 150, "utf-8")
    held = []
    tracemalloc.start()
    try:
        for number, _ in enumerate(read_hands(path)):
            if number in (20, 85, 149):
                gc.collect()
                held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert max(held) < path.stat().st_size
    assert min(held[1] - held[0], held[2] - held[1]) < 15_000  # a leak grows in both; a library's cache may grow once


@pytest.mark.parametrize("path", sorted((SAMPLES.parent / "loose").iterdir()), ids=lambda path: path.name)
def test_damage_to_a_loose_file_gives_only_clear_messages(path):
    rng = random.Random(path.name)
    assert sum(len(read_damaged(damage(path.read_text("utf-8"), rng))) for _ in range(60)) or "other" in path.name

"""`omaha replay`: play recorded hands through the engine."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from omaha_env.histories import Record, read_hands
from omaha_env.plumbing import printable
from omaha_experiments.cli.app import AsJson, app, complain
from omaha_experiments.cli.replay_text import streets, verdict

_FILES = "PHH or PokerStars hand histories, or folders of them."


@app.command()
def replay(
    files: Annotated[list[Path], typer.Argument(metavar="FILE ...", help=_FILES, show_default=False, readable=False)],
    hand: Annotated[str | None, typer.Option(metavar="ID", help="Only the hands with this id.")] = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only mismatches, skips and the count.")] = False,
    as_json: AsJson = False,
) -> None:
    """Play recorded hands through the engine, and check each move and payout.

    The exit status is 1 if a hand disagrees with the rules, and 2 if a file cannot be read.
    """
    counts: Counter[str] = Counter()
    unreadable: list[str] = []
    for record in _records(files, hand, unreadable):
        if as_json:
            print(",\n " if counts else '{"hands": [\n ', json.dumps(_summary(record)), end="")
        elif not quiet:
            _print([f"Hand {record.id} ({record.file}, line {record.line})", *streets(record), verdict(record), ""])
        elif record.status != "ok":
            _print([f"{record.file}:{record.line}: hand {record.id}: {verdict(record)}"])
        counts[record.status] += 1
    if counts:
        _finish(counts, unreadable, as_json)
    elif not unreadable:
        raise ValueError(f"No hand has the id {hand!r}.")
    if unreadable or counts["mismatch"]:
        raise typer.Exit(2 if unreadable else 1)


def _records(files: list[Path], hand: str | None, unreadable: list[str]) -> Iterator[Record]:
    for file in files:
        try:
            yield from read_hands(file, hand)
        except (ValueError, OSError) as error:
            unreadable.append(f"{file}: {error.strerror}" if isinstance(error, OSError) else str(error))
            complain(printable(unreadable[-1]))


def _summary(record: Record) -> dict[str, object]:
    return {name: getattr(record, name) for name in ("id", "status", "reason", "file", "line")}


def _finish(counts: Counter[str], unreadable: list[str], as_json: bool) -> None:
    totals = {status: counts[status] for status in ("ok", "mismatch", "skipped")}
    if as_json:
        print(f'\n], "counts": {json.dumps(totals)}, "unreadable": {json.dumps(unreadable)}}}')
    else:
        parts = ", ".join(f"{count:,} {status}" for status, count in totals.items())
        print(f"{counts.total():,} hand{'s' * (counts.total() != 1)}: {parts}")


def _print(lines: list[str]) -> None:
    text, encoding = "\n".join(map(printable, lines)), sys.stdout.encoding or "utf-8"
    # Output that Windows redirects to a file cannot hold every player's name.
    print(text.encode(encoding, "backslashreplace").decode(encoding))

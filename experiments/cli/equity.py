"""`omaha equity`: each hand's share of the pot at showdown."""

from typing import Annotated

import typer

import omaha_env
from omaha_env import evaluate
from omaha_env.analysis import DEFAULT_SAMPLES, HandOdds, Odds
from omaha_experiments.cli.app import AsJson, Seed, app, print_json
from omaha_experiments.cli.ranges import range_text
from omaha_experiments.plain_text import show, table, wrapped

_HANDS = "2 to 10 hands or ranges: AsKhQsJh, 'As Kh 10s J♥', random, 'A2, AA:xxyy', 20%, or a .txt file with one."
_LONGEST_NAME, _LONGEST_RANGE = 11, 200
_SAMPLES = "Count every run-out if there are at most this many; otherwise draw this many."


@app.command()
def equity(
    hands: Annotated[list[str], typer.Argument(metavar="HAND HAND ...", help=_HANDS, show_default=False)],
    board: Annotated[str, typer.Option(metavar="CARDS", help="Up to five cards.", show_default=False)] = "",
    split: Annotated[str, typer.Option(help="hi-lo or high.")] = "hi-lo",
    dead: Annotated[str, typer.Option(metavar="CARDS", help="Cards that cannot come.", show_default=False)] = "",
    samples: Annotated[int, typer.Option(help=_SAMPLES)] = DEFAULT_SAMPLES,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Work out each hand's share of the pot at showdown."""
    result = omaha_env.equity(list(map(range_text, hands)), board, split, dead=dead, samples=samples, seed=seed)
    if as_json:
        print_json(result.to_dict())
        return
    rows = [_cells(number, hand, result.split == "hi-lo") for number, hand in enumerate(result.hands, 1)]
    show([*wrapped(_heading(result)), *table(list(rows[0]), [list(row.values()) for row in rows])])
    if notes := _notes(result):
        show(wrapped("", *notes, indent="  "))


def _heading(result: Odds) -> str:
    runouts = f"{result.runouts:,} {'' if result.exact else 'random '}run-out{'s' * (result.runouts > 1)}"
    parts = [f"Omaha {result.split}", f"board {result.board}" if result.board else "before the flop"]
    parts += [f"dead {result.dead}"] if result.dead else []
    return f"{', '.join(parts)}: {'exact' if result.exact else 'estimated'}, from {runouts}"


def _name(number: int, hand: HandOdds) -> str:
    return hand.cards if len(hand.cards) <= _LONGEST_NAME else f"range {number}"


def _cells(number: int, hand: HandOdds, hi_lo: bool) -> dict[str, str]:
    cells = {"Hand": _name(number, hand), "Equity": f"{hand.equity:.2%}"}
    if hand.ci95 is not None:
        cells["95%\nmargin"] = f"±{50 * (hand.ci95[1] - hand.ci95[0]):.2f}"
    if hi_lo:
        headings = ("Scoops", "Wins\nhigh", "Ties\nhigh", "Wins\nlow", "Ties\nlow", "Quar-\ntered")
        columns = dict(zip(headings, hand.shares, strict=True))
    else:
        columns = {"Wins": "high_wins", "Ties": "high_ties"}
    return cells | {heading: f"{hand.shares[name]:.1%}" for heading, name in columns.items()}


def _notes(result: Odds) -> list[str]:
    """How large each range is, and what each fully known hand holds so far, once there is a flop."""
    lines = []
    for number, hand in enumerate(result.hands, 1):
        if hand.range_size is not None:
            whole = f": {hand.cards[:_LONGEST_RANGE]}" + "..." * (len(hand.cards) > _LONGEST_RANGE)
            size = f"{hand.range_size:,} hand{'s' * (hand.range_size > 1)}"
            lines.append(f"{_name(number, hand)} has {size} here{whole * (len(hand.cards) > _LONGEST_NAME)}")
        elif len(result.board.split()) >= 3 and "?" not in hand.cards:
            made = evaluate(hand.cards, result.board)
            low = "" if result.split == "high" else f"; {made.low.name} low" if made.low else "; no low"
            lines.append(f"{hand.cards} now: {made.high.name}{low}")
    return lines

"""`omaha equity`: each hand's share of the pot at showdown."""

from typing import Annotated

import typer
from rich import box
from rich.table import Table

import omaha_env
from omaha_env import evaluate
from omaha_env.analysis import DEFAULT_SAMPLES, HandOdds, Odds
from omaha_experiments.cli.app import AsJson, Seed, app, console, print_json

_HANDS = "2 to 10 hands, such as AsKhQsJh, 'As Kh 10s J♥', 'As2s??' or random."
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
    result = omaha_env.equity(hands, board, split, dead=dead, samples=samples, seed=seed)
    if as_json:
        print_json(result.to_dict())
        return
    out = console()
    out.print(_heading(result), soft_wrap=True)
    out.print(_table(result))
    for line in _made_hands(result):
        out.print(line, soft_wrap=True)


def _heading(result: Odds) -> str:
    runouts = f"{result.runouts:,} {'' if result.exact else 'random '}run-out{'s' * (result.runouts > 1)}"
    parts = [f"Omaha {result.split}", f"board {result.board}" if result.board else "before the flop"]
    parts += [f"dead {result.dead}"] if result.dead else []
    return f"{', '.join(parts)}: {'exact' if result.exact else 'estimated'}, from {runouts}"


def _table(result: Odds) -> Table:
    rows = [_cells(hand, result.split == "hi-lo") for hand in result.hands]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0))
    for heading in rows[0]:
        table.add_column(heading, justify="left" if heading == "Hand" else "right", overflow="fold")
    for row in rows:
        table.add_row(*row.values())
    return table


def _cells(hand: HandOdds, hi_lo: bool) -> dict[str, str]:
    cells = {"Hand": hand.cards, "Equity": f"{hand.equity:.2%}"}
    if hand.ci95 is not None:
        cells["95%\ninterval"] = f"{100 * hand.ci95[0]:.2f}-{hand.ci95[1]:.2%}"
    if hi_lo:
        headings = ("Scoops", "Wins\nhigh", "Ties\nhigh", "Wins\nlow", "Ties\nlow", "Quartered")
        columns = dict(zip(headings, hand.shares, strict=True))
    else:
        columns = {"Wins": "high_wins", "Ties": "high_ties"}
    return cells | {heading: f"{hand.shares[name]:.1%}" for heading, name in columns.items()}


def _made_hands(result: Odds) -> list[str]:
    """What each fully known hand holds so far, once there is a flop."""
    lines = []
    for hand in result.hands:
        if len(result.board.split()) >= 3 and "?" not in hand.cards:
            made = evaluate(hand.cards, result.board)
            low = "" if result.split == "high" else f"; {made.low.name} low" if made.low else "; no low"
            lines.append(f"{hand.cards} now: {made.high.name}{low}")
    return lines

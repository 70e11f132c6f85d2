"""`omaha solve`: a river between two ranges."""

import math
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from omaha_env import CALL, FOLD, Range, solve_river
from omaha_env.analysis import RiverDecision, RiverSolution
from omaha_env.plumbing import brief, one_of, typed_number, write_whole
from omaha_experiments.cli.app import AsJson, app, print_json
from omaha_experiments.cli.ranges import range_text
from omaha_experiments.plain_text import percent, show, table, wrapped
from omaha_experiments.progress import Update, progress_bar

_RANGE = "such as 'A2, AA:xxyy', 20%, '*' for every hand, or a .txt file."
_MOVE = re.compile(
    r"(f|fold)|(?:[ckx]|check|call(?: ?[0-9]+)?)|(?:(?:raise|bet|[rb]) ?(?:to)? ?)?([0-9]{1,12})|(raise|bet|[rb])"
)
_FEW_HANDS, _MOST_SHOWN = 24, 60  # so few are listed unasked; the table stops at so many
_PLAYERS = ("first", "second")


def _text(text: str, metavar: str = "TEXT") -> Any:
    return typer.Option(help=text, metavar=metavar, show_default=False)


@app.command()
def solve(
    first: Annotated[str, typer.Argument(help=f"The range that acts first, {_RANGE}", show_default=False)],
    second: Annotated[str, typer.Argument(help="The range in position.", show_default=False)],
    board: Annotated[str, _text("Five cards.", "CARDS")],
    pot: Annotated[int, _text("Chips, before any bet.", "CHIPS")],
    stack: Annotated[str, _text("Chips behind: one number, or one for each, as in 400,250.", "CHIPS")],
    betting: Annotated[str, typer.Option(help="limit, pot-limit or no-limit.")] = "pot-limit",
    split: Annotated[str, typer.Option(help="hi-lo or high.")] = "hi-lo",
    bet_sizes: Annotated[str, typer.Option(help="Fractions of the pot, min or all-in.")] = "0.5,1",
    cap: Annotated[int | None, _text("The most bets and raises: 3, or 4 in limit.", "N")] = None,
    bet: Annotated[int | None, _text("The bet in limit, 20 unless set; otherwise the smallest, 1.", "CHIPS")] = None,
    target: Annotated[float, typer.Option(help="Stop at this exploitability, in percent of the pot.")] = 0.5,
    seconds: Annotated[float, typer.Option(help="Or after this long.")] = 60,
    moves: Annotated[str, _text("Show the decision after these, as in 'check, bet 50'.")] = "",
    hands: Annotated[str | None, _text("List these hands of its range, one by one.", "RANGE")] = None,
    picture: Annotated[Path | None, _text("Draw that decision to a .png, .svg or .pdf file.", "FILE")] = None,
    threads: Annotated[int | None, _text("One a core unless set.", "N")] = None,
    as_json: AsJson = False,
) -> None:
    """Solve a river between two ranges."""
    typed, listed = _read_moves(moves), None if hands is None else Range(range_text(hands), split=split)
    form = None if picture is None else _check_picture(picture)
    spot = range_text(first), range_text(second), board, pot, _stacks(stack), betting, split
    menu: dict[str, Any] = {
        "bet_sizes": list(map(_number, re.findall(r"[^\s,;\[\]]+", bet_sizes))),
        "cap": cap,
        "bet": bet,
    }
    if typed:  # so that a wrong move is refused before the long solve
        _decision_after(solve_river(*spot, **menu, seconds=0), typed)
    with progress_bar("Solving", True, after=2) as update:
        progress = _progress(update, pot, target, seconds)
        solution = solve_river(*spot, **menu, target=target, seconds=seconds, threads=threads, progress=progress)
    decision = _decision_after(solution, typed)
    by_hand = decision.by_hand(listed or "*") if listed or len(decision.holes) <= _FEW_HANDS else None
    if as_json:
        print_json(
            solution.to_dict() | {"decision": decision.to_dict() | ({"hands": by_hand} if by_hand is not None else {})}
        )
    else:
        show(_lines(solution, decision, by_hand))
    if picture is not None and form is not None:
        from omaha_experiments.report.river_picture import river_picture  # matplotlib is slow to import

        write_whole(picture.expanduser(), river_picture(decision, _title(solution, decision), form))


def _number(word: str) -> float | str:
    """What is no number is passed on, to be understood or refused as in Python."""
    try:
        return float(word[:-1]) / 100 if word.endswith("%") else typed_number(word)
    except ValueError:
        return word


def _stacks(text: str) -> Any:
    if re.fullmatch(r"\s*(?:[0-9]{1,2},[0-9]{3}|[0-9]+,0[0-9]{2}|[0-9]+(?:,[0-9]{3}){2,})\s*", text):
        raise ValueError(f"--stack {text} could be one stack or two: write it without the comma, or with a slash.")
    numbers = list(map(_number, re.findall(r"[^\s,/]+", text)))
    return numbers[0] if len(numbers) == 1 else numbers


def _check_picture(picture: Path) -> str:
    if not picture.expanduser().parent.is_dir():
        raise ValueError(f"There is no folder {picture.parent} for the picture.")
    return one_of(picture.suffix[1:], ("png", "svg", "pdf"), "The picture's ending")


def _read_moves(text: str) -> list[tuple[str, int | None]]:
    """Each as it was typed, and as a move; None is a raise of no stated size."""
    moves = []
    for words in filter(None, (" ".join(part.lower().split()) for part in re.split(r"[,;]", text))):
        if not (found := _MOVE.fullmatch(words)):
            raise ValueError(f"{brief(words)} in --moves is not a move, such as check, bet 50 or raise to 150.")
        moves.append((words, FOLD if found[1] else int(found[2]) if found[2] else None if found[3] else CALL))
    return moves


def _decision_after(solution: RiverSolution, typed: list[tuple[str, int | None]]) -> RiverDecision:
    decision = solution.decision()
    for words, move in typed:
        fitting = [own for own in decision.moves if own == move or (move is None and own > 0)]
        if len(fitting) > 1:
            raise ValueError(
                f"{brief(words)} in --moves needs a size. The menu there has: {', '.join(decision.names)}."
            )
        if not fitting:
            raise ValueError(
                f"{brief(words)} in --moves is not on the menu. There it has: {', '.join(decision.names)}."
            )
        if (line := (*decision.line, *fitting)) not in solution.lines:
            raise ValueError(f"{brief(words)} in --moves ends the hand, so no decision follows.")
        decision = solution.decision(line)
    return decision


def _progress(update: Update, pot: int, target: float, seconds: float) -> Callable[[int, float], None]:
    start = time.monotonic()

    def tell(iterations: int, exploitability: float) -> None:
        share = 100 * exploitability / pot
        done = max((time.monotonic() - start) / max(seconds, 1e-9), math.sqrt(target / max(share, 1e-9)))
        update(min(done, 0.99), f"{share:.2f}% of the pot after {iterations:,} iterations")

    return tell


def _title(solution: RiverSolution, decision: RiverDecision) -> str:
    before = [solution.decision(decision.line[:end]) for end in range(len(decision.line))]
    line = ", ".join(own.names[own.moves.index(move)] for own, move in zip(before, decision.line, strict=True))
    price = f", {decision.to_call:,} to call" * bool(decision.to_call)
    who = f"The {_PLAYERS[decision.player]} range" + f" after {line}" * bool(line)
    return f"{who}, on {solution.board}: a pot of {decision.pot:,}{price}"


def _lines(solution: RiverSolution, decision: RiverDecision, by_hand: list[dict[str, Any]] | None) -> Iterator[str]:
    short = "" if solution.reached else " The time ran out before the target was reached."
    yield from wrapped(
        f"Of the pot of {solution.pot:,}, the first range takes {solution.values[0]:.2f} and the second "
        f"{solution.values[1]:.2f}. An exact best response gains {solution.exploitability:.3f}, or "
        f"{solution.exploitability / solution.pot:.2%} of the pot, after {solution.iterations:,} iterations.{short}",
        "",
        f"{_title(solution, decision)}." + f" {decision.frequency:.2%} of deals come here." * bool(decision.line),
    )
    names = [name.replace(" ", "\n", 1) for name in decision.names]

    def cells(row: dict[str, Any]) -> list[str]:
        return ["" if row["value"] is None else f"{row['value']:z.1f}", *map(percent, row["probabilities"])]

    rows = [{"high": "all", "low": ""} | decision.overall(), *decision.by_class()]
    yield from table(
        ["High", "Low", "Share", "Value", *names],
        [[row["high"], row["low"], percent(row["share"]), *cells(row)] for row in rows],
        2,
    )
    if by_hand == []:
        yield from wrapped("", "None of those hands is in this range.")
    elif by_hand:
        step = max(-(-len(by_hand) // _MOST_SHOWN), 1)
        yield from table(["Hand", "Value", *names], [[row["cards"], *cells(row)] for row in by_hand[::step]])
        if step > 1:
            yield from wrapped(
                "", f"That is one in {step:,} of {len(by_hand):,} hands, by value. --json lists them all."
            )
    yield from wrapped(
        "", "A value is the chips that a hand ends with, less those that it has now. --moves shows a later decision."
    )

"""Advice and reviews as lines of text."""

from collections.abc import Iterator
from typing import Any

from omaha_env.analysis import LOW_CLASSES, SUITEDNESS
from omaha_experiments.coaching.cards import hand_in_words
from omaha_experiments.plain_text import percent, table, with_margin, wrapped

_MOST_GRIDS = 3


def spot_line(spot: dict[str, Any]) -> str:
    hand, big_blind = spot["hand"], spot["big_blind"]
    cards = hand["hole"] + f" on {hand['board']}" * bool(hand["board"])
    price = f", {spot['to_call'] / big_blind:,.1f} bb to call" * bool(spot["to_call"])
    return f"{spot['street'].capitalize()}, {spot['position']}: {cards}. Pot {spot['pot'] / big_blind:,.1f} bb{price}."


def odds_line(spot: dict[str, Any]) -> str:
    needed = f" A call needs {spot['pot_odds']:.1%}, if no more is bet." * bool(spot["to_call"])
    equity = with_margin(spot["equity"]["share"], spot["equity"]["ci95"], ".1%")
    staying = f", if all {len(spot['ranges'])} stay in" * (len(spot["ranges"]) > 1)
    return f"Equity against what the others would hold{staying}: {equity}.{needed}"


def move_lines(spot: dict[str, Any]) -> Iterator[str]:
    rows = ([own["name"], percent(own["probability"]), with_margin(own["ev_bb"], own["ci95"])] for own in spot["moves"])
    return table(["Move", "Probability", "Value in bb, with a fold as 0"], rows)


def _headings(columns: list[str]) -> list[str]:
    return (
        ["share"] if columns == [LOW_CLASSES[-1]] else [own.replace("-", "-\n").replace(" ", "\n") for own in columns]
    )


def range_lines(spot: dict[str, Any]) -> Iterator[str]:
    """Of the seats that have acted: the others hold any cards."""
    for held in (acted := [own for own in spot["ranges"] if own["has_acted"]])[:_MOST_GRIDS]:
        cells = {tuple(cell.values())[:2]: cell["share"] for cell in held["classes"]}
        columns = [name for name in (*LOW_CLASSES, *SUITEDNESS) if any(column == name for _, column in cells)]
        rows = (
            [row, *(percent(cells.get((row, column))) for column in columns)]
            for row in dict.fromkeys(row for row, _ in cells)
        )
        yield from table([f"The {held['position']} holds", *_headings(columns)], rows)
    if len(acted) > _MOST_GRIDS:
        yield from wrapped("", f"--json has the ranges of all {len(spot['ranges'])} other seats.")


def advice_lines(advice: dict[str, Any]) -> Iterator[str]:
    yield from wrapped(f"{advice['agent']} in {advice['game']}", spot_line(advice), hand_in_words(advice["hand"]))
    yield from wrapped(odds_line(advice))
    yield from move_lines(advice)
    yield from range_lines(advice)
    yield from wrapped("", *advice["notes"])


def mistake_line(name: str, decision: dict[str, Any]) -> str:
    names = {own["move"]: own["name"] for own in decision["moves"]}
    if not decision["mistake"]:
        return f"Hand {name}: {names[decision['move']]}. No other move is clearly better."
    loss = with_margin(decision["loss_bb"], decision["ci95"], ".2f")
    return f"Hand {name}: {names[decision['move']]} loses {loss} bb compared with {names[decision['best']]}."


def costliest(hands: list[dict[str, Any]]) -> list[tuple[str, dict[str, Any]]]:
    return sorted(
        ((hand["id"], own) for hand in hands for own in hand["decisions"]), key=lambda own: -own[1]["loss_bb"]
    )


def review_lines(review: dict[str, Any], top: int | None) -> Iterator[str]:
    """The `top` mistakes, or with None every decision."""
    decisions = costliest(review["hands"])
    mistakes = [own for own in decisions if own[1]["mistake"]]
    loss = sum(decision["loss_bb"] for _, decision in mistakes)
    yield from wrapped(
        f"{review['player']}: {len(decisions):,} decisions in {len(review['hands']):,} hands. By {review['agent']}'s "
        f"reckoning {len(mistakes):,} of them clearly lose, {loss:,.1f} bb in all."
    )
    for number, (name, decision) in enumerate(decisions if top is None else mistakes[:top], 1):
        yield from wrapped("", "", f"{number}. {mistake_line(name, decision)}", spot_line(decision), indent="   ")
        yield from wrapped(hand_in_words(decision["hand"]), odds_line(decision), *decision["notes"], indent="   ")
        yield from move_lines(decision)
        yield from range_lines(decision) if top is None else ()
    more = ["--all shows every decision, with the ranges."] * (top is not None)
    yield from wrapped("", *review["notes"], "Moves share their deals, so a loss is surer than the two values.", *more)

"""A scene as plain text, which is ASCII but for the names."""

import textwrap
from collections.abc import Sequence

from omaha_env.cards import format_cards
from omaha_env.rendering.scene import Scene, Seat, cells, signed, winners

WIDTH = 79
_LEAST_ROOM, _INDENT = 24, 8
_GLUE = "\N{NO-BREAK SPACE}"  # keeps five cards on one line; it never reaches the output


def scene_text(scene: Scene) -> str:
    return "\n".join([f"{scene.game}, {scene.stakes}", *table_lines(scene), *pot_lines(scene)])


def table_lines(scene: Scene) -> list[str]:
    """The board, and a row for each seat."""
    board = f"  [{format_cards(scene.board)}]" if scene.board else ""
    rows = [["", "", "Stack", "Net" if scene.pots else "Bet", "Cards", ""]]
    for number, seat in enumerate(scene.seats):
        marks = (">" if seat.status == "to act" else " ") + ("D" if number == scene.button else " ")
        chips = signed(seat.payoff) if seat.payoff is not None else f"{seat.bet:,}" if seat.bet else ""
        rows.append([marks, seat.name, f"{seat.stack:,}", chips, format_cards(seat.cards), _remark(scene, seat)])
    return [f"{scene.stage}{board}  pot {scene.pot:,}", *columns(rows, right=(2, 3))]


def pot_lines(scene: Scene) -> list[str]:
    """Who won which half of which pot, and with what."""
    rows, named = [], set()
    for pot in scene.pots:
        for share in pot.shares:
            words = f"{share.half} {share.chips:,} {winners(scene, share)}".strip()
            if share.made:
                words += f" with {share.made.name}"
                if len(share.winners) == 1 and share.made not in named:  # seats that tie hold different cards
                    words += f" ({format_cards(share.made.cards, _GLUE)})"
                    named.add(share.made)
            rows.append([f"{pot.name}:" if share is pot.shares[0] else "", words])
    return columns(rows, gap=" ")


def _remark(scene: Scene, seat: Seat) -> str:
    if seat.high is not None:
        return seat.high.name + (f"; low {seat.low.name}" if seat.low else "")
    if scene.pots or not seat.live:
        return seat.status
    return ", ".join(filter(None, [seat.last_move, seat.status]))


def columns(rows: Sequence[Sequence[str]], right: Sequence[int] = (), gap: str = "  ") -> list[str]:
    """Line the columns up. The last one wraps within itself, or moves down a line if it is too narrow."""
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]
    lines = []
    for *fields, last in rows:
        start = ""
        for column, field in enumerate(fields):
            padding = " " * (widths[column] - cells(field))
            start += (padding + field if column in right else field + padding) + gap
        room = WIDTH - cells(start) - (cells(last) - len(last))  # textwrap counts letters, and some are wide
        if room < min(len(last), _LEAST_ROOM):
            lines.append(start.rstrip())
            start, room = " " * _INDENT, room + cells(start) - _INDENT
        for part in textwrap.wrap(last, max(room, _LEAST_ROOM), break_on_hyphens=False) or [""]:
            lines.append((start + part.replace(_GLUE, " ")).rstrip())
            start = " " * cells(start)
    return lines

"""A scene as a picture: the table, and beside it the moves so far or how the pots were paid."""

import math
from typing import NamedTuple

import numpy as np

from omaha_env.plumbing import signed
from omaha_env.rendering.canvas import Canvas, Colour, Point
from omaha_env.rendering.deck import draw_cards
from omaha_env.rendering.scene import STREETS, Scene, Seat, winners

WIDTH, HEIGHT = 1200, 720  # multiples of 16, as video encoders want

_ROOM, _PANEL, _PLATE, _RIM = (22, 26, 33), (30, 35, 44), (14, 17, 22), (74, 83, 98)
_RAIL, _FELT, _FELT_DARK, _FELT_LINE = (62, 44, 34), (26, 104, 72), (18, 78, 54), (44, 126, 90)
_WHITE, _GREY, _GOLD = (238, 241, 245), (146, 155, 168), (246, 196, 72)
_GREEN, _RED, _BLUE = (112, 214, 140), (244, 118, 112), (128, 194, 250)

_CENTRE = (448, 376)
_PLATE_WIDTH = 156
_PANEL_LEFT, _PANEL_RIGHT, _PANEL_TOP, _PANEL_BOTTOM = 916, 1180, 16, 708
_LINE, _CARDS_LINE = 22, 46


class _Line(NamedTuple):
    """A row of the panel."""

    left: str = ""
    right: str = ""
    colour: Colour = _WHITE
    cards: tuple[int, ...] = ()
    height: float = _LINE


def scene_picture(scene: Scene) -> np.ndarray:
    canvas = Canvas(WIDTH, HEIGHT, _ROOM)
    canvas.text(scene.game, (20, 28), 28, _WHITE, 300, anchor=0)
    canvas.text(scene.stakes, (876, 28), 22, _GREY, 540, anchor=1)
    _draw_felt(canvas, scene)
    for number, seat in enumerate(scene.seats):
        # The viewer sits at the bottom, and the turn passes clockwise.
        angle = math.tau * (number - (scene.viewer or 0)) / len(scene.seats)
        _draw_seat(canvas, seat, _around(angle, 356, 262), _halves_won(scene, number), number == scene.button)
        _draw_bet(canvas, seat.bet, _around(angle, 218, 156))
    canvas.box((1048, HEIGHT / 2), 304, HEIGHT, _PANEL)
    _draw_panel(canvas, _payout_lines(scene) if scene.pots else _move_lines(scene))
    return canvas.pixels()


def _around(angle: float, across: float, down: float) -> Point:
    """A point on a ring that is squarer than an ellipse, which leaves ten seats room at the corners."""
    x, y = -math.sin(angle), math.cos(angle)
    reach = (abs(x) ** 2.6 + abs(y) ** 2.6) ** (-1 / 2.6)
    return _CENTRE[0] + across * reach * x, _CENTRE[1] + down * reach * y


def _draw_felt(canvas: Canvas, scene: Scene) -> None:
    x, y = _CENTRE
    for inset, colour in ((0, _PLATE), (3, _RAIL), (20, _FELT_DARK), (25, _FELT), (62, _FELT_LINE), (64, _FELT)):
        canvas.box(_CENTRE, 770 - 2 * inset, 540 - 2 * inset, colour, 230 - inset)
    for place in range(5):
        at = (x + (place - 2) * 62, y)
        canvas.box(at, 56, 78, _FELT_DARK, 7)
        draw_cards(canvas, scene.board[place : place + 1], at, 56)
    pot = f"Pot {scene.pot:,}"
    canvas.box((x, y - 66), canvas.measure(pot, 26) + 32, 30, _FELT_DARK, 15)
    canvas.text(pot, (x, y - 66), 26, _WHITE)
    canvas.text(scene.stage.upper(), (x, y + 62), 19, (150, 204, 176))


def _halves_won(scene: Scene, seat: int) -> set[str]:
    return {share.half for pot in scene.pots for share in pot.shares if seat in share.winners}


def _tag(seat: Seat, halves: set[str]) -> tuple[str, Colour]:
    """The words under a seat."""
    if seat.payoff is not None:
        won = " and ".join(sorted(halves - {""})) or seat.status
        words = ", ".join(filter(None, [won, signed(seat.payoff) if seat.payoff else "even" * seat.live]))
        return words, _GREEN if seat.payoff > 0 else _RED if seat.payoff else _GREY
    if not seat.live:
        return seat.status, _GREY
    colour = {"to act": _GOLD, "all-in": _RED}.get(seat.status, _BLUE)
    return ", ".join(filter(None, [seat.last_move, seat.status])), colour


def _draw_seat(canvas: Canvas, seat: Seat, at: Point, halves: set[str], button: bool) -> None:
    x, y = at
    draw_cards(canvas, seat.cards, (x, y - 33), 36, dull=not seat.live)
    words, colour = _tag(seat, halves)
    rim = _GOLD if seat.status == "to act" else _GREEN if halves else _RIM if seat.live else _PANEL
    canvas.box((x, y + 28), _PLATE_WIDTH + 4, 68, rim, 11)
    canvas.box((x, y + 28), _PLATE_WIDTH, 64, _PLATE, 9)
    ink, lift = _WHITE if seat.live else _GREY, 0 if words else 8
    canvas.text(seat.name, (x, y + 10 + lift), 21, ink, _PLATE_WIDTH - 32)
    canvas.text(f"{seat.stack:,}", (x, y + 29 + lift), 21, ink, _PLATE_WIDTH - 12)
    canvas.text(words, (x, y + 48), 18, colour, _PLATE_WIDTH - 12)
    if button:
        corner = (x + math.copysign(_PLATE_WIDTH / 2 + 2, _CENTRE[0] + 1 - x), y + 10)
        canvas.disc(corner, 15, _PLATE)
        canvas.disc(corner, 13, _WHITE)
        canvas.text("D", corner, 24, _PLATE)


def _draw_bet(canvas: Canvas, chips: int, at: Point) -> None:
    if not chips:
        return
    amount = f"{chips:,}"
    width = min(canvas.measure(amount, 21), 80)
    left = at[0] - (width + 36) / 2
    canvas.box(at, width + 36, 24, _FELT_DARK, 12)
    chip = (left + 12, at[1])
    canvas.disc(chip, 10, _GOLD)
    for spot in range(6):
        canvas.disc(
            (chip[0] + 8 * math.cos(spot * math.tau / 6), chip[1] + 8 * math.sin(spot * math.tau / 6)), 2, _WHITE
        )
    canvas.disc(chip, 5, (200, 144, 34))
    canvas.text(amount, (left + 27, at[1]), 21, _WHITE, width, anchor=0)


def _move_lines(scene: Scene) -> list[_Line]:
    lines = []
    for street, title in enumerate(STREETS[: STREETS.index(scene.stage) + 1]):
        lines.append(_Line(title, colour=_GOLD))
        lines += [_Line(scene.seats[move.seat].name, move.words) for move in scene.moves if move.street == street]
        lines.append(_Line(height=8))
    room = (_PANEL_BOTTOM - _PANEL_TOP) // _LINE
    return lines if len(lines) <= room else [_Line("...", colour=_GREY), *lines[1 - room :]]


def _payout_lines(scene: Scene) -> list[_Line]:
    lines = []
    for pot in scene.pots:
        lines.append(_Line(pot.name, f"{pot.chips:,}", _GOLD))
        for share in pot.shares:
            half = f"{share.half.capitalize()} {share.chips:,}".strip()
            if len(share.winners) <= 2:
                lines.append(_Line(f"{half} {winners(scene, share)}"))
            else:
                names = [scene.seats[seat].name for seat in share.winners]
                lines.append(_Line(f"{half} shared by"))
                lines += [_Line(", ".join(names[start : start + 3])) for start in range(0, len(names), 3)]
            if share.made:
                lines.append(_Line(share.made.name, colour=_GREY))
                if len(share.winners) == 1:  # seats that tie hold different cards
                    lines.append(_Line(cards=share.made.cards, height=_CARDS_LINE))
        lines.append(_Line(height=12))
    if sum(line.height for line in lines) > _PANEL_BOTTOM - _PANEL_TOP:
        return [line for line in lines if not line.cards]
    return lines


def _draw_panel(canvas: Canvas, lines: list[_Line]) -> None:
    squeeze = min((_PANEL_BOTTOM - _PANEL_TOP) / sum(line.height for line in lines), 1)
    top, size, room = float(_PANEL_TOP), round(20 * squeeze**0.6), _PANEL_RIGHT - _PANEL_LEFT
    for line in lines:
        y = top + line.height * squeeze / 2
        right = min(canvas.measure(line.right, size), 0.6 * room)
        canvas.text(line.left, (_PANEL_LEFT, y), size, line.colour, room - right - 8 * bool(right), anchor=0)
        canvas.text(line.right, (_PANEL_RIGHT, y), size, line.colour, right, anchor=1)
        draw_cards(canvas, line.cards, (_PANEL_LEFT + 70, y), 26)
        top += line.height * squeeze

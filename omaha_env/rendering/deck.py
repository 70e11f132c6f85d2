"""Draws playing cards, in four colours."""

import math
from collections.abc import Sequence

from omaha_env.game.cards import RANKS, SUITS
from omaha_env.rendering.canvas import Canvas, Colour, Point

_INKS = {"c": (22, 128, 62), "d": (28, 98, 200), "h": (204, 36, 48), "s": (28, 30, 36)}
_FACE, _DULL_FACE, _EDGE = (252, 251, 246), (128, 135, 140), (16, 20, 26)
_BACK, _BACK_PATTERN = (140, 38, 52), (182, 78, 88)
_ASPECT = 1.4


def _circle(x: float, y: float, radius: float) -> list[Point]:
    return [
        (x + radius * math.cos(step * math.tau / 32), y + radius * math.sin(step * math.tau / 32)) for step in range(32)
    ]


def _heart(flip: int, height: float, drop: float) -> list[Point]:
    """The classic heart curve; upside down it is the head of a spade."""
    points = []
    for step in range(64):
        t = step * math.tau / 64
        y = 13 * math.cos(t) - 5 * math.cos(2 * t) - 2 * math.cos(3 * t) - math.cos(4 * t)
        points.append((0.95 * math.sin(t) ** 3, drop - flip * height * (y + 2.5) / 14.5))
    return points


_STEM = [(0.0, -0.1), (0.12, 0.65), (0.4, 1.0), (-0.4, 1.0), (-0.12, 0.65)]
_SHAPES: dict[str, list[list[Point]]] = {  # polygons between -1 and 1
    "c": [_circle(0, -0.52, 0.45), _circle(-0.52, 0.2, 0.45), _circle(0.52, 0.2, 0.45), _circle(0, 0, 0.25), _STEM],
    "d": [[(0, -1), (0.78, 0), (0, 1), (-0.78, 0)]],
    "h": [_heart(1, 0.95, 0.05)],
    "s": [_heart(-1, 0.85, -0.22), _STEM],
}


def draw_cards(canvas: Canvas, cards: Sequence[int], centre: Point, width: float, dull: bool = False) -> None:
    """A row of cards, each `width` wide. A negative card is face down."""
    for place, card in enumerate(cards):
        draw_card(canvas, card, (centre[0] + (place - (len(cards) - 1) / 2) * (width + 2), centre[1]), width, dull)


def draw_card(canvas: Canvas, card: int, centre: Point, width: float, dull: bool = False) -> None:
    (x, y), height, radius = centre, width * _ASPECT, width / 8
    canvas.box(centre, width + 2, height + 2, _EDGE, radius + 1)
    canvas.box(centre, width, height, _DULL_FACE if dull else _FACE, radius)
    if card < 0:
        canvas.box(centre, width - 4, height - 4, _BACK, radius - 1)
        for scale, colour in ((0.46, _BACK_PATTERN), (0.36, _BACK), (0.18, _BACK_PATTERN)):
            _draw_suit(canvas, "d", centre, width * scale, colour)
        return
    rank, suit = RANKS[card // 4].replace("T", "10"), SUITS[card % 4]
    canvas.text(rank, (x, y - 0.21 * height), round(width * 0.86), _INKS[suit], width * 0.9)
    _draw_suit(canvas, suit, (x, y + 0.21 * height), width * 0.27, _INKS[suit])


def _draw_suit(canvas: Canvas, suit: str, centre: Point, size: float, colour: Colour) -> None:
    for shape in _SHAPES[suit]:
        canvas.polygon([(centre[0] + size * x, centre[1] + size * y) for x, y in shape], colour)

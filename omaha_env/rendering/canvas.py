"""Smooth shapes and text that fits, on pygame."""

from collections.abc import Iterable

import numpy as np

from omaha_env.rendering.sdl import pygame

Colour = tuple[int, int, int]
Point = tuple[float, float]

_SCALE = 2  # drawn large and shrunk, since pygame's shapes have jagged edges
_SMALLEST_TEXT = 13


class Canvas:
    """Positions are in pixels of the finished picture, and give the centre of a shape."""

    def __init__(self, width: int, height: int, colour: Colour) -> None:
        # Fonts are not kept between pictures: they die whenever anyone calls pygame.quit().
        pygame.font.init()
        self._fonts: dict[int, pygame.font.Font] = {}
        self._size = width, height
        self._surface = pygame.Surface((width * _SCALE, height * _SCALE), depth=32)
        self._surface.fill(colour)

    def box(self, centre: Point, width: float, height: float, colour: Colour, radius: float = 0) -> None:
        # Two bars and four discs take a fraction of the time of pygame's own rounded rectangle.
        box = pygame.Rect(_scaled((centre[0] - width / 2, centre[1] - height / 2)), _scaled((width, height)))
        curve = round(radius * _SCALE)
        inner = box.inflate(-2 * curve, -2 * curve)
        self._surface.fill(colour, inner.inflate(2 * curve, 0))
        self._surface.fill(colour, inner.inflate(0, 2 * curve))
        for corner in (inner.topleft, inner.topright, inner.bottomleft, inner.bottomright):
            pygame.draw.circle(self._surface, colour, corner, curve)

    def disc(self, centre: Point, radius: float, colour: Colour) -> None:
        pygame.draw.circle(self._surface, colour, _scaled(centre), radius * _SCALE)

    def polygon(self, points: Iterable[Point], colour: Colour) -> None:
        pygame.draw.polygon(self._surface, colour, [_scaled(point) for point in points])

    def _font(self, size: int) -> pygame.font.Font:
        if size not in self._fonts:
            self._fonts[size] = pygame.font.Font(None, size * _SCALE)  # the one that comes with pygame
        return self._fonts[size]

    def measure(self, text: str, size: int) -> float:
        return self._font(size).size(text)[0] / _SCALE

    def text(self, text: str, at: Point, size: int, colour: Colour, width: float = 1000, anchor: float = 0.5) -> None:
        """Write a line, smaller and then narrower if it exceeds `width`. `anchor` is 0 for left, and 1 for right."""
        natural = self.measure(text, size)
        if not natural:
            return
        if natural > width:
            size = max(int(size * width / natural), min(size, _SMALLEST_TEXT))
        line = self._font(size).render(text, True, colour)
        if line.get_width() > width * _SCALE:
            line = pygame.transform.smoothscale(line, (width * _SCALE, line.get_height()))
        x, y = _scaled(at)
        self._surface.blit(line, (x - anchor * line.get_width(), y - 0.46 * line.get_height()))

    def pixels(self) -> np.ndarray:
        data = pygame.image.tobytes(pygame.transform.smoothscale(self._surface, self._size), "RGB")
        return np.frombuffer(bytearray(data), np.uint8).reshape(self._size[1], self._size[0], 3)


def _scaled(point: Point) -> tuple[int, int]:
    return round(point[0] * _SCALE), round(point[1] * _SCALE)

"""The window of the "human" render mode."""

import os
import sys
import time

import numpy as np

from omaha_env.rendering.picture import HEIGHT, WIDTH
from omaha_env.rendering.sdl import pygame, switched_on

_SIGNS_OF_A_DISPLAY = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
_UNSEEN_DRIVERS = ("dummy", "offscreen", "evdev")  # SDL falls back on these where there is no screen


class NoDisplay(RuntimeError):
    """There is no screen to open a window on."""


class Window:
    """pygame has one window, which all `Window`s share: whoever needs it opens it again."""

    def __init__(self) -> None:
        self._dismissed, self._due = False, 0.0
        if sys.platform == "linux" and not any(map(os.environ.get, _SIGNS_OF_A_DISPLAY)):
            raise NoDisplay("there is no display")  # SDL would find the same, but print errors as it looks
        try:
            self._screen()
        except pygame.error as error:
            self.close()
            raise NoDisplay(str(error)) from None

    def _screen(self) -> pygame.Surface:
        with switched_on("SDL_NO_SIGNAL_HANDLERS"):  # or SDL swallows SIGTERM
            pygame.display.init()
        if pygame.display.get_driver() in _UNSEEN_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
            raise pygame.error("there is no display")
        screen = pygame.display.get_surface()
        if screen is None or screen.get_size() != (WIDTH, HEIGHT):
            pygame.display.set_caption("Omaha Hi/Lo")
            screen = pygame.display.set_mode((WIDTH, HEIGHT))
        return screen

    def show(self, picture: np.ndarray, fps: float) -> None:
        """Show a picture once the last has had its time. A window that the user has closed stays closed."""
        if self._dismissed:
            return
        screen = self._screen()
        # In short naps, so that the desktop does not take the window for hung.
        while all(event.type != pygame.QUIT for event in pygame.event.get()):
            if time.monotonic() >= self._due:
                screen.blit(pygame.surfarray.make_surface(picture.swapaxes(0, 1)), (0, 0))
                pygame.display.flip()
                self._due = time.monotonic() + 1 / fps
                return
            time.sleep(0.01)
        self._dismissed = True
        self.close()

    def close(self) -> None:
        pygame.display.quit()

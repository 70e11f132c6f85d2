"""The render modes of the environments."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from omaha_env.game.hand import Hand
from omaha_env.plumbing import encodable, one_of
from omaha_env.rendering.scene import scene_of
from omaha_env.rendering.text import scene_text

if TYPE_CHECKING:
    from omaha_env.rendering.window import Window

RENDER_MODES = ("ansi", "rgb_array", "human")
FPS = 1


def render_text(hand: Hand, seat: int | None = None, names: Sequence[str] | None = None) -> str:
    """The table as `seat` sees it. Without a seat, as a spectator does, who sees every hand."""
    return scene_text(scene_of(hand, seat, names))


def render_image(hand: Hand, seat: int | None = None, names: Sequence[str] | None = None) -> np.ndarray:
    """The same as a picture: uint8, (height, width, 3), of one size for every hand."""
    from omaha_env.rendering.picture import scene_picture

    return scene_picture(scene_of(hand, seat, names))


class Renderer:
    """Draws hands in one of the `RENDER_MODES`. A copy or a pickle has no window until it draws."""

    def __init__(self, mode: str) -> None:
        self.mode = one_of(mode, RENDER_MODES, "render_mode")
        self._window: Window | None = None
        self._headless = False

    def render(self, hand: Hand, seat: int | None = None, names: Sequence[str] | None = None) -> Any:
        """Text for "ansi", an array for "rgb_array", and None for "human", which shows `FPS` pictures a second."""
        if self.mode == "ansi":
            return render_text(hand, seat, names)
        if self.mode == "rgb_array":
            return render_image(hand, seat, names)
        if window := self._open():
            window.show(render_image(hand, seat, names), FPS)
        else:
            encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
            print(encodable(render_text(hand, seat, names), encoding), end="\n\n")
        return None

    def _open(self) -> "Window | None":
        if self._window is None and not self._headless:
            from omaha_env.rendering.window import NoDisplay, Window

            try:
                self._window = Window()
            except NoDisplay as error:
                self._headless = True
                print(f"No window can be opened ({error}), so the table is printed as text.", file=sys.stderr)
        return self._window

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_window": None}

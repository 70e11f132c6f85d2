"""A hand as text, as a picture, or in a window. pygame is loaded only when the first picture is drawn."""

from omaha_env.rendering.renderer import FPS, RENDER_MODES, Renderer, render_image, render_text
from omaha_env.rendering.scene import Scene, scene_of
from omaha_env.rendering.text import pot_lines, table_lines

__all__ = [
    "FPS",
    "RENDER_MODES",
    "Renderer",
    "Scene",
    "pot_lines",
    "render_image",
    "render_text",
    "scene_of",
    "table_lines",
]

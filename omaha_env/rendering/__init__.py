"""A hand as text, as a picture, or in a window. pygame is loaded only when the first picture is drawn."""

from omaha_env.rendering.renderer import FPS, RENDER_MODES, Renderer, render_image, render_text

__all__ = ["FPS", "RENDER_MODES", "Renderer", "render_image", "render_text"]

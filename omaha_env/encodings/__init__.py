"""Observations: pure functions of a `View`. Each built-in encoding is one file, which registers it by name."""

from omaha_env.encodings import cards, compact, strength, tokens  # noqa: F401
from omaha_env.encodings.encoders import Encoding
from omaha_env.encodings.registry import encode, encoder_for, layout, register_encoding

__all__ = ["Encoding", "encode", "encoder_for", "layout", "register_encoding"]

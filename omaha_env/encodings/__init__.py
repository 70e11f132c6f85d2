"""Observations: pure functions of a `View`. Each built-in encoding is one file, which registers it by name."""

from omaha_env.encodings import cards, compact, compact_v1, strength, tokens  # noqa: F401
from omaha_env.encodings.compact_v1 import COMPACT_V1_PARTS, encode_betting, encode_cards
from omaha_env.encodings.encoders import Encoding
from omaha_env.encodings.registry import encode, encoder_for, layout, register_encoding

__all__ = [
    "COMPACT_V1_PARTS",
    "Encoding",
    "encode",
    "encode_betting",
    "encode_cards",
    "encoder_for",
    "layout",
    "register_encoding",
]

"""Encodings by name."""

import re
from collections.abc import Callable, Mapping
from types import MappingProxyType

import numpy as np

from omaha_env.encodings.encoders import CompiledEncoder, Encoder, Encoding, FunctionEncoder
from omaha_env.game.rules import Rules
from omaha_env.game.view import View
from omaha_env.plumbing import brief, one_of

_ENCODINGS: dict[str, Callable[[View], np.ndarray]] = {}


def register(encoder: CompiledEncoder) -> None:
    _ENCODINGS[encoder.name] = encoder


def register_encoding(name: str, function: Callable[[View], np.ndarray]) -> None:
    """Give a function of a `View` a name that serves wherever a built-in encoding's does, in this process.

    Names ignore case, `-` and `_`, and registering one of your own again replaces it.
    """
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_-]{0,63}", name.lower()):
        raise ValueError(
            f"An encoding's name is up to 64 letters, digits, - and _, such as 'ranks', not {brief(name)}."
        )
    if not callable(function):
        raise ValueError(f"An encoding is a function of a View, not {brief(function)}.")
    try:
        name = _known_name(name)
    except ValueError:
        name = _without_version(name)
    if isinstance(_ENCODINGS.get(name), CompiledEncoder):
        raise ValueError(f"{name} is a built-in encoding: give yours another name.")
    _ENCODINGS[name] = function


def _without_version(name: str) -> str:
    return name.lower().removesuffix("-v0")


def _known_name(name: object) -> str:
    short = _without_version(name) if isinstance(name, str) else name
    return short if isinstance(short, str) and short in _ENCODINGS else one_of(short, _ENCODINGS, "encoding")


def _function(encoding: Encoding) -> Callable[[View], np.ndarray]:
    return encoding if callable(encoding) else _ENCODINGS[_known_name(encoding)]


def encoder_for(encoding: Encoding, rules: Rules | None = None) -> Encoder:
    """An object that encodes views when it is called, with the `shape`, `dtype` and `space()` of one observation.

    Its `encoding` is the versioned name of a built-in encoding, or else the function, which is tried on `rules`.
    """
    function = _function(encoding)
    return function if isinstance(function, CompiledEncoder) else FunctionEncoder(function, rules or Rules())


def encode(view: View, encoding: Encoding = "cards") -> np.ndarray:
    """Observations for a `View`, one a row, in a named encoding or by a function of your own."""
    return np.asarray(_function(encoding)(view))


def layout(encoding: str = "cards") -> Mapping[str, slice]:
    """The named slices of a built-in encoding, or the `layout` attribute of a registered function.

    >>> layout("cards")["flop"]
    slice(52, 104, None)
    """
    slices = getattr(_ENCODINGS[_known_name(encoding)], "layout", None)
    if slices is None:
        raise ValueError(f"The function of {encoding} has no `layout` attribute to name its slices.")
    return MappingProxyType(slices)

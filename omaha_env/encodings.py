"""Observations: pure functions of a `View`."""

import functools
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from omaha_env.checks import brief, one_of
from omaha_env.engine import layouts, observing
from omaha_env.engine.odds import odds_tables
from omaha_env.engine.rank_tables import rank_tables
from omaha_env.engine.starting_hands import starting_hands
from omaha_env.hand import Hand
from omaha_env.rules import Rules
from omaha_env.view import View, checked

Encoding = str | Callable[[View], np.ndarray]

_LAYOUTS = {"cards": layouts.CARDS, "strength": layouts.STRENGTH, "tokens": layouts.TOKENS, "compact": layouts.COMPACT}
_SHORT_NAMES = [*_LAYOUTS, "cards-canonical", "strength-canonical", "tokens-canonical"]  # compact has no suits


class BuiltIn:
    """An encoding that the engine writes."""

    def __init__(self, name: str) -> None:
        self.name, self.kind = f"{name}-v0", name.removesuffix("-canonical")
        self.encoding: Encoding = self.name
        self.rename_suits = name != self.kind
        self.shape = (layouts.size_of(_LAYOUTS[self.kind]),)
        self.dtype: np.dtype[Any] = np.dtype(np.int32 if self.kind == "tokens" else np.float32)
        self._starting = starting_hands() if self.kind in ("strength", "compact") else None
        self._odds = odds_tables() if self.kind == "compact" else None

    def space(self) -> Box:
        return Box(0, layouts.TOKEN_BASE - 1 if self.kind == "tokens" else 1, self.shape, self.dtype.type)

    def arguments(self, out: np.ndarray) -> tuple[Any, ...]:
        """The last arguments of a kernel that is to write this encoding into `out`."""
        if self.kind == "tokens":
            return self.rename_suits, None, None, None, out
        return self.rename_suits, self._starting, self._odds, out, None

    def __call__(self, view: View) -> np.ndarray:
        tables, history = checked(view)
        out = np.empty((len(tables), *self.shape), self.dtype)
        observing.observe_tables(tables, history, rank_tables(), *self.arguments(out))
        return out

    def __reduce__(self) -> tuple[Any, ...]:
        return built_in, (self.name,)


NO_OBSERVATIONS = (False, None, None, None, None)  # in place of `BuiltIn.arguments`


class Custom:
    """A user's function. Its space is its `observation_space` attribute, or is read from one observation."""

    def __init__(self, function: Callable[[View], np.ndarray], rules: Rules) -> None:
        self.encoding = function
        sample = np.asarray(function(Hand(rules, seed=0).view(0)))
        if sample.ndim < 2 or len(sample) != 1 or sample.dtype.kind not in "biuf":
            raise ValueError(
                f"An encoder must return numbers with a row for each decision, such as the shape (len(view), 20); "
                f"for one decision {brief(function)} returned {sample.dtype} of the shape {sample.shape}."
            )
        declared = getattr(function, "observation_space", None)
        self.shape = sample.shape[1:] if declared is None else declared.shape
        self.dtype = np.dtype(np.float32 if declared is None else declared.dtype)

    def space(self) -> Box:
        declared = getattr(self.encoding, "observation_space", None)
        if declared is not None:
            return Box(declared.low, declared.high, dtype=declared.dtype)
        largest = float(np.finfo(np.float32).max)
        return Box(-largest, largest, self.shape, np.float32)

    def __call__(self, view: View) -> np.ndarray:
        out = np.array(self.encoding(view), self.dtype)
        if out.shape != (len(view), *self.shape):
            raise ValueError(f"The encoder returned the shape {out.shape}, not {(len(view), *self.shape)}.")
        return out


@functools.cache
def _built_in(name: str) -> BuiltIn:
    return BuiltIn(name)


def built_in(name: object) -> BuiltIn:
    short = name.lower().removesuffix("-v0") if isinstance(name, str) else name
    if isinstance(short, str) and short in _SHORT_NAMES:  # agents ask at every decision
        return _built_in(short)
    return _built_in(one_of(short, _SHORT_NAMES, "encoding"))


def encoder_for(encoding: Encoding, rules: Rules) -> BuiltIn | Custom:
    return Custom(encoding, rules) if callable(encoding) else built_in(encoding)


def encode(view: View, encoding: Encoding = "cards") -> np.ndarray:
    """Observations for a `View`, one a row, in a named encoding or by a function of your own."""
    return np.asarray(encoding(view)) if callable(encoding) else built_in(encoding)(view)


def layout(encoding: str = "cards") -> Mapping[str, slice]:
    """The named slices of a built-in encoding.

    >>> layout("cards")["flop"]
    slice(52, 104, None)
    """
    return MappingProxyType(_LAYOUTS[built_in(encoding).kind])

"""What turns views into observations: the engine, or a user's function."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from omaha_env.engine.features.layout import size_of
from omaha_env.engine.tables import observing
from omaha_env.game.hand import Hand
from omaha_env.game.rules import Rules
from omaha_env.game.view import View, checked
from omaha_env.plumbing import brief

Encoding = str | Callable[[View], np.ndarray]


class CompiledEncoder:
    """An encoding that the engine writes. `lookups` makes the named tuple that its `write` function takes."""

    def __init__(
        self,
        name: str,
        layout: Mapping[str, slice],
        lookups: Callable[[], observing.Lookups],
        dtype: type = np.float32,
        highest: int = 1,
    ) -> None:
        self.name, self.layout, self._lookups, self._highest = name, layout, lookups, highest
        # A released layout never changes; a new one gets the next number, and is named with it.
        self.encoding: Encoding = name if "-v" in name else f"{name}-v0"
        self.shape: tuple[int, ...] = (size_of(layout),)
        self.dtype: np.dtype[Any] = np.dtype(dtype)

    @functools.cached_property
    def lookups(self) -> observing.Lookups:
        return self._lookups()

    def space(self) -> Box:
        return Box(0, self._highest, self.shape, self.dtype.type)

    def __call__(self, view: View) -> np.ndarray:
        tables, history = checked(view)
        out = np.empty((len(tables), *self.shape), self.dtype)
        observing.observe_tables(tables, history, self.lookups, out)
        return out

    def __reduce__(self) -> tuple[Any, ...]:
        from omaha_env.encodings.registry import encoder_for  # which imports this module

        return encoder_for, (self.name,)


class FunctionEncoder:
    """A user's function. Its space is its `observation_space` attribute, or is read from one observation."""

    lookups = None

    def __init__(self, function: Callable[[View], np.ndarray], rules: Rules) -> None:
        self.encoding: Any = function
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


Encoder = CompiledEncoder | FunctionEncoder

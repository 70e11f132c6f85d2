"""Memories of decisions, for algorithms that replay them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from omaha_env.plumbing import seed_key, whole


class _Buffer(ABC):
    def __init__(self, capacity: int, seed: int | None = None) -> None:
        self._capacity, self._seen = whole(capacity, "capacity", 1, 10**12), 0
        self._columns, self._rng = dict[str, Tensor](), np.random.default_rng(seed_key(seed, "buffer"))

    @abstractmethod
    def _places(self, numbers: np.ndarray) -> np.ndarray:
        """Where the rows with these serial numbers go. One past the capacity is dropped."""

    def __len__(self) -> int:
        return min(self._seen, self._capacity)

    def _make_room(self, columns: Mapping[str, Tensor]) -> None:
        self._columns = {name: rows.new_empty((self._capacity, *rows.shape[1:])) for name, rows in columns.items()}

    def add(self, **columns: Tensor) -> None:
        """Rows, as tensors of one length. Every call must give the same names."""
        if not self._columns:
            self._make_room(columns)
        if columns.keys() != self._columns.keys() or len(sizes := {len(rows) for rows in columns.values()}) != 1:
            raise ValueError(f"A buffer's rows are tensors of one length, here {', '.join(self._columns) or 'none'}.")
        places = self._places(self._seen + np.arange(count := sizes.pop()))
        # Of two rows for one place the later stays, as if they had come one by one.
        places, from_end = np.unique(places[::-1], return_index=True)
        fits = places < self._capacity
        for name, rows in columns.items():
            self._columns[name][places[fits]] = rows.detach()[count - 1 - from_end[fits]]
        self._seen += count

    def sample(self, count: int) -> dict[str, Tensor]:
        """Rows drawn evenly, with replacement. Half-precision columns, which save memory, come back as float32."""
        if not len(self):
            raise ValueError("The buffer is empty, so there is nothing to sample.")
        rows = torch.from_numpy(self._rng.integers(len(self), size=count))
        drawn = {name: column.index_select(0, rows.to(column.device)) for name, column in self._columns.items()}
        return {name: part.float() if part.dtype == torch.float16 else part for name, part in drawn.items()}

    def state_dict(self) -> dict[str, Any]:
        """For a checkpoint: the rows and the random state."""
        columns = {name: column[: len(self)] for name, column in self._columns.items()}
        device = next((str(column.device) for column in columns.values()), "cpu")
        return {"columns": columns, "device": device, "seen": self._seen, "random": self._rng.bit_generator.state}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go back to a `state_dict`."""
        self._seen, self._rng.bit_generator.state = state["seen"], state["random"]
        self._make_room({name: rows[:0].to(state["device"]) for name, rows in state["columns"].items()})
        for name, rows in state["columns"].items():
            self._columns[name][: len(rows)] = rows


class CircularBuffer(_Buffer):
    """Keeps the newest `capacity` rows. It has the methods of a `ReservoirBuffer`."""

    def _places(self, numbers: np.ndarray) -> np.ndarray:
        return numbers % self._capacity


class ReservoirBuffer(_Buffer):
    """Keeps an even sample of `capacity` of all the rows that it was ever given (Vitter, 1985).

    `add(**columns)` takes tensors of one length, and `sample(count)` returns them by name, float16 ones as float32.
    It has a `len` and a `state_dict`.
    """

    def _places(self, numbers: np.ndarray) -> np.ndarray:
        return np.where(numbers < self._capacity, numbers, self._rng.integers(numbers + 1))

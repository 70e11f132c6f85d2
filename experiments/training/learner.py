"""What a training algorithm is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import torch

from omaha_env import Agent, Rules
from omaha_experiments.training.collector import Collector

if TYPE_CHECKING:
    from omaha_experiments.config.train import TrainSection
    from omaha_experiments.training.job import TrainingJob


class Learner(ABC):
    """An algorithm, ours or yours. A run makes one from its `TrainingJob` and calls `learn` until the budget is spent.

    The run does the checkpoints, resuming, evaluation, snapshots and curves, and seeds the global random generators.
    """

    parallel: ClassVar[bool] = False
    """Set it if copies in several processes keep to one policy through `job.workers`, and so allow `train.workers`."""
    decisions: int = 0
    """Those that this process has learned from. `learn` must add to it."""

    def __init__(self, job: "TrainingJob") -> None:
        self.job = job

    @staticmethod  # noqa: B027 (optional)
    def check(rules: Rules, settings: "TrainSection") -> None:
        """Raise a `ValueError` here to refuse a game or settings when the config is read, before any work."""

    @abstractmethod
    def learn(self, done: float) -> Mapping[str, float]:
        """Play one rollout and learn from it. `done` is the share of the budget spent. Returns a row of metrics."""

    @abstractmethod
    def agent(self) -> Agent:
        """The player as it stands, frozen."""

    def played(self) -> int | None:
        """The decisions of all seats, opponents too, since it was made; None if unknown. Curves compare by this.

        By default, those of every `Collector` that is an attribute, or in a list that is.
        """
        parts = (part for value in vars(self).values() for part in (value if isinstance(value, list) else [value]))
        counts = [part.played for part in parts if isinstance(part, Collector)]
        return sum(counts) if counts else None

    def take_snapshot(self) -> None:  # noqa: B027 (optional)
        """Called every `snapshot_every` decisions, for an algorithm that keeps a pool of its earlier selves."""

    def state_dict(self) -> dict[str, Any]:
        """All that a checkpoint must hold, as tensors, arrays and plain data in any dictionaries, lists and tuples.

        By default, every attribute that has a `state_dict` (networks, optimisers, a `Collector`), and every random
        generator, array, tensor and number, also in lists, tuples and dictionaries. Make such objects in `__init__`.
        """
        states = {name: _state_of(value) for name, value in vars(self).items()}
        return {name: state for name, state in states.items() if state is not _NOT_STORED}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go back to a `state_dict`, in a learner that has just been made."""
        for name, stored in state.items():
            setattr(self, name, _restored(getattr(self, name, None), stored))


_NOT_STORED: Any = object()


def _state_of(value: Any) -> Any:
    if hasattr(value, "load_state_dict") and not isinstance(value, type):
        return value.state_dict()
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, torch.Generator):
        return value.get_state()
    if type(value) in (list, tuple) or isinstance(value, dict):
        parts = [_state_of(part) for part in (value.values() if isinstance(value, dict) else value)]
        if any(part is _NOT_STORED for part in parts):
            return _NOT_STORED
        return dict(zip(value, parts, strict=True)) if isinstance(value, dict) else type(value)(parts)
    plain = value is None or isinstance(value, int | float | str | np.number | np.ndarray | torch.Tensor)
    return value if plain else _NOT_STORED


def _restored(value: Any, stored: Any) -> Any:
    """Whatever others may refer to, as an optimiser does to its parameters, is changed in place."""
    if hasattr(value, "load_state_dict"):
        value.load_state_dict(stored)
    elif isinstance(value, np.random.Generator):
        value.bit_generator.state = stored
    elif isinstance(value, torch.Generator):
        value.set_state(stored)
    elif isinstance(value, torch.Tensor) and isinstance(stored, torch.Tensor):
        value.data = stored.to(value.device)
    elif isinstance(value, dict) and isinstance(stored, dict):
        parts = {key: _restored(value.get(key), part) for key, part in stored.items()}
        value.clear()
        value.update(parts)
    elif isinstance(value, list | tuple) and isinstance(stored, list | tuple):
        return type(stored)(_restored(value[at] if at < len(value) else None, part) for at, part in enumerate(stored))
    else:
        return stored
    return value

"""The global state that training touches: random generators, torch's threads, and the handling of tiny floats."""

import contextlib
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from omaha_experiments.workers import torch_threads


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    torch.manual_seed(seed)


def generator_states(device: torch.device) -> dict[str, Any]:
    kind, key, *rest = np.random.get_state()  # noqa: NPY002
    states = {
        "python": random.getstate(),
        "numpy": (kind, np.asarray(key).tolist(), *rest),
        "torch": torch.get_rng_state(),
    }
    return states | ({} if device.type == "cpu" else {"device": getattr(torch, device.type).get_rng_state(device)})


def restore_generators(states: dict[str, Any], device: torch.device) -> None:
    """Those that `states` hold."""
    setters: dict[str, Any] = {"python": random.setstate, "numpy": np.random.set_state, "torch": torch.set_rng_state}
    setters["device"] = lambda state: getattr(torch, device.type).set_rng_state(state, device)
    for name, state in states.items():
        setters[name](state)


@contextlib.contextmanager
def own_torch(threads: int) -> Iterator[None]:
    """The caller gets its generators and threads back as they were."""
    cpu = torch.device("cpu")
    states = generator_states(cpu)
    try:
        with torch_threads(threads):
            yield
    finally:
        restore_generators(states, cpu)


@contextlib.contextmanager
def flushing_denormals() -> Iterator[None]:
    """Gradients of dead units and unlikely actions shrink into denormal floats, on which some processors crawl."""
    before = not torch.tensor(1e-30).mul(1e-10).item()
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(before)

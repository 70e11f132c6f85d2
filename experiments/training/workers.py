"""The processes that learn one policy together, and what they tell each other through `torch.distributed`."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from torch import Tensor, distributed

from omaha_experiments.training.states import from_bytes, to_bytes


class WorkerLost(OSError):
    """Another worker has died, or cannot be reached."""


@contextlib.contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise WorkerLost("A training worker died. The same command goes on from the last checkpoint.") from error


class Workers:
    """This process among those of `train.workers`. All of them must make the same calls, in the same order."""

    rank: int
    """This process's number. Worker 0 keeps the run's folder."""
    count: int
    """How many there are; with one, these methods change nothing."""

    def __init__(self, rank: int = 0, count: int = 1) -> None:
        self.rank, self.count = rank, count

    def sum(self, *numbers: float) -> list[float]:
        """Each number added up over the workers."""
        totals = torch.tensor(numbers, dtype=torch.float64)
        if self.count > 1:
            with _talking():
                distributed.all_reduce(totals)
        return totals.tolist()

    def average_gradients(self, parameters: Iterable[Tensor]) -> None:
        """Call it between `backward` and the optimiser's step, and the workers' weights stay the same."""
        self.start_averaging(parameters)()

    def start_averaging(self, parameters: Iterable[Tensor]) -> Callable[[], None]:
        """The same while you do other work: it takes the gradients, and returns a function that puts in the means."""
        learned = [part for part in parameters if part.requires_grad]
        gradients = [part.grad for part in learned]
        if self.count > 1:
            flat = torch.cat(
                [(torch.zeros_like(part) if part.grad is None else part.grad).reshape(-1) for part in learned]
            )
            with _talking():
                adding = distributed.all_reduce(flat.div_(self.count), async_op=True)
            means = flat.split([part.numel() for part in learned])
            gradients = [mean.view_as(part) for part, mean in zip(learned, means, strict=True)]
        for part in learned:
            part.grad = None

        def finish() -> None:
            if self.count > 1:
                with _talking():
                    adding.wait()
            for part, gradient in zip(learned, gradients, strict=True):
                part.grad = None if gradient is None else gradient.to(part.dtype)

        return finish

    def exchange(self, state: Any) -> list[Any]:
        """What each worker passed, by rank: tensors, arrays and plain data, as in a checkpoint."""
        if self.count == 1:
            return [state]
        own = torch.frombuffer(bytearray(to_bytes(state)), dtype=torch.uint8)
        sizes = self.sum(*(len(own) * (rank == self.rank) for rank in range(self.count)))
        messages = [
            own if rank == self.rank else torch.empty(int(size), dtype=torch.uint8) for rank, size in enumerate(sizes)
        ]
        with _talking():
            for rank, message in enumerate(messages):
                distributed.broadcast(message, rank)
        return [from_bytes(message.numpy().tobytes()) for message in messages]

"""Who sits where, on which deals, and for how long."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from omaha_env import CashSession, Freezeout, Rules

LUCK = ("corrected", "replayed", "plain")
_BATCH_DEALS = 2048
_BATCH_FREEZEOUTS = 128
_BATCH_HANDS = 2**14  # at all the tables of one replay of a batch of sessions


@dataclass(frozen=True)
class Match:
    """Agents that meet. In a round, one deal or session is played once for each of its seatings."""

    entrants: tuple[int, ...]
    against_field: bool = False  # the first sits alone among copies of the second

    def seatings(self, seats: int, rounds: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Arrays of (rounds, seats) that index `entrants`. Over them, a ranked agent has every seat exactly once."""
        if self.against_field:
            return [np.tile(np.arange(seats) != seat, (rounds, 1)).astype(int) for seat in range(seats)]
        agents = len(self.entrants)
        # Neighbours, and who gets the spare seats, are drawn for each round. Then the agents rotate through them.
        places = rng.permuted(np.tile(np.arange(seats) % agents, (rounds, 1)), axis=1)
        order = rng.permuted(np.tile(np.arange(agents), (rounds, 1)), axis=1)
        return [np.take_along_axis(order, (places + turn) % agents, axis=1) for turn in range(agents)]


@dataclass(frozen=True)
class Plan:
    """A tournament's shape. The first `ranked` labels are ranked, and the rest are the field."""

    rules: Rules
    labels: tuple[str, ...]
    ranked: int
    seed: int
    luck: str
    memory_hands: int | None  # the length of a session, where agents have memory and the rules set none

    @property
    def kind(self) -> str:
        if self.ranked < len(self.labels):
            return "field"
        return "round-robin" if self.rules.seats == 2 else "ring"

    @property
    def freezeout(self) -> bool:
        return isinstance(self.rules.session, Freezeout)

    @property
    def hands_a_table(self) -> int:
        """In one replay. A freezeout's are not known beforehand, and count as one."""
        return self.rules.session.hands if isinstance(self.rules.session, CashSession) else self.memory_hands or 1

    @property
    def seats_a_round(self) -> int:
        """How many times a ranked agent sits down in one round."""
        opponents = {"field": len(self.labels) - self.ranked, "round-robin": self.ranked - 1, "ring": 1}[self.kind]
        return opponents * self.rules.seats

    @property
    def batch_rounds(self) -> int:
        """Set by the game alone, so that results do not depend on how many workers there are."""
        if self.freezeout:
            return _BATCH_FREEZEOUTS
        return min(max(_BATCH_HANDS // self.hands_a_table, 8), _BATCH_DEALS)

    def rounds_for(self, hands: int) -> int:
        """An interval needs at least two."""
        return max(math.ceil(hands / (self.seats_a_round * self.hands_a_table)), 2)

    def matches(self) -> list[Match]:
        ranked = range(self.ranked)
        if self.kind == "field":
            return [Match((own, other), True) for own in ranked for other in range(self.ranked, len(self.labels))]
        return (
            [Match(pair) for pair in combinations(ranked, 2)] if self.kind == "round-robin" else [Match(tuple(ranked))]
        )

"""Who sits where, on which deals, and for how long."""

import functools
import math
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from omaha_env import CashSession, Freezeout, Rules

LUCK = ("corrected", "replayed", "plain")
_BATCH_DEALS = 2048
_BATCH_FREEZEOUTS = 128
_BATCH_HANDS = 2**14  # at all the tables of one replay of a batch of sessions
_BLOCK = 10  # entrants; the matches between two blocks come together, so that few bots need run at once


class Match(NamedTuple):
    """Agents that meet. In a round, one deal or session is played once for each of its seatings."""

    entrants: tuple[int, ...]
    name: str  # which seeds its random draws, and is the same whoever else is entered
    kind: str  # of the tournament. Against a field, the first sits alone among copies of the second
    has_memory: bool

    def seatings(self, seats: int, rounds: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Arrays of (rounds, seats) that index `entrants`. Over them, a ranked agent has every seat exactly once."""
        if self.kind != "ring":
            return [np.tile(np.arange(seats) != seat, (rounds, 1)).astype(int) for seat in range(seats)]
        agents = len(self.entrants)
        # Neighbours, and who gets the spare seats, are drawn for each round. Then the agents rotate through them.
        places = rng.permuted(np.tile(np.arange(seats) % agents, (rounds, 1)), axis=1)
        order = rng.permuted(np.tile(np.arange(agents), (rounds, 1)), axis=1)
        return [np.take_along_axis(order, (places + turn) % agents, axis=1) for turn in range(agents)]


@dataclass(frozen=True, eq=False)
class Stratum:
    """Matches whose rounds are alike: single hands, or sessions. Two strata share no deals."""

    matches: list[Match]
    hands_a_table: int  # in one replay. A freezeout's are not known beforehand, and count as one
    batch_rounds: int  # set by the game alone, so that results do not depend on how many workers there are


@dataclass(frozen=True)
class Plan:
    """A tournament's shape. The first `ranked` entrants are ranked, and the rest are the field."""

    rules: Rules
    labels: tuple[str, ...]
    names: tuple[str, ...]
    memories: tuple[bool, ...]
    ranked: int
    memory_hands: int  # the length of a session, where an agent has memory and the rules set none

    @property
    def kind(self) -> str:
        if self.ranked < len(self.labels):
            return "field"
        return "round-robin" if self.rules.seats == 2 else "ring"

    @property
    def freezeout(self) -> bool:
        return isinstance(self.rules.session, Freezeout)

    @property
    def seats_a_round(self) -> int:
        """How many times a ranked agent sits down in one round of all its matches."""
        opponents = {"field": len(self.labels) - self.ranked, "round-robin": self.ranked - 1, "ring": 1}[self.kind]
        return opponents * self.rules.seats

    def rounds_for(self, hands: int, stratum: Stratum) -> int:
        """An interval needs at least two."""
        return max(math.ceil(hands / (self.seats_a_round * stratum.hands_a_table)), 2)

    def _meetings(self) -> list[tuple[int, ...]]:
        """In an order in which all the agents of a block get on together, in case play is stopped early."""
        ranked = range(self.ranked)
        if self.kind == "ring":
            return [tuple(ranked)]
        pairs = (
            product(ranked, range(self.ranked, len(self.labels))) if self.kind == "field" else combinations(ranked, 2)
        )
        in_order = sorted(pairs, key=lambda two: (two[0] // _BLOCK, two[1] // _BLOCK, (two[1] - two[0]) % _BLOCK))
        return [pair if self.kind == "field" else tuple(sorted(pair, key=self.names.__getitem__)) for pair in in_order]

    @functools.cached_property
    def strata(self) -> list[Stratum]:
        session, kind, matches = self.rules.session, self.kind, dict[int, list[Match]]()
        for entrants in self._meetings():
            has_memory = any(self.memories[entrant] for entrant in entrants)
            hands = self.memory_hands if has_memory and session is None else 1
            match = Match(entrants, repr([self.names[entrant] for entrant in entrants]), kind, has_memory)
            matches.setdefault(session.hands if isinstance(session, CashSession) else hands, []).append(match)
        return [
            Stratum(
                own, hands, _BATCH_FREEZEOUTS if self.freezeout else min(max(_BATCH_HANDS // hands, 8), _BATCH_DEALS)
            )
            for hands, own in sorted(matches.items())
        ]

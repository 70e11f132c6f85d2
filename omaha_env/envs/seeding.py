"""Gymnasium's `np_random`, for environments whose tables have random streams of their own."""

import numpy as np
from gymnasium.utils import seeding

from omaha_env.batch.single_agent import SingleAgentTables


class SeedsTables:
    """A generator that is assigned to `np_random` seeds the tables at the next full reset."""

    _tables: SingleAgentTables
    _np_random: np.random.Generator | None
    _np_random_seed: int | None
    _assigned = False

    @property
    def np_random(self) -> np.random.Generator:
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random, self._np_random_seed, self._assigned = generator, -1, True  # Gymnasium's mark for unknown

    def _seed_tables(self, seed: int | None) -> None:
        if seed is not None or self._assigned:
            self._tables.reseed(int(self.np_random.integers(2**63)) if seed is None else seed)
        self._assigned = False

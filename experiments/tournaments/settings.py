"""How a tournament is played, and when it ends."""

import math
import os
from dataclasses import dataclass
from numbers import Real

from omaha_env import Freezeout, Rules
from omaha_env.game import MAX_HANDS
from omaha_env.plumbing import brief, one_of, whole
from omaha_experiments.tournaments.plan import LUCK, Plan, Stratum
from omaha_experiments.tournaments.standings import too_short
from omaha_experiments.tournaments.tally import Tally
from omaha_experiments.workers import MAX_WORKERS

DEFAULT_HANDS, DEFAULT_FREEZEOUTS = 20_000, 1000


@dataclass
class Settings:
    """The arguments of `tournament`, checked. Play stops at whichever of the lengths comes first."""

    rules: Rules
    seed: int = 0
    hands: int | None = None
    freezeouts: int | None = None
    precision: float | None = None
    luck: str = "corrected"
    memory_hands: int = 100
    workers: int | None = 1
    scheduler: str | None = None
    log: str | os.PathLike[str] | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        in_freezeouts = isinstance(self.rules.session, Freezeout)
        if self.freezeouts is not None and not in_freezeouts:
            raise ValueError(
                "A number of freezeouts needs rules with a freezeout session, such as --session freezeout."
            )
        if self.precision is not None and not (isinstance(self.precision, Real) and 0 < self.precision < math.inf):
            raise ValueError(f"precision must be a number above 0, not {brief(self.precision)}.")
        if self.hands is None and self.freezeouts is None and self.precision is None:
            self.hands, self.freezeouts = (None, DEFAULT_FREEZEOUTS) if in_freezeouts else (DEFAULT_HANDS, None)
        for name, most in (("hands", 1000 * MAX_HANDS), ("freezeouts", MAX_HANDS), ("workers", MAX_WORKERS)):
            if getattr(self, name) is not None:
                setattr(self, name, whole(getattr(self, name), name, 1, most))
        self.seed, self.luck = whole(self.seed, "seed", 0, 2**128 - 1), one_of(self.luck, LUCK, "luck")
        self.memory_hands = whole(self.memory_hands, "memory_hands", 1, 10**6)

    def most_rounds(self, plan: Plan, stratum: Stratum) -> float:
        if self.freezeouts is not None:
            return plan.rounds_for(self.freezeouts, stratum)
        return math.inf if self.hands is None or plan.freezeout else plan.rounds_for(self.hands, stratum)

    def share_done(self, tally: Tally) -> float:
        shares = [min(part.rounds / self.most_rounds(tally.plan, stratum) for stratum, part in tally.parts.items())]
        if self.hands is not None and tally.plan.freezeout:
            shares.append(tally.estimate("win_rates").bottom.min() / self.hands)
        if self.precision is not None and tally.is_ready:
            margins = [tally.estimate("scores").margin.max(), *(rates.margin for rates in tally.head_to_head.values())]
            narrow = (self.precision / max(*margins, 1e-9)) ** 2
            shares.append(min(narrow, 0.99 if too_short(tally) else 1))
        return float(max(shares))

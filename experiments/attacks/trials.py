"""Tries the attacks on deals that serve only to choose one, and scores that one on fresh deals."""

import math
import time
from typing import Any, NamedTuple

from omaha_env.plumbing import seed_key
from omaha_experiments.attacks.attack import SampledAttack
from omaha_experiments.attacks.estimate import Estimate
from omaha_experiments.attacks.processes import Processes
from omaha_experiments.progress import progress_bar

_TRIAL_SHARES = (0.2, 0.25)  # of the time that is left at each round
_TRIAL_SHARE_OF_HANDS = 4
_LEAST_SCORING_SHARE = 0.4  # even if the trials of a slow agent have run over


class Budget(NamedTuple):
    """Hands for the quick and the slow attacks. Where there are none, the `time.monotonic()` deadline counts."""

    hands: int | None
    slow_hands: int | None
    deadline: float

    def hands_for(self, attack: SampledAttack) -> int | None:
        return self.slow_hands if attack.SLOW else self.hands

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)


class Trials:
    def __init__(self, budget: Budget, processes: Processes, seed: int, progress: bool) -> None:
        self._budget, self._processes, self._seed, self._progress = budget, processes, seed, progress

    def _measure(self, attack: SampledAttack, stage: str, hands: int | None, seconds: float, into: Estimate) -> None:
        seed = seed_key(self._seed, f"{stage} {attack.METHOD}")
        with progress_bar(f"{stage} {attack.METHOD}", self._progress) as update:
            attack.measure(self._processes, seed, hands, seconds, into, update)

    def _choose(self, tried: dict[SampledAttack, Estimate]) -> SampledAttack:
        """A later round is only for those that may still be best."""
        contenders = list(tried)
        for stage, share in zip(("Trying", "Retrying"), _TRIAL_SHARES, strict=True):
            if len(contenders) == 1:
                break
            seconds = share * self._budget.seconds_left / len(contenders)
            for attack in contenders:
                attack.prepare({other.METHOD: estimate for other, estimate in tried.items()})
                hands = self._budget.hands_for(attack)
                self._measure(attack, stage, hands and -(-hands // _TRIAL_SHARE_OF_HANDS), seconds, tried[attack])
            contenders = [own for own in contenders if not any(_outdoes(other, own, tried) for other in contenders)]
        return max(contenders, key=lambda attack: tried[attack].mean - tried[attack].margin / 4)

    def run(self, attacks: list[SampledAttack]) -> tuple[str, dict[str, dict[str, Any]]]:
        """The chosen method, and the results by method. An attack with a number of hands plays them in any case."""
        tried, reserved = {attack: Estimate() for attack in attacks}, _LEAST_SCORING_SHARE * self._budget.seconds_left
        best, results = self._choose(tried), {}
        for attack in sorted(attacks, key=lambda attack: attack is best):
            hands = self._budget.hands_for(attack)
            estimate = Estimate() if hands or attack is best else tried[attack]
            if estimate is not tried[attack]:
                self._measure(attack, "Scoring", hands, max(self._budget.seconds_left, reserved), estimate)
            results[attack.METHOD] = estimate.to_dict() | {"fresh_deals": estimate is not tried[attack]}
        return best.METHOD, results


def _is_ahead(one: Estimate, other: Estimate) -> bool:
    return one.mean - other.mean > math.hypot(one.margin, other.margin)


def _outdoes(one: SampledAttack, other: SampledAttack, tried: dict[SampledAttack, Estimate]) -> bool:
    """Trials are noisy, so a combination is taken to be better than its parts, unless it is too noisy to prove it."""
    if other.METHOD in one.PARTS:
        can_prove = tried[one].margin < 1.5 * max(tried[one].mean, tried[other].mean)
        return can_prove and not any(_is_ahead(estimate, tried[one]) for estimate in tried.values())
    return _is_ahead(tried[one], tried[other])

"""What the attacks have in common."""

import itertools
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import ClassVar

from omaha_agents import blueprint_of
from omaha_env import Actions, Agent, Rules
from omaha_env.game import BetSizes, gives_probabilities, has_memory
from omaha_env.plumbing import seed_key
from omaha_experiments.attacks.estimate import LEAST_BATCHES, Estimate, Gain
from omaha_experiments.attacks.playing import minds_card_order
from omaha_experiments.attacks.processes import Processes
from omaha_experiments.progress import Update
from omaha_experiments.tournaments.director import tournament


class Attack:
    """A way to win from `target`, with raises from `bet_sizes`, or from the attack's own `SIZES`."""

    METHOD: ClassVar[str]
    SIZES: ClassVar[tuple[float, ...]]

    def __init__(self, target: Agent, rules: Rules, bet_sizes: BetSizes | None = None) -> None:
        self.target, self.rules, self.bet_sizes = target, rules, bet_sizes
        self.blueprint = blueprint_of(target)  # which plays as the target does until the river, and far faster on it
        self.actions = Actions(rules, self.SIZES if bet_sizes is None else bet_sizes)

    @staticmethod
    def needs(target: Agent, rules: Rules) -> str | None:
        """What the attack lacks, in words, if it cannot be used. Most ask how the target would play other cards."""
        if not gives_probabilities(target) or has_memory(target):
            return "an agent that gives its probabilities and has no memory"
        return None if rules.session is None else "single hands, with no session"


class SampledAttack(Attack, ABC):
    """One that is scored on random deals."""

    BATCH: ClassVar[int]  # hands that take a few tenths of a second
    SLOW: ClassVar[bool] = False  # it searches at every decision, so a budget gives it fewer hands
    PARTS: ClassVar[tuple[str, ...]] = ()  # the methods that it combines

    def prepare(self, tried: Mapping[str, Estimate]) -> None:
        """Before each of its trials, it is told how the attacks have done in theirs."""

    @abstractmethod
    def play(self, hands: int, seed: int) -> Gain: ...

    def __call__(self, batch: tuple[int, int]) -> Gain:
        return self.play(*batch)

    def measure(
        self,
        processes: Processes,
        seed: int,
        hands: int | None = None,
        seconds: float = 0.0,
        estimate: Estimate | None = None,
        update: Update = lambda done, note: None,
    ) -> Estimate:
        """Play `hands`, or without them for `seconds`, and add that to any `estimate` so far."""
        estimate, start = estimate or Estimate(), time.monotonic()
        count = max(-(-(hands or 0) // self.BATCH), min((hands or 0) // 2, LEAST_BATCHES), 2)

        def share_done(batches: int) -> float:
            return batches / count if hands else min(batches / count, (time.monotonic() - start) / max(seconds, 1e-9))

        def batches() -> Iterator[tuple[int, int]]:
            for number in itertools.takewhile(lambda number: share_done(number) < 1, itertools.count()):
                size = self.BATCH if hands is None else max(hands // count + (number < hands % count), 1)
                yield size, seed_key(seed, f"batch {number}")

        for played, gain in enumerate(processes.map(self, batches()), 1):
            estimate.add(gain)
            update(share_done(played), f"{estimate.mean:+.1f} ± {estimate.margin:.1f} bb/100")
        return estimate


def needs_of_a_walk(target: Agent, rules: Rules) -> str | None:
    """A walk of the public tree asks about each set of cards in one order only."""
    in_any_order = "an agent that plays the same cards alike in any order"
    return Attack.needs(target, rules) or (in_any_order if minds_card_order(blueprint_of(target), rules) else None)


def sizes_of(actions: Actions) -> list[float] | str | None:
    """As plain data; None in limit, which has no choice of sizes."""
    sizes = actions.bet_sizes
    return None if actions.rules.betting == "limit" else sizes if isinstance(sizes, str) else list(sizes)


def play_match(attacker: Agent, target: Agent, rules: Rules, hands: int, seed: int) -> Gain:
    """Against a table of the target, with luck taken out."""
    results = tournament({"attacker": attacker}, rules, hands, seed, field={"target": target})
    for failure in results["failures"]:
        raise ValueError(failure["error"])
    standing = results["standings"][0]
    return Gain(standing["hands"], standing["bb_per_100"] * standing["hands"] / 100)

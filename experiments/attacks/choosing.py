"""Which attacks to make on an agent."""

from collections.abc import Sequence

from omaha_agents import SearchAgent
from omaha_env import Agent, Rules
from omaha_env.game import BetSizes
from omaha_env.plumbing import one_of
from omaha_experiments.attacks.attack import Attack, SampledAttack
from omaha_experiments.attacks.best_response import BestResponse, BestResponseWithRiver
from omaha_experiments.attacks.exact import Exact
from omaha_experiments.attacks.registry import ATTACKS, METHODS
from omaha_experiments.attacks.river_best_response import RiverBestResponse
from omaha_experiments.attacks.rollout import Rollout, RolloutWithRiver

Methods = Sequence[str] | None
_WITH_RIVER: dict[type[Attack], type[SampledAttack]] = {BestResponse: BestResponseWithRiver, Rollout: RolloutWithRiver}
_PARTS = {method: (method,) for method in METHODS} | {kind.METHOD: kind.PARTS for kind in _WITH_RIVER.values()}
_EXACT_IN_A_MINUTE = 25_000_000  # information sets, against a small network


def _unless_named(target: Agent, rules: Rules, bet_sizes: BetSizes | None, minutes: float, quick: bool) -> list[str]:
    if rules.is_small and Exact.needs(target, rules) is None:
        size = Exact(target, rules, bet_sizes).size
        if size.complete and size.work <= _EXACT_IN_A_MINUTE * max(minutes, 0.1):
            return [Exact.METHOD]
    searches = isinstance(target, SearchAgent) and Attack.needs(target, rules) is None
    if searches and not quick and rules.seats == 2 and rules.first_street != "river":
        return [BestResponse.METHOD, RiverBestResponse.METHOD, Rollout.METHOD]
    if (quick or searches) and RiverBestResponse.needs(target, rules) is None:
        return [RiverBestResponse.METHOD]
    return [method for method in METHODS if method != Exact.METHOD]


def choose_attacks(
    methods: Methods,
    target: Agent,
    rules: Rules,
    bet_sizes: BetSizes | None = None,
    minutes: float = 2.0,
    quick: bool = False,
) -> tuple[list[Attack], list[str]]:
    """Those of `methods` that can be used, and a note on any that cannot.

    Without `methods`: exact if it takes about `minutes` or less, and otherwise all the rest, or one that is `quick`.
    """
    if methods is None:
        wanted = _unless_named(target, rules, bet_sizes, minutes, quick)
    else:
        names = [methods] if isinstance(methods, str) else methods
        wanted = [part for name in names for part in _PARTS[one_of(name, _PARTS, "A method")]]
    lacking = {method: ATTACKS[method].needs(target, rules) for method in METHODS if method in wanted}
    notes = []
    for need in dict.fromkeys(filter(None, lacking.values())):
        *others, last = (method for method in lacking if lacking[method] == need)
        notes.append(f"{', '.join(others)} and {last} need {need}." if others else f"{last} needs {need}.")
    if not (kinds := [ATTACKS[method] for method, need in lacking.items() if need is None]):
        raise ValueError(" ".join(notes) or f"Give at least one method: {', '.join(METHODS)}.")
    if Exact in kinds and bet_sizes is None:  # so that it bounds the others
        bet_sizes = Exact.SIZES
    searches = isinstance(target, SearchAgent)  # which at a larger table may begin in the middle of a river
    if RiverBestResponse in kinds and rules.first_street != "river" and not (searches and rules.seats > 2):
        kinds += [combined for early, combined in _WITH_RIVER.items() if early in kinds]
        kinds = [kind for kind in kinds if not (searches and kind in _WITH_RIVER)]  # each river would take a solve
    if searches and Rollout in kinds and not rules.is_small:
        notes.append(
            "rollout would need a solve for every deal that it plays out; at two seats there is rollout+river."
        )
        if not (kinds := [kind for kind in kinds if kind is not Rollout]):
            raise ValueError(notes[-1])
    attacks = [kind(target, rules, bet_sizes) for kind in kinds]
    for attack in attacks:
        if isinstance(attack, Exact):
            attack.check_size()
    return attacks, notes

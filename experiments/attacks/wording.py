"""The results of attacks in words, for the terminal and the report alike. Those of format 1 may lack later keys."""

from collections.abc import Mapping
from typing import Any

Results = Mapping[str, Any]


def found_something(attack: Results) -> bool:
    return attack["ci95"][0] > 0


def headline(results: Results) -> str | None:
    if (bound := results.get("bound")) is None:
        return None
    target, method, won, (low, high) = results["target"], bound["method"], bound["bb_per_100"], bound["ci95"]
    if method == "exact":
        return f"A best response wins exactly {won:z.2f} bb/100 from {target}{_menu(bound['bet_sizes'])}."
    if not found_something(bound):
        return f"The most promising attack, {method}, found nothing against {target} on fresh deals."
    figure = f"{won:.1f} ± {(high - low) / 2:.1f} bb/100"
    return f"{target} can be beaten by at least {figure}: {method} wins that on fresh deals."


def _menu(sizes: list[float] | str | None) -> str:
    if not isinstance(sizes, list):
        return "" if sizes is None else ", with raises of any size"
    fractions = f", and {', '.join(f'{size:g}' for size in sizes)} of the pot" if sizes else ""
    return f", with these raises: the smallest, the largest{fractions}"


def remark(attack: Results) -> str:
    remarks = [] if found_something(attack) else ["found nothing"]
    return ", ".join(remarks + ([] if attack.get("fresh_deals", True) else ["trial only"]))


def is_doubtful(attack: Results) -> bool:
    """A trial is short by design, and is marked as one."""
    return attack["too_short"] and attack.get("fresh_deals", True)


def with_leaks(results: Results) -> Results | None:
    """The bound if it says where the target leaks, and otherwise the best of the attacks that do."""
    attacks = sorted(results["attacks"], key=lambda attack: (attack != results.get("bound"), -attack["ci95"][0]))
    return next((attack for attack in attacks if attack.get("leaks") and found_something(attack)), None)

"""A study's arms, in the order in which the page and the figure both show them."""

from collections.abc import Mapping
from typing import Any

RESULT = "result"


def ranked(results: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Best first. Arms that trained nothing keep their order, and those with no finished seed come last."""
    return sorted(results["arms"], key=lambda arm: (not arm["figures"], -arm["figures"].get(RESULT, {}).get("mean", 0)))


def figure_names(results: Mapping[str, Any]) -> list[str]:
    """The main one first."""
    return list(dict.fromkeys(name for arm in ranked(results) for name in arm["figures"]))


def is_attack(name: str) -> bool:
    return name.startswith("lost to ")


def unit(results: Mapping[str, Any], name: str) -> str:
    return "bb/100" if is_attack(name) else results["unit"]


def extents(results: Mapping[str, Any], name: str) -> list[list[float]]:
    """For each arm that has the figure, the values that an axis must hold."""
    figures = [arm["figures"][name] for arm in results["arms"] if name in arm["figures"]]
    return [[*(figure["ci95"] or ()), *figure["by_seed"].values()] for figure in figures]

"""A study's results: each arm's mean, with an interval across its seeds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from omaha_experiments.attacks.in_training import EXPLOITABILITY
from omaha_experiments.spreadsheets import csv_text
from omaha_experiments.studies.arms import Arm
from omaha_experiments.tournaments.estimates import t95
from omaha_experiments.tournaments.standings import interval, rounded

BySeed = dict[int, dict[str, Any]]  # the results of an arm's finished runs


def _margin(values: Sequence[float]) -> float:
    return t95(len(values)) * float(np.std(values, ddof=1)) / len(values) ** 0.5


def _across_seeds(values: Sequence[float]) -> dict[str, Any]:
    """One seed gives no interval."""
    mean = np.mean(values)
    return {"mean": rounded(mean), "ci95": interval(mean, _margin(values)) if len(values) > 1 else None}


def _figures(results: dict[str, Any]) -> dict[str, float]:
    """What one run measured, by name. The first is its main result."""
    figures, standings = {}, results.get("standings", [])
    unit = "roi" if standings and "roi" in standings[0] else "bb_per_100"
    alone = "train" in results
    for row in sorted(standings, key=lambda row: row["agent"]):
        figures["result" if alone else row["agent"]] = row[unit]
    for cell in results.get("cross_table", []) if alone else []:
        figures[f"vs {cell['opponent']}"] = cell[unit]
    if len(results.get("attacks", [])) > 1 and "bound" in results:
        figures["lost to the best attack"] = results["bound"]["bb_per_100"]
    return figures | {f"lost to {attack['method']}": attack["bb_per_100"] for attack in results.get("attacks", [])}


def _curve(metrics: list[list[dict[str, float]]], is_wanted: Callable[[str], bool]) -> list[dict[str, Any]]:
    """The mean over the wanted columns, at each evaluation that every seed had, and at the last of each.

    Seeds that play whole hands are evaluated at slightly different counts of decisions, so those are averaged too.
    """
    by_seed = []
    for rows in metrics:
        wanted = ((row["decisions"], [value for name, value in row.items() if is_wanted(name)]) for row in rows)
        by_seed.append([(decisions, float(np.mean(values))) for decisions, values in wanted if values])
    count = min(map(len, by_seed), default=0)
    points = [np.array([own[at] for own in by_seed]).T for at in ([*range(count - 1), -1] if count else [])]
    return [{"decisions": round(decisions.mean())} | _across_seeds(values.tolist()) for decisions, values in points]


def summarise_arm(arm: Arm, finished: BySeed, metrics: list[list[dict[str, float]]]) -> dict[str, Any]:
    figures: dict[str, dict[str, float]] = defaultdict(dict)
    for seed, results in finished.items():
        for name, value in _figures(results).items():
            figures[name][str(seed)] = value
    return {
        "arm": arm.name,
        "settings": arm.settings,
        "seeds": len(finished),
        "figures": {name: _across_seeds(list(own.values())) | {"by_seed": own} for name, own in figures.items()},
        "curve": _curve(metrics, lambda name: name.startswith("vs/")),
        EXPLOITABILITY: _curve(metrics, lambda name: name == EXPLOITABILITY),
    }


def verdicts(arms: list[dict[str, Any]], unit: str) -> list[str]:
    """Compares neighbours seed by seed, since the runs of one seed were scored on the same deals."""
    scored = [(arm["arm"], arm["figures"]["result"]) for arm in arms if "result" in arm["figures"] and arm["seeds"] > 1]
    sentences = [f"{arm['arm']} has only one seed, so it has no interval." for arm in arms if arm["seeds"] == 1]
    for (upper, ours), (lower, theirs) in pairwise(sorted(scored, key=lambda pair: -pair[1]["mean"])):
        gaps = [value - theirs["by_seed"][seed] for seed, value in ours["by_seed"].items() if seed in theirs["by_seed"]]
        if len(gaps) < 2:
            sentences.append(f"{upper} and {lower} have too few seeds in common to be compared.")
            continue
        gap, margin = float(np.mean(gaps)), _margin(gaps)
        verdict = f"{upper} is ahead of {lower} by" if gap > margin else f"{upper} and {lower} cannot be told apart:"
        sentences.append(f"{verdict} {gap:.1f} ± {margin:.1f} {unit}.")
    return sentences


def summary_csv(arms: list[dict[str, Any]], failures: list[dict[str, Any]]) -> str:
    rows = []
    for arm in arms:
        failed = sum(failure["arm"] == arm["arm"] for failure in failures)
        for name, figure in (arm["figures"] or {"result": {}}).items():
            low, high = figure.get("ci95") or (None, None)
            row = {"arm": arm["arm"], "figure": name, "mean": figure.get("mean"), "ci95_low": low, "ci95_high": high}
            rows.append(row | {"seeds": arm["seeds"], "failed": failed})
    return csv_text(["arm", "figure", "mean", "ci95_low", "ci95_high", "seeds", "failed"], rows)

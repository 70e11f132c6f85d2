"""A study's results: each arm's mean, with an interval across its seeds."""

from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from itertools import pairwise
from typing import Any

import numpy as np

from omaha_experiments.attacks.in_training import EXPLOITABILITY
from omaha_experiments.config.schema import TRAINED
from omaha_experiments.studies.records import AXES, Record
from omaha_experiments.studies.views import BEST_ATTACK, RESULT, decisions_axis, is_attack, main_figure
from omaha_experiments.tournaments.estimates import t95
from omaha_experiments.tournaments.standings import interval, rounded


def _margin(values: Sequence[float]) -> float:
    return t95(len(values)) * float(np.std(values, ddof=1)) / len(values) ** 0.5


def _across_seeds(values: Sequence[float]) -> dict[str, Any]:
    """One seed gives no interval."""
    mean = np.mean(values)
    return {"mean": rounded(mean), "ci95": interval(mean, _margin(values)) if len(values) > 1 else None}


def _scores(results: dict[str, Any], failed: Set[str]) -> dict[str, float]:
    """Each ranked agent's. An opponent that failed in any run counts in none, so that the means can be compared."""
    standings = results.get("standings", [])
    unit = "roi" if standings and "roi" in standings[0] else "bb_per_100"
    scores = {row["agent"]: row[unit] for row in sorted(standings, key=lambda row: row["agent"])}
    cells = results.get("cross_table", [])
    if "train" in results:  # outside a study its opponents are ranked too, and perhaps its own snapshots
        scores = {agent: score for agent, score in scores.items() if agent == TRAINED}
        cells = [cell for cell in cells if cell["agent"] == TRAINED]
        failed = {*failed, *(cell["opponent"] for cell in cells if cell["opponent"].startswith("snapshot/"))}
    if results.get("kind") != "ring" and any(cell["opponent"] in failed for cell in cells):
        sound = [cell for cell in cells if cell["opponent"] not in failed]
        met = {agent: [cell[unit] for cell in sound if cell["agent"] == agent] for agent in scores}
        scores = {agent: rounded(np.mean(own)) for agent, own in met.items() if own}
    if "train" not in results:
        return scores
    return dict(zip([RESULT], scores.values(), strict=False)) | {
        f"vs {cell['opponent']}": cell[unit] for cell in cells if not cell["opponent"].startswith("snapshot/")
    }


def _figures(results: dict[str, Any], metrics: list[dict[str, float]], failed: Set[str]) -> dict[str, float]:
    """What one run measured, by name."""
    figures, attacks = _scores(results, failed), results.get("attacks", [])
    if len(attacks) > 1 and "bound" in results:
        figures[BEST_ATTACK] = results["bound"]["bb_per_100"]
    figures |= {f"lost to {attack['method']}": attack["bb_per_100"] for attack in attacks}
    if (method := results.get("train", {}).get("attack")) and metrics and EXPLOITABILITY in metrics[-1]:
        figures.setdefault(f"lost to {method}", metrics[-1][EXPLOITABILITY])
    return figures


def _curve(metrics: list[list[dict[str, float]]], is_wanted: Callable[[str], bool]) -> list[dict[str, Any]]:
    """The mean over the wanted columns, at each evaluation that every seed had, and at the last of each.

    Seeds that play whole hands are evaluated at slightly different counts of decisions, so those are averaged too.
    """
    by_seed = [[row for row in rows if any(map(is_wanted, row))] for rows in metrics]
    count, curve = min(map(len, by_seed), default=0), []
    for rows in ([own[at] for own in by_seed] for at in ([*range(count - 1), -1] if count else [])):
        place = {axis: float(np.mean([row[axis] for row in rows])) for axis in AXES if all(axis in row for row in rows)}
        place = {axis: round(value, 2) if axis == "seconds" else round(value) for axis, value in place.items()}
        means = [float(np.mean([value for name, value in row.items() if is_wanted(name)])) for row in rows]
        curve.append(place | _across_seeds(means))
    return curve


def summarise_arm(records: Sequence[Record], failed: Set[str] = frozenset()) -> dict[str, Any]:
    """From the arm's runs. `failed` are the agents that failed anywhere in the study."""
    first, sound = records[0], [record for record in records if record.error is None]
    figures: dict[str, dict[str, float]] = defaultdict(dict)
    for record in sound:
        for name, value in _figures(record.results, record.metrics, failed).items():
            figures[name][str(record.seed)] = value
    metrics = [record.metrics for record in sound]
    return ({"game": first.game} if first.game else {}) | {
        "arm": first.arm,
        "settings": first.varied,
        "seeds": len(sound),
        "figures": {name: _across_seeds(list(own.values())) | {"by_seed": own} for name, own in figures.items()},
        "curve": _curve(metrics, lambda name: name.startswith("vs/")),
        EXPLOITABILITY: _curve(metrics, lambda name: name == EXPLOITABILITY),
    }


def verdicts(arms: list[dict[str, Any]], unit: str) -> list[str]:
    """Compares neighbours seed by seed, since the runs of one seed were scored on the same deals."""
    name = main_figure({"arms": arms})
    sign, unit = (-1, f"bb/100 {name}") if is_attack(name) else (1, unit)
    is_main = name == RESULT or is_attack(name)  # and not one of several agents
    scored = [
        (arm["arm"], arm["figures"][name]) for arm in arms if is_main and name in arm["figures"] and arm["seeds"] > 1
    ]
    sentences = [f"{arm['arm']} has only one seed, so it has no interval." for arm in arms if arm["seeds"] == 1]
    for (upper, ours), (lower, theirs) in pairwise(sorted(scored, key=lambda pair: -sign * pair[1]["mean"])):
        gaps = [value - theirs["by_seed"][seed] for seed, value in ours["by_seed"].items() if seed in theirs["by_seed"]]
        if len(gaps) < 2:
            sentences.append(f"{upper} and {lower} have too few seeds in common to be compared.")
            continue
        gap, margin = sign * float(np.mean(gaps)), _margin(gaps)
        verdict = f"{upper} is ahead of {lower} by" if gap > margin else f"{upper} and {lower} cannot be told apart:"
        sentences.append(f"{verdict} {gap:.1f} ± {margin:.1f} {unit}.")
    return sentences


def _failures(records: Sequence[Record]) -> list[dict[str, Any]]:
    """A run that failed has no figures. One in which an agent failed has those of the others."""
    failures = []
    for record in records:
        where = ({"game": record.game} if record.game else {}) | {"arm": record.arm, "seed": record.seed}
        fouls = [] if record.error else record.results.get("failures", [])
        failures += [where | {"error": record.error}] * bool(record.error)
        failures += [where | {"agent": foul["agent"], "error": foul["error"]} for foul in fouls]
    return failures


def _warnings(arms: list[dict[str, Any]], records: Sequence[Record]) -> list[str]:
    warnings = []
    for key in ("curve", EXPLOITABILITY):
        lacking = [arm["arm"] for arm in arms if arm["seeds"] and not arm[key]]
        if lacking and any(arm[key] for arm in arms):
            what = "learning curve" if key == "curve" else "curve of exploitability"
            warnings.append(f"There is no {what} for {', '.join(lacking)}: see train.evaluation.")
    if decisions_axis({"arms": arms}) != "played" and len({r.settings.get("train.algorithm") for r in records}) > 1:
        warnings.append(
            "Some runs did not count the decisions of all seats, so the curves go by each learner's own, which are "
            "every seat's for some algorithms and one seat's for others. Compare them by time."
        )
    return warnings


def summarise(records: Sequence[Record]) -> dict[str, Any]:
    """The body of a study's results. Arms are compared within each game."""
    in_freezeouts = all((record.settings.get("rules.session") or {}).get("kind") == "freezeout" for record in records)
    unit, failures = "per cent of the buy-in" if in_freezeouts else "bb/100", _failures(records)
    results: dict[str, Any] = {"unit": unit, "arms": [], "verdicts": [], "warnings": [], "failures": failures}
    for game in dict.fromkeys(record.game for record in records):
        own = [record for record in records if record.game == game]
        failed = {failure["agent"] for failure in failures if "agent" in failure and failure.get("game", "") == game}
        names = dict.fromkeys(record.arm for record in own)
        arms = [summarise_arm([record for record in own if record.arm == name], failed) for name in names]
        results["arms"] += arms
        for key, sentences in (("verdicts", verdicts(arms, unit)), ("warnings", _warnings(arms, own))):
            results[key] += [f"In {game}: {sentence}" if game else sentence for sentence in sentences]
    return results

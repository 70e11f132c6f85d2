"""A tally as plain data: what `--json` prints and `results.json` holds."""

from itertools import pairwise
from typing import Any

import numpy as np

from omaha_experiments.tournaments.batch import COUNTED
from omaha_experiments.tournaments.estimates import Rates
from omaha_experiments.tournaments.hand_story import hand_story
from omaha_experiments.tournaments.nash import nash_mix
from omaha_experiments.tournaments.tally import Tally

_LEAST_SESSIONS, _LEAST_DEALS = 30, 500
_LEAST_TELLING = 15  # samples that the variance must rest on
_MOST_CIRCLES = 5


def rounded(value: Any) -> float:
    return round(float(value), 4) + 0.0  # no negative zero


def interval(mean: Any, margin: Any) -> list[float]:
    return [rounded(mean - margin), rounded(mean + margin)]


def _rate(rates: Rates, index: Any, name: str = "bb_per_100", bounds: str = "ci95") -> dict[str, Any]:
    return {name: rounded(rates.mean[index]), bounds: interval(rates.mean[index], rates.margin[index])}


def position_names(seats: int) -> list[str]:
    if seats == 2:
        return ["button", "big blind"]
    later = [{1: "cutoff", 2: "hijack"}.get(seats - place, f"early {place - 2}") for place in range(3, seats)]
    return ["button", "small blind", "big blind", *later]


def _style(tally: Tally, agent: int) -> dict[str, Any]:
    counts = dict(zip(COUNTED, tally.counts[agent], strict=True))

    def share(part: str, *wholes: str) -> float | None:
        whole = sum(counts[name] for name in wholes)
        return rounded(counts[part] / whole) if whole else None

    by_position = {
        name: _rate(tally.by_position, (agent, place)) | {"hands": int(hands)}
        for place, name in enumerate(position_names(tally.plan.rules.seats))
        if (hands := tally.by_position.bottom[agent, place])
    }
    has_preflop = tally.plan.rules.first_street == "preflop"
    return {
        "entered": share("vpip", "hands") if has_preflop else None,
        "raised_preflop": share("pfr", "hands") if has_preflop else None,
        "aggression": share("postflop_raises", "postflop_raises", "postflop_calls"),
        "showdowns": share("showdown", "hands"),
        "scoops": share("scoop", "showdown"),
        "quartered": share("quartered", "showdown"),
        "by_position": by_position,
    }


def _standing(tally: Tally, agent: int) -> dict[str, Any]:
    row = {"agent": tally.plan.labels[agent], **_rate(tally.win_rates, agent)}
    row |= {"hands": int(tally.win_rates.bottom[agent]), "plain": _rate(tally.plain_win_rates, agent)}
    if tally.plan.freezeout:
        places = tally.places[agent]
        row |= _rate(tally.scores, agent, "roi", "roi_ci95") | {"freezeouts": round(places.sum())}
        row["places"] = [rounded(share) for share in places / places.sum()]
        row["mean_place"] = rounded(np.average(np.arange(1, len(places) + 1), weights=places))
    return row | {"style": _style(tally, agent)}


def _cross_table(tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    """Each ranked agent's score against each entrant, and its margin. In a ring, the difference of their scores."""
    if tally.plan.kind == "ring":
        return tally.spread.mean[:, None] - tally.spread.mean, tally.spread.difference_margins()
    means, margins = np.zeros((2, len(tally.plan.labels), len(tally.plan.labels)))
    for match, rates in tally.head_to_head.items():
        first, second = match.entrants
        means[first, second], means[second, first] = rates.mean, -rates.mean
        margins[first, second] = margins[second, first] = rates.margin
    return means, margins


def _verdicts(tally: Tally, order: list[int], unit: str) -> list[str]:
    """Neighbours in the standings whose order may be chance."""
    labels, means, margins = tally.plan.labels, tally.spread.mean, tally.spread.difference_margins()
    return [
        f"{labels[upper]} and {labels[lower]} cannot be told apart: "
        f"they differ by {gap:.1f} ± {margins[upper, lower]:.1f} {unit}."
        for upper, lower in pairwise(order)
        if (gap := abs(means[upper] - means[lower])) <= margins[upper, lower] + 1e-9
    ]


def _circles(labels: tuple[str, ...], beats: np.ndarray) -> list[str]:
    circles = np.argwhere(beats[:, :, None] & beats[None] & beats.T[:, None, :])
    named = ([labels[agent] for agent in circle] for circle in circles[circles.argmin(1) == 0][:_MOST_CIRCLES])
    return [f"Play goes in a circle: {a} beats {b}, {b} beats {c}, and {c} beats {a}." for a, b, c in named]


def too_short(tally: Tally) -> str | None:
    """Why the intervals cannot be trusted, if they cannot."""
    plan = tally.plan
    sessions = plan.freezeout or plan.hands_a_table > 1
    least, what = (_LEAST_SESSIONS, "rounds of sessions") if sessions else (_LEAST_DEALS, "deals")
    if tally.rounds < least:
        reason = f"it has {tally.rounds:,} {what}, and needs at least {least}"
    elif tally.spread.telling_samples().min() < (_LEAST_TELLING / 3 if sessions else _LEAST_TELLING):
        reason = "a few large results decide it"
    else:
        return None
    return f"This match is too short for its intervals to be trusted: {reason}. Play more hands."


def summarise(tally: Tally) -> dict[str, Any]:
    plan, labels = tally.plan, tally.plan.labels
    order = np.argsort(-tally.scores.mean.round(9), kind="stable").tolist()
    rows = [_standing(tally, agent) for agent in order]
    means, margins = _cross_table(tally)
    verdicts = _verdicts(tally, order, "per cent of the buy-in" if plan.freezeout else "bb/100")
    if plan.kind == "round-robin":
        mix = nash_mix(means)
        for row, agent in zip(rows, order, strict=True):
            rating = means[agent] @ mix
            row["nash"] = {"rating": rounded(rating), "ci95": interval(rating, margins[agent] @ mix)}
            row["nash"]["weight"] = rounded(mix[agent])
        verdicts += _circles(labels, means > margins + 1e-9)
    opponents = range(plan.ranked, len(labels)) if plan.kind == "field" else order
    cross_table = [
        {"agent": labels[own], "opponent": labels[other], "roi" if plan.freezeout else "bb_per_100": rounded(mean)}
        | {"ci95": interval(mean, margins[own, other])}
        for own in order
        for other, mean in zip(opponents, means[own, opponents], strict=True)
        if own != other
    ]
    hands, won = np.hsplit(np.array([0 * tally.curve.total, *tally.curve.points, tally.curve.total]), 2)
    return {
        "rounds": tally.rounds,
        "standings": rows,
        "cross_table": cross_table,
        "verdicts": verdicts,
        "warnings": [warning] if (warning := too_short(tally)) else [],
        "winnings": {
            labels[agent]: {"hands": hands[:, agent].astype(int).tolist(), "bb": won[:, agent].round(1).tolist()}
            for agent in order
        },
        "biggest_hands": [hand_story(*played) for played in tally.biggest],
    }

"""A tally as plain data: what `--json` prints and `results.json` holds."""

from itertools import pairwise
from typing import Any

import numpy as np

from omaha_experiments.tournaments.hand_story import hand_story
from omaha_experiments.tournaments.nash import nash_mix
from omaha_experiments.tournaments.referee import MOST_MOVES
from omaha_experiments.tournaments.score import COUNTED
from omaha_experiments.tournaments.tally import Estimate, Tally

_LEAST_SESSIONS, _LEAST_DEALS = 30, 500
_LEAST_TELLING = 15  # samples that the variance must rest on
_MOST_CIRCLES = 5
_ROUNDING = 1e-5  # more than terms of luck, which are 32-bit, can leave between equal agents


def rounded(value: Any) -> float:
    return round(float(value), 4) + 0.0  # no negative zero


def interval(mean: Any, margin: Any) -> list[float]:
    return [rounded(mean - margin), rounded(mean + margin)]


def _rate(rates: Estimate, index: Any, name: str = "bb_per_100", bounds: str = "ci95") -> dict[str, Any]:
    return {name: rounded(rates.mean[index]), bounds: interval(rates.mean[index], rates.margin[index])}


def position_names(seats: int) -> list[str]:
    if seats == 2:
        return ["button", "big blind"]
    later = [{1: "cutoff", 2: "hijack"}.get(seats - place, f"early {place - 2}") for place in range(3, seats)]
    return ["button", "small blind", "big blind", *later]


def _style(tally: Tally, positions: Estimate, agent: int) -> dict[str, Any]:
    counts = dict(zip(COUNTED, tally.counts[agent], strict=True))

    def share(part: str, *wholes: str) -> float | None:
        whole = sum(counts[name] for name in wholes)
        return rounded(counts[part] / whole) if whole else None

    by_position = {
        name: _rate(positions, (agent, place)) | {"hands": int(hands)}
        for place, name in enumerate(position_names(tally.plan.rules.seats))
        if (hands := positions.bottom[agent, place])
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


def _standing(tally: Tally, estimates: dict[str, Estimate], agent: int) -> dict[str, Any]:
    row = {"agent": tally.plan.labels[agent], **_rate(estimates["win_rates"], agent)}
    row |= {"hands": int(estimates["win_rates"].bottom[agent]), "plain": _rate(estimates["plain_win_rates"], agent)}
    if tally.plan.freezeout:
        places = tally.places[agent]
        row |= _rate(estimates["scores"], agent, "roi", "roi_ci95") | {"freezeouts": round(places.sum())}
        row["places"] = [rounded(share) for share in places / places.sum()]
        row["mean_place"] = rounded(np.average(np.arange(1, len(places) + 1), weights=places))
    return row | {"style": _style(tally, estimates["by_position"], agent)}


def _cross_table(tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    """Each ranked agent's score against each entrant, and its margin. In a ring, the difference of their scores."""
    if tally.plan.kind == "ring":
        return tally.differences()
    means = np.zeros((len(tally.plan.labels), len(tally.plan.labels)))
    margins = np.where(np.eye(len(means)), 0, np.inf)  # where a stop kept two from meeting
    for match, rates in tally.head_to_head.items():
        first, second = match.entrants
        means[first, second], means[second, first] = rates.mean, -rates.mean
        margins[first, second] = margins[second, first] = rates.margin
    return means, margins


def _verdicts(tally: Tally, order: list[int], unit: str) -> list[str]:
    """Neighbours in the standings whose order may be chance."""
    labels, (gaps, margins) = tally.plan.labels, tally.differences()
    return [
        f"{labels[upper]} and {labels[lower]} cannot be told apart: "
        f"they differ by {gap:.1f} ± {margins[upper, lower]:.1f} {unit}."
        for upper, lower in pairwise(order)
        if (gap := abs(gaps[upper, lower])) <= margins[upper, lower] + _ROUNDING
    ]


def _circles(labels: tuple[str, ...], beats: np.ndarray) -> list[str]:
    circles = np.argwhere(beats[:, :, None] & beats[None] & beats.T[:, None, :])
    named = ([labels[agent] for agent in circle] for circle in circles[circles.argmin(1) == 0][:_MOST_CIRCLES])
    return [f"Play goes in a circle: {a} beats {b}, {b} beats {c}, and {c} beats {a}." for a, b, c in named]


def too_short(tally: Tally) -> str | None:
    """Why the intervals cannot be trusted, if they cannot."""
    for stratum, part in tally.parts.items():
        sessions = tally.plan.freezeout or stratum.hands_a_table > 1
        least, what = (_LEAST_SESSIONS, "rounds of sessions") if sessions else (_LEAST_DEALS, "deals")
        if part.rounds < least:
            reason = f"it has {part.rounds:,} {what}, and needs at least {least}"
        elif part.spread.telling_samples().min() < (_LEAST_TELLING / 3 if sessions else _LEAST_TELLING):
            reason = "a few large results decide it"
        else:
            continue
        more = "freezeouts" if tally.plan.freezeout else "hands"
        return f"This match is too short for its intervals to be trusted: {reason}. Play more {more}."
    return None


def _capped(tally: Tally) -> str | None:
    names = [
        label for label, hands in zip(tally.plan.labels, tally.counts[:, COUNTED.index("capped")], strict=True) if hands
    ]
    text = (
        f"Hands went past {MOST_MOVES:,} moves, after which raises were played as calls: those of {', '.join(names)}."
    )
    return text if names else None


def summarise(tally: Tally) -> dict[str, Any]:
    plan, labels = tally.plan, tally.plan.labels
    estimates = {name: tally.estimate(name) for name in ("win_rates", "plain_win_rates", "scores", "by_position")}
    order = np.argsort(-estimates["scores"].mean.round(5), kind="stable").tolist()
    order = [agent for agent in order if estimates["scores"].bottom[agent]]
    rows = [_standing(tally, estimates, agent) for agent in order]
    means, margins = _cross_table(tally)
    verdicts = _verdicts(tally, order, "per cent of the buy-in" if plan.freezeout else "bb/100")
    if plan.kind == "round-robin" and np.isfinite(margins).all():
        mix = nash_mix(means)
        for row, agent in zip(rows, order, strict=True):
            rating = means[agent] @ mix
            row["nash"] = {"rating": rounded(rating), "ci95": interval(rating, margins[agent] @ mix)}
            row["nash"]["weight"] = rounded(mix[agent])
        verdicts += _circles(labels, means > margins + _ROUNDING)
    opponents = range(plan.ranked, len(labels)) if plan.kind == "field" else order
    cross_table = [
        {"agent": labels[own], "opponent": labels[other], "roi" if plan.freezeout else "bb_per_100": rounded(mean)}
        | {"ci95": interval(mean, margins[own, other])}
        for own in order
        for other, mean in zip(opponents, means[own, opponents], strict=True)
        if own != other and margins[own, other] < np.inf
    ]
    hands, won = tally.winnings()
    return {
        "rounds": sum(part.rounds for part in tally.parts.values()),
        "standings": rows,
        "cross_table": cross_table,
        "verdicts": verdicts,
        "warnings": [warning for warning in (too_short(tally), _capped(tally)) if warning],
        "winnings": {
            labels[agent]: {"hands": hands[:, agent].astype(int).tolist(), "bb": won[:, agent].round(1).tolist()}
            for agent in order
        },
        "biggest_hands": [
            hand_story(hand, plan.rules, [labels[agent] for agent in hand["players"]]) for hand in tally.biggest
        ],
    }

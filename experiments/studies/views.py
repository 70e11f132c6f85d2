"""A study's results as the page, the figures and the tables all show them."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from omaha_experiments.attacks.in_training import EXPLOITABILITY

Results = Mapping[str, Any]
RESULT, BEST_ATTACK = "result", "lost to the best attack"
AXIS_NAMES = {
    "played": "Decisions, by all seats",
    "decisions": "Decisions, by the learner's seats",
    "seconds": "Seconds of training",
}


def by_game(results: Results) -> list[tuple[str, Results]]:
    games = dict.fromkeys(arm.get("game", "") for arm in results.get("arms", []))
    return [
        (game, {**results, "arms": [arm for arm in results["arms"] if arm.get("game", "") == game]}) for game in games
    ]


def is_attack(name: str) -> bool:
    return name.startswith("lost to ")


def figure_names(results: Results) -> list[str]:
    """The main one first: the strongest attack where training measured exploitability, and otherwise the result."""
    names = list(dict.fromkeys(name for arm in results["arms"] for name in arm["figures"]))
    attacks = ["lost to exact", BEST_ATTACK, *filter(is_attack, names)]
    leading = [*attacks * any(arm.get(EXPLOITABILITY) for arm in results["arms"]), RESULT]
    return list(dict.fromkeys([*[name for name in leading if name in names][:1], *names]))


def main_figure(results: Results) -> str:
    return next(iter(figure_names(results)), RESULT)


def ranked(results: Results) -> list[dict[str, Any]]:
    """Best first. Arms that trained nothing keep their order, and those with no finished seed come last."""
    name = main_figure(results)
    sign = 1 if is_attack(name) else -1 if name == RESULT else 0
    return sorted(
        results["arms"],
        key=lambda arm: (name not in arm["figures"], sign * arm["figures"].get(name, {}).get("mean", 0)),
    )


def names(results: Results) -> list[str]:
    """Of the arms, each once, in the order in which they take their colours."""
    return list(dict.fromkeys(arm["arm"] for _, game in by_game(results) for arm in ranked(game)))


def unit(results: Results, name: str) -> str:
    return "bb/100" if is_attack(name) else results["unit"]


def extents(results: Results, name: str) -> list[list[float]]:
    """For each arm that has the figure, the values that an axis must hold."""
    figures = [arm["figures"][name] for arm in results["arms"] if name in arm["figures"]]
    return [[*(figure["ci95"] or ()), *figure["by_seed"].values()] for figure in figures]


def _is_known(results: Results, axis: str) -> bool:
    return all(
        axis in point for arm in results["arms"] for point in (*arm.get("curve", []), *arm.get(EXPLOITABILITY, []))
    )


def decisions_axis(results: Results) -> str:
    """Learners count different seats as their own, so curves go by the decisions of all seats if every run has them."""
    return "played" if _is_known(results, "played") else "decisions"


def axes(results: Results) -> list[str]:
    """What curves can be drawn against."""
    return [decisions_axis(results), *["seconds"] * _is_known(results, "seconds")]


class Grid(NamedTuple):
    """The main figure of arms that differ in two settings."""

    keys: list[str]  # of the rows, and of the columns
    rows: list[str]
    columns: list[str]
    cells: dict[tuple[str, str], dict[str, Any]]
    figure: str

    def merit(self, cell: Mapping[str, Any]) -> float:
        """From 0 for the worst mean to 1 for the best."""
        means = [other["mean"] for other in self.cells.values()]
        share = (cell["mean"] - min(means)) / (max(means) - min(means) or 1)
        return 1 - share if is_attack(self.figure) else share


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def grid(results: Results) -> Grid | None:
    arms, name = results["arms"], main_figure(results)
    every = dict.fromkeys(key for arm in arms for key in arm["settings"])
    values = {key: [as_text(arm["settings"].get(key, "unset")) for arm in arms] for key in every}
    if len(keys := [key for key, own in values.items() if len({*own}) > 1]) != 2:
        return None
    places = list(zip(values[keys[0]], values[keys[1]], strict=True))
    rows, columns = (list(dict.fromkeys(values[key])) for key in keys)
    cells = {place: arm["figures"][name] for place, arm in zip(places, arms, strict=True) if name in arm["figures"]}
    is_grid = len(places) == len({*places}) == len(rows) * len(columns)
    return Grid(keys, rows, columns, cells, name) if is_grid and cells else None

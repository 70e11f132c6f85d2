"""A study's figures as a LaTeX table, in which users' text stays text."""

from collections.abc import Mapping, Sequence
from typing import Any

from omaha_env.plumbing import printable
from omaha_experiments.studies import views

_WORDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"}
_WORDS |= {"<": "textless", ">": "textgreater", "|": "textbar"}  # which the default font encoding lacks
_ESCAPES = str.maketrans(
    {char: f"\\{word}{{}}" for char, word in _WORDS.items()}
    | {char: f"\\{char}" for char in "#$%&_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # at the start of a row, they would be read as part of the last one's end
)


def escape(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(figure: Mapping[str, Any] | None) -> str:
    if figure is None:
        return "--"
    margin = rf" \pm {figure['ci95'][1] - figure['mean']:.1f}" if figure["ci95"] else ""
    return f"${round(figure['mean'], 1) + 0.0:.1f}{margin}$"


def latex_table(results: Mapping[str, Any]) -> str:
    """A `tabular` for each game."""
    lines = [rf"% Needs \usepackage{{booktabs}}. Means in {results['unit']}, with 95% intervals across seeds."]
    for game, own in views.by_game(results):
        names = views.figure_names(own)
        lines += [rf"\begin{{tabular}}{{l{'r' * (len(names) + 1)}}}", r"\toprule"]
        lines += [_row([*map(escape, [game or "Arm", *names]), "Seeds"]), r"\midrule"]
        for arm in views.ranked(own):
            lines.append(_row([escape(arm["arm"]), *(_cell(arm["figures"].get(n)) for n in names), str(arm["seeds"])]))
        lines += [r"\bottomrule", r"\end{tabular}", ""]
    return "\n".join(lines)

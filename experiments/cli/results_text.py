"""Results as tables for the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from omaha_env.plumbing import encodable, printable
from omaha_experiments.attacks import wording
from omaha_experiments.cli.app import console
from omaha_experiments.studies import views

_KINDS = {"round-robin": "Round robin", "ring": "Ring games", "field": "Each agent against the field"}
_STYLES = {
    "entered": "Entered",
    "raised_preflop": "Raised pre-flop",
    "aggression": "Aggression",
    "showdowns": "Showdowns",
    "scoops": "Scoops",
    "quartered": "Quartered",
}
_WIDEST_CROSS_TABLE = 8


def _cell(text: str) -> Text:
    """Text that any terminal can show, and that none will act on."""
    return Text(encodable(printable(text), console().encoding))


def _say(text: str) -> None:
    console().print(_cell(text), soft_wrap=True)  # so that a path is never cut in two


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(_cell(heading), justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    _say("")
    _say(title)
    console().print(table)


def _interval(bounds: Sequence[float] | None) -> str:
    return "" if bounds is None else f"{bounds[0]:+z.1f} to {bounds[1]:+z.1f}"


def _with_margin(value: float, bounds: Sequence[float] | None, digits: int = 1) -> str:
    return f"{value:+z.{digits}f}" + ("" if bounds is None else f" ±{(bounds[1] - bounds[0]) / 2:.{digits}f}")


def _standing(row: dict[str, Any], luck: str) -> dict[str, str]:
    cells = {"Agent": row["agent"]}
    if "roi" in row:
        cells |= {"ROI %": f"{row['roi']:+z.1f}", "95% interval": _interval(row["roi_ci95"])}
        cells |= {"Won": f"{row['places'][0]:.0%}", "Mean place": f"{row['mean_place']:.2f}"}
        return cells | {"bb/100": _with_margin(row["bb_per_100"], row["ci95"]), "Freezeouts": f"{row['freezeouts']:,}"}
    cells |= {"bb/100": f"{row['bb_per_100']:+z.1f}", "95% interval": _interval(row["ci95"])}
    if luck == "corrected":
        cells["Uncorrected"] = _with_margin(row["plain"]["bb_per_100"], row["plain"]["ci95"])
    if "nash" in row:
        cells["Nash rating"] = f"{row['nash']['rating']:+z.1f}"
    return cells | {"Hands": f"{row['hands']:,}"}


def _cross_table(results: dict[str, Any]) -> None:
    cells = {(cell["agent"], cell["opponent"]): cell for cell in results["cross_table"]}
    agents = [row["agent"] for row in results["standings"]]
    opponents = list(dict.fromkeys(other for _, other in cells)) if results["kind"] == "field" else agents
    if len(opponents) > _WIDEST_CROSS_TABLE or len(cells) <= 2:
        return

    def entry(cell: dict[str, Any] | None) -> str:
        return "" if cell is None else _with_margin(cell["roi" if "roi" in cell else "bb_per_100"], cell["ci95"], 0)

    title = "The row's result less the column's" if results["kind"] == "ring" else "What the row wins from the column"
    _table(title, ["", *opponents], ([own, *(entry(cells.get((own, other))) for other in opponents)] for own in agents))


def _tournament(results: dict[str, Any]) -> None:
    rows = [_standing(row, results["luck"]) for row in results["standings"]]
    _table(f"{_KINDS[results['kind']]}: {results['game']}", list(rows[0]), (list(row.values()) for row in rows))
    _cross_table(results)
    keys = [key for key in _STYLES if any(row["style"][key] is not None for row in results["standings"])]
    styles = (
        [row["agent"], *("" if row["style"][key] is None else f"{row['style'][key]:.0%}" for key in keys)]
        for row in results["standings"]
    )
    _table("How each plays", ["", *(_STYLES[key] for key in keys)], styles)
    if timing := results.get("timing"):
        _table("Bots' time", ["", "ms a decision"], ([row["agent"], f"{row['ms_a_decision']:,g}"] for row in timing))


def _targets(results: dict[str, Any]) -> None:
    bounds = ((own["target"], own["bound"]) for own in results["targets"])
    rows = (
        [name, own["method"], f"{own['bb_per_100']:+z.1f}", _interval(own["ci95"]), wording.remark(own)]
        for name, own in bounds
    )
    _table("What each loses to its best attack", ["Agent", "Method", "bb/100", "95% interval", ""], rows)


def _attacks(results: dict[str, Any]) -> None:
    if headline := wording.headline(results):
        _say("")
        _say(headline)
    rows = (
        [own["method"], f"{own['bb_per_100']:+z.1f}", _interval(own["ci95"]), f"{own['hands']:,}", wording.remark(own)]
        for own in sorted(results["attacks"], key=lambda attack: -attack["bb_per_100"])
    )
    _table(
        f"Attacks on {results['target']}: {results['game']}", ["Method", "bb/100", "95% interval", "Hands", ""], rows
    )
    if attack := wording.with_leaks(results):
        _leaks(attack)


def _leaks(attack: Mapping[str, Any]) -> None:
    def figure(row: dict[str, Any]) -> str:
        return _with_margin(row["bb_per_100"], None if attack["method"] == "exact" else row["ci95"])

    rows = []
    for street, total in attack["streets"].items():
        rows.append([street, "any", "", figure(total)])
        rows += [
            ["", leak["move"], leak["better"], figure(leak)] for leak in attack["leaks"] if leak["street"] == street
        ]
    _table(f"Where it leaks, by {attack['method']}", ["Street", "Its move", "A better one", "bb/100"], rows)


def _training_notes(attack: dict[str, Any]) -> list[str]:
    curve = ", ".join(f"{point['bb_per_100']:+z.0f}" for point in attack.get("curve", []))
    notes = (
        [f"best-response learned from {attack['decisions']:,} decisions. On the way it won, roughly: {curve}."]
        if curve
        else []
    )
    return notes + ([f"It is saved in {attack['agent']}."] if "agent" in attack else [])


def _study(results: dict[str, Any]) -> None:
    def entry(figure: dict[str, Any] | None) -> str:
        return "" if figure is None else _with_margin(figure["mean"], figure["ci95"])

    for game, own in views.by_game(results):
        names, title = views.figure_names(own), f"{results['unit']}, with 95% intervals across seeds"
        rows = ([arm["arm"], *(entry(arm["figures"].get(n)) for n in names), str(arm["seeds"])] for arm in own["arms"])
        _table(f"{game}: {title}" if game else f"In {title}", ["Arm", *names, "Seeds"], rows)


def _failure(failure: dict[str, Any]) -> str:
    if "arm" in failure:
        arm = failure["arm"] + (f" in {failure['game']}" if "game" in failure else "")
        who = f"{failure['agent']} is left out of the arm {arm}, where it" if "agent" in failure else f"The arm {arm}"
        return f"{who} failed with seed {failure['seed']}: {failure['error']}"
    text, hand = f"{failure['agent']} failed and is left out: {failure['error']}", failure["hand"]
    if hand is None:
        return text
    held = (
        "at the end of a hand" if hand["seat"] is None else f"in seat {hand['seat']} with {hand['holes'][hand['seat']]}"
    )
    return f"{text.removesuffix('.')}. It was {held}, board [{hand['board']}], after the moves {hand['moves']}."


def show(results: dict[str, Any], *last_words: str) -> None:
    for key, section in (("standings", _tournament), ("targets", _targets), ("attacks", _attacks), ("arms", _study)):
        if results.get(key):
            section(results)
    short = [attack["method"] for attack in results.get("attacks", []) if wording.is_doubtful(attack)]
    notes = [note for key in ("verdicts", "warnings", "attack_notes") for note in results.get(key, [])]
    notes += [note for attack in results.get("attacks", []) for note in _training_notes(attack)]
    notes += [f"The {method} match is too short for its interval to be trusted." for method in short]
    notes += [*map(_failure, results.get("failures", [])), *last_words]
    for note in [""] * bool(notes) + notes:
        _say(note)

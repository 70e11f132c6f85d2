"""The folder that a tournament saves to, and goes on from."""

from pathlib import Path
from typing import Any

from omaha_experiments.report import write_report
from omaha_experiments.run_folder import RESULTS, differences, is_unused, locked, read_json, write_json
from omaha_experiments.spreadsheets import standings_csv, write_csv
from omaha_experiments.stopping import Stopped
from omaha_experiments.tournaments.director import FORMAT, hold
from omaha_experiments.tournaments.roster import Roster
from omaha_experiments.tournaments.settings import Settings
from omaha_experiments.tournaments.store import MATCHES

_SETTINGS = "tournament.json"


def _refuse_strangers(folder: Path, wanted: dict[str, Any]) -> None:
    advice = "Choose another folder for --out, or remove this one."
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Choose a folder for --out.")
    if (folder / _SETTINGS).exists():
        if changed := differences(read_json(folder / _SETTINGS), wanted):
            raise ValueError(f"{folder} is not empty: its tournament differs in {', '.join(changed)}. {advice}")
    elif not is_unused(folder):
        raise ValueError(f"{folder} is not empty, and holds no tournament to go on with. {advice}")


def _write(folder: Path, results: dict[str, Any], settings: Settings) -> None:
    write_json(folder / RESULTS, results)
    write_csv(folder / "standings.csv", standings_csv(results["standings"]))
    write_report(folder / "report.html", results, title=folder.resolve().name, log=settings.log)


def hold_in_folder(folder: Path, roster: Roster, settings: Settings) -> dict[str, Any]:
    """The entrants and the length may differ from last time, but not the game."""
    folder = folder.absolute()  # an agent in this process may change the working folder
    wanted = {"format": FORMAT, "rules": settings.rules.to_dict(), "field": roster.has_field}
    wanted |= {name: getattr(settings, name) for name in ("seed", "luck", "memory_hands")}
    _refuse_strangers(folder, wanted)
    with locked(folder):
        _refuse_strangers(folder, wanted)
        write_json(folder / _SETTINGS, wanted)
        is_finished = not read_json(folder / RESULTS).get("stopped", not (folder / RESULTS).exists())
        try:
            results = hold(roster, settings, folder / MATCHES)
        except Stopped as stopped:
            if stopped.results and not is_finished:
                _write(folder, stopped.results, settings)
            raise
        _write(folder, results, settings)
    return results

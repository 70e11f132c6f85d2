"""`omaha tournament`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from omaha_agents import trusted_code
from omaha_experiments.cli.app import AsJson, Seed, TrustCode, app
from omaha_experiments.cli.outcome import Scheduler, Workers, conclude
from omaha_experiments.cli.quiet import prints_to_stderr
from omaha_experiments.cli.rule_flags import count_flag, with_rule_flags

_AGENTS = (
    "[label=] and a built-in name, a run or agent folder, bot.py, package:Class, or a folder of bots or snapshots."
)


def _write_files(results: dict[str, Any], out: Path) -> None:
    from omaha_env.plumbing import write_whole
    from omaha_experiments.report import write_report
    from omaha_experiments.run_folder import RESULTS, write_json
    from omaha_experiments.spreadsheets import standings_csv

    write_json(out / RESULTS, results)
    write_whole(out / "standings.csv", standings_csv(results["standings"]))
    write_report(out / "report.html", results, title=out.resolve().name)


@app.command()
@with_rule_flags
def tournament(
    agents: Annotated[list[str], typer.Argument(help=_AGENTS.replace("[", r"\["), show_default=False)],
    rule_fields: dict[str, Any],
    hands: Annotated[
        int | None, count_flag("For each agent, counting each replay of a deal; 20,000 by default.")
    ] = None,
    precision: Annotated[float | None, typer.Option(help="Play until every interval is within ± this.")] = None,
    freezeouts: Annotated[int | None, count_flag("For each agent, in a freezeout series; 1,000 by default.")] = None,
    field: Annotated[list[str] | None, typer.Option(help="Each agent plays alone against a table of this one.")] = None,
    luck: Annotated[str, typer.Option(help="corrected, replayed or plain.")] = "corrected",
    memory_hands: Annotated[int, typer.Option(help="Hands in a session, where agents have memory.")] = 100,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for results.json, standings.csv and report.html.")
    ] = None,
    log: Annotated[Path | None, typer.Option(help="Add every hand to this PHH file as it is played.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    trust_code: TrustCode = False,
    as_json: AsJson = False,
) -> None:
    """Rank agents: a round robin at two seats, ring games at more."""
    from omaha_experiments.entrants import Broken, load_entrants, rules_for
    from omaha_experiments.tournaments import director

    if out is not None and out.exists() and any(out.iterdir()):
        raise ValueError(f"{out} is not empty. Choose another folder for --out, or remove this one.")
    with prints_to_stderr(), trusted_code(trust_code):
        broken: dict[str, str] = {}
        entrants = load_entrants(agents, broken)
        rules = rules_for(entrants, rule_fields)
        if out is not None:
            out.mkdir(parents=True, exist_ok=True)
        results = director.tournament(
            entrants | {label: Broken(reason) for label, reason in broken.items()},
            rules,
            hands,
            seed,
            field=field or None,
            precision=precision,
            freezeouts=freezeouts,
            luck=luck,
            memory_hands=memory_hands,
            workers=workers,
            scheduler=scheduler,
            log=log,
            progress=True,
        )
    if out is not None:
        _write_files(results, out)
    conclude(results, as_json, *([] if out is None else [f"The report is {out / 'report.html'}"]))

"""`omaha tournament`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from omaha_agents import trusted_code
from omaha_experiments.cli.app import AsJson, Seed, TrustCode, app
from omaha_experiments.cli.outcome import Scheduler, Workers, conclude, until_stopped
from omaha_experiments.cli.quiet import prints_to_stderr
from omaha_experiments.cli.rule_flags import count_flag, with_rule_flags

_AGENTS = (
    "[label=] and a built-in name, a run or agent folder, bot.py, package:Class, or a folder of bots or snapshots."
)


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
    time_limit: Annotated[float, typer.Option(help="Seconds that a bot may take over one decision.")] = 60,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the results and report, and to go on from after a stop.")
    ] = None,
    log: Annotated[Path | None, typer.Option(help="Add every hand to this PHH file as it is played.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    trust_code: TrustCode = False,
    as_json: AsJson = False,
) -> None:
    """Rank agents: a round robin at two seats, ring games at more."""
    from omaha_experiments.tournaments.director import hold_in
    from omaha_experiments.tournaments.roster import Roster
    from omaha_experiments.tournaments.settings import Settings

    with (
        until_stopped(as_json),
        prints_to_stderr(),
        trusted_code(trust_code),
        Roster(agents, field or None, time_limit) as roster,
    ):
        rules, length = roster.rules(**rule_fields), (hands, freezeouts, precision)
        settings = Settings(rules, seed, *length, luck, memory_hands, workers, scheduler, log, progress=True)
        results = hold_in(out, roster, settings)
    conclude(results, as_json, *([] if out is None else [f"The report is {out / 'report.html'}"]))

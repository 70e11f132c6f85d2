"""`omaha profile`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from omaha_agents import agent_folder, trusted_code
from omaha_env.plumbing import printable, short_name
from omaha_experiments.cli.app import AsJson, Seed, TrustCode, app, print_json
from omaha_experiments.cli.outcome import slug
from omaha_experiments.cli.quiet import prints_to_stderr
from omaha_experiments.cli.rule_flags import count_flag, with_rule_flags
from omaha_experiments.plain_text import show, table, wrapped

_OUT = "The folder for profile.html; by default one under runs/, or a run's own for its own game."


@app.command()
@with_rule_flags
def profile(
    agent: Annotated[str, typer.Argument(help="A built-in name, a run or agent folder, bot.py or package:Class.")],
    rule_fields: dict[str, Any],
    beside: Annotated[str | None, typer.Argument(help="Another agent, whose statistics are shown too.")] = None,
    against: Annotated[str | None, typer.Option(help="Play one seat at a table of this agent, and not itself.")] = None,
    hands: Annotated[int | None, count_flag("By default 40,000, or as many as take half a minute.")] = None,
    out: Annotated[Path | None, typer.Option(help=_OUT)] = None,
    log: Annotated[Path | None, typer.Option(help="Add the hands of the statistics to this PHH file.")] = None,
    seed: Seed = 0,
    trust_code: TrustCode = False,
    as_json: AsJson = False,
) -> None:
    """Write a page on how an agent plays: statistics, charts, an audit and its hands."""
    from omaha_experiments.entrants import one_agent, rules_for
    from omaha_experiments.profiles import profile as profiles

    with prints_to_stderr(), trusted_code(trust_code):
        entry = one_agent(agent)
        is_run = agent_folder(Path(agent)) == Path(agent, "agent") and not (rule_fields or against)
        out = out or (Path(agent) if is_run else Path("runs", "profiles", slug(entry[0])))
        rules = rules_for(dict([entry]), rule_fields)
        found = profiles.profile(
            entry, rules, hands, seed, beside=beside, against=against, out=out, log=log, progress=True
        )
    print_json(found) if as_json else show([*_lines(found), "", f"Open {printable(out / profiles.PAGE)}"])


def _lines(found: dict[str, Any]) -> Iterator[str]:
    from omaha_experiments.report.profile_tables import STATISTICS, figure, opponents

    yield from wrapped(f"{found['agent']} in {found['game']}: {opponents(found)}")
    columns = found["statistics"]
    if beside := found["beside"]:
        columns = {
            short_name(found["agent"]): columns["all"],
            short_name(beside["agent"]) + " ": beside["statistics"]["all"],
        }
    rows = (
        [title, *(" ".join(figure(name, own[name])) for own in columns.values())]
        for name, (title, _) in STATISTICS.items()
        if found["statistics"]["all"][name]["samples"] and (found["against"] or not (beside and "bb_per_100" in name))
    )
    yield from table(["", *columns], rows)
    leaks = [check for check in found["audit"] if check["found"]]
    yield from wrapped("", "The audit found:" if leaks else "The audit found nothing.")
    for check in leaks:
        yield from wrapped(f"- {check['title']}: {check['words']}", indent="  ")
        yield from wrapped(*(f"    {spot['words']}" for spot in check["spots"][:3]), indent="      ")
    yield from wrapped(*[""] * bool(found["notes"]), *found["notes"])

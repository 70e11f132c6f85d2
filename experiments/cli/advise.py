"""`omaha advise`."""

from typing import Annotated, Any

import typer

from omaha_agents import trusted_code
from omaha_experiments.cli.app import AsJson, Seed, TrustCode, app, print_json
from omaha_experiments.cli.quiet import prints_to_stderr
from omaha_experiments.cli.rule_flags import count_flag, with_rule_flags
from omaha_experiments.plain_text import show

Advisor = Annotated[str, typer.Option("--agent", help="Whose opinion: a built-in name, a folder, or your own code.")]


@app.command()
@with_rule_flags
def advise(
    hole: Annotated[str, typer.Argument(help="The four cards of the seat to act, such as As2s9c9d.")],
    rule_fields: dict[str, Any],
    board: Annotated[str, typer.Option(metavar="CARDS", help="The cards dealt so far.", show_default=False)] = "",
    moves: Annotated[str, typer.Option(help="Every seat's moves so far, as in 'raise 30, call, check'.")] = "",
    agent: Advisor = "champion",
    deals: Annotated[int | None, count_flag("Play each move out this often; by default, as the spot needs.")] = None,
    seed: Seed = 0,
    trust_code: TrustCode = False,
    as_json: AsJson = False,
) -> None:
    """Ask an agent about one decision."""
    from omaha_experiments.coaching import advice, text
    from omaha_experiments.entrants import one_agent, rules_for

    with prints_to_stderr(), trusted_code(trust_code):
        entry = one_agent(agent)
        rules = rules_for(dict([entry]), rule_fields)
        found = advice.advise(hole, board, moves, entry, rules, seed=seed, deals=deals)
    print_json(found) if as_json else show(text.advice_lines(found))

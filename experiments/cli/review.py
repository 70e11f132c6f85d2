"""`omaha review`."""

from pathlib import Path
from typing import Annotated

import typer

from omaha_agents import trusted_code
from omaha_experiments.cli.advise import Advisor
from omaha_experiments.cli.app import AsJson, Seed, TrustCode, app, print_json
from omaha_experiments.cli.outcome import Workers
from omaha_experiments.cli.quiet import prints_to_stderr
from omaha_experiments.cli.rule_flags import count_flag
from omaha_experiments.plain_text import show

_FILES = "PHH or PokerStars hand histories, or folders of them."


@app.command()
def review(
    files: Annotated[list[Path], typer.Argument(metavar="FILE ...", help=_FILES, show_default=False, readable=False)],
    player: Annotated[
        str | None, typer.Option(help="Whose decisions; by default, whoever was dealt the cards.")
    ] = None,
    agent: Advisor = "champion",
    hands: Annotated[int | None, count_flag("Only the first so many hands; 20,000 at most.")] = None,
    top: Annotated[int, typer.Option(min=0, help="How many mistakes to show.")] = 10,
    every: Annotated[bool, typer.Option("--all", help="Show every decision, with the ranges.")] = False,
    seed: Seed = 0,
    workers: Workers = None,
    trust_code: TrustCode = False,
    as_json: AsJson = False,
) -> None:
    """Have an agent go through a player's hands, and list the costliest decisions first."""
    from omaha_experiments.coaching import review as reviews
    from omaha_experiments.coaching.text import review_lines

    with prints_to_stderr(), trusted_code(trust_code):
        found = reviews.review(
            files, player, agent, hands=hands or reviews.MAX_HANDS, seed=seed, workers=workers, progress=True
        )
    print_json(found) if as_json else show(review_lines(found, None if every else top))

"""`omaha run`."""

from pathlib import Path
from typing import Annotated

import typer

from omaha_agents import trusted_code
from omaha_experiments.cli.app import AsJson, TrustCode, app
from omaha_experiments.cli.outcome import Scheduler, Workers, conclude, until_stopped
from omaha_experiments.cli.quiet import prints_to_stderr


@app.command()
def run(
    config: Annotated[str, typer.Argument(help="A YAML file, a run folder, or a name from `omaha configs`.")],
    overrides: Annotated[list[str] | None, typer.Argument(help="key=value, such as train.decisions=1e6.")] = None,
    out: Annotated[Path | None, typer.Option(help="The run's folder; by default, under runs/.")] = None,
    seed: Annotated[int | None, typer.Option(help="Short for seed=N.")] = None,
    extend: Annotated[
        bool, typer.Option("--extend", help="Add budget to FOLDER, or seeds or arms to a study.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    trust_code: TrustCode = False,
    as_json: AsJson = False,
) -> None:
    """Train, rank and attack agents as a config says. The same command goes on with a run that was stopped."""
    from omaha_experiments import runs

    overrides = [*(overrides or []), *([] if seed is None else [f"seed={seed}"])]
    with until_stopped(as_json), prints_to_stderr(), trusted_code(trust_code):
        results = runs.run(config, out, overrides, workers=workers, scheduler=scheduler, progress=True, extend=extend)
    if "rank" not in results:  # under torchrun, the first worker speaks for all
        conclude(results, as_json, f"The run is in {results['folder']}; open report.html there.")

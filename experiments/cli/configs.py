"""`omaha configs`."""

from pathlib import Path
from typing import Annotated

import typer

from omaha_env.plumbing import one_of, printable
from omaha_experiments.cli.app import app, print_json


@app.command()
def configs(
    name: Annotated[str | None, typer.Argument(help="A shipped config to copy out.", show_default=False)] = None,
    to: Annotated[
        Path | None, typer.Argument(help="Where to copy it; NAME.yaml by default.", show_default=False)
    ] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema, for editors.")] = False,
    reference: Annotated[bool, typer.Option("--reference", help="Print every key, its default and meaning.")] = False,
) -> None:
    """List the shipped configs, or copy one out to edit."""
    from omaha_experiments.config.files import shipped
    from omaha_experiments.config.reference import json_schema, reference_page

    if schema:
        print_json(json_schema())
    elif reference:
        print(reference_page(), end="")
    elif name is None:
        for known, path in shipped().items():
            print(f"{known:<18}{path.read_text('utf-8').splitlines()[0].removeprefix('# ')}")
    else:
        source = shipped()[one_of(name.removesuffix(".yaml"), shipped(), "A shipped config")]
        target = Path(source.name) if to is None else to / source.name if to.is_dir() else to
        with target.open("xb") as file:
            file.write(source.read_bytes())
        print(printable(f"Edit {target}, then: omaha run {target}"))

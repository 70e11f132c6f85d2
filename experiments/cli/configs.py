"""`omaha configs`."""

from pathlib import Path
from typing import Annotated

import typer

from omaha_env.plumbing import one_of, printable
from omaha_experiments.cli.app import app, print_json

_OLD_NAMES = {"quickstart": "sb3"}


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
    from omaha_experiments.config.reference import json_schema, reference_page
    from omaha_experiments.config.shipped import shipped

    if schema:
        print_json(json_schema())
    elif reference:
        print(reference_page(), end="")
    elif name is None:
        width = max(map(len, shipped())) + 2
        for known, path in shipped().items():
            if known not in _OLD_NAMES:
                print(f"{known:<{width}}{path.read_text('utf-8').splitlines()[0].removeprefix('# ')}")
    else:
        name = one_of(name.removesuffix(".yaml"), shipped(), "A shipped config")
        source, file_name = shipped()[_OLD_NAMES.get(name, name)], f"{name}.yaml"
        target = Path(file_name) if to is None else to / file_name if to.is_dir() else to
        with target.open("xb") as file:
            file.write(source.read_bytes())
        print(printable(f"Edit {target}, then: omaha run {target}"))

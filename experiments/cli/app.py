"""What all commands share: the application, common flags, and how they print."""

import json
import sys
from typing import Annotated, Any

import typer
from rich.console import Console

from omaha_env.plumbing import printable

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Seed = Annotated[int, typer.Option(help="The same seed gives the same results.")]
TrustCode = Annotated[bool, typer.Option("--trust-code", help="Open agent folders that run their author's code.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]


@app.callback()
def omaha() -> None:
    """Train, rank and play Omaha Hi/Lo poker agents."""


def console(stderr: bool = False) -> Console:
    """A console that never reads text as markup. Pass users' text through `printable` as well."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))


def complain(message: str) -> None:
    print("omaha: " + "\n".join(printable(line) for line in message.split("\n")), file=sys.stderr)

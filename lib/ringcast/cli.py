"""The `ringcast` command. Heavy imports wait inside the commands, so that help is quick."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ringcast.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None)

Position = Annotated[str | None, typer.Option(help="Header of the position column.")]
Target = Annotated[str | None, typer.Option(help="Header of the settlement column.")]
Inputs = Annotated[str | None, typer.Option(help="Use only these inputs, separated by commas.")]
Ignore = Annotated[str | None, typer.Option(help="Columns to leave out, separated by commas.")]
Unit = Annotated[str | None, typer.Option(help="Unit of the settlement: mm, cm or m.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seed for all that is random.")]
Jobs = Annotated[int, typer.Option(min=1, help="How many cores to use.")]


@app.callback()
def ringcast() -> None:
    """A companion to two papers on the settlement that a tunnelling shield causes."""


def _reading_options(**options: Any) -> dict[str, Any]:
    """The options that were given, as keywords for `ringcast.read`."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & {"inputs", "ignore"}:
        given[name] = [header.strip() for header in given[name].split(",") if header.strip()]
    return given


def main() -> None:
    """Run the command line. A user's mistake ends with a message and status 2."""
    try:
        app()
    except (InputError, OSError) as error:
        print(f"ringcast: {error}", file=sys.stderr)
        sys.exit(2)

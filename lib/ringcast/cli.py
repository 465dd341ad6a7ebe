"""The `ringcast` command. Heavy imports wait inside the commands, so that help is quick."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ringcast.errors import InputError, NotebookError

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None)

CORES = min(os.cpu_count() or 1, 4)  # each may hold a copy of torch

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


@app.command()
def reproduce(
    out: Annotated[Path, typer.Option(help="Folder for the figures, tables and gallery.")],
    rings: Annotated[Path | None, typer.Option(help="A ring log for paper A.")] = None,
    markers: Annotated[Path | None, typer.Option(help="A ring log for paper B.")] = None,
    new_section: Annotated[Path | None, typer.Option(help="Paper B's second section.")] = None,
    only: Annotated[str, typer.Option(help="Notebook numbers, such as 03,04.")] = "",
    executed: Annotated[
        Path | None,
        typer.Option(help="Folder for the executed notebooks. [default: OUT/notebooks]"),
    ] = None,
    position: Position = None,
    target: Target = None,
    inputs: Inputs = None,
    ignore: Ignore = None,
    unit: Unit = None,
    seed: Seed = 0,
    jobs: Jobs = CORES,
) -> None:
    """Run the papers' notebooks, on your files or else on the simulated stand-ins."""
    from ringcast import reproduction

    given = {"rings": rings, "markers": markers, "new_section": new_section}
    reproduction.reproduce(
        out,
        {kind: path for kind, path in given.items() if path},
        only=only.replace(",", " ").split(),
        reading=_reading_options(
            position=position, target=target, inputs=inputs, ignore=ignore, unit=unit
        ),
        seed=seed,
        jobs=jobs,
        executed=executed,
    )
    typer.echo(f"Start with {out / 'README.md'}")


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
    except (InputError, OSError, NotebookError) as error:
        print(f"ringcast: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, NotebookError) else 2)

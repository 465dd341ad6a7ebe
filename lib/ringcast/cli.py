"""The `ringcast` command. Heavy imports wait inside the commands, so that help is quick."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import ringcast
from ringcast.errors import InputError, NotebookError
from ringcast.io.options import Options
from ringcast.parallel import ONE_THREAD, workers

app = typer.Typer(
    help=ringcast.__doc__,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

File = Annotated[Path, typer.Argument(help="A ring log, or one marker's series.")]
Out = Annotated[Path, typer.Option(help="Folder for the results.")]
Level = Annotated[float, typer.Option(help="Share of readings that a band should hold.")]
Seed = Annotated[int, typer.Option(min=0, max=2**30, help="Seed for all that is random.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="How many cores to use, if not all.")]
Scheduler = Annotated[str | None, typer.Option(help="Address of a Dask cluster to work on.")]
Limits = Annotated[
    list[float] | None, typer.Option(metavar="MM [MM]", help="One or two, in the file's sign.")
]
Report = Annotated[bool, typer.Option(help="Whether to write report.html.")]


class Command(TyperCommand):
    """A command that refuses an option given twice, and lets --limits take one value or two."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Check the arguments, then parse them as usual."""
        given = Counter(arg.partition("=")[0] for arg in args)
        for option in (each for each in self.params if each.opts[0].startswith("--")):
            if given[option.opts[0]] > 1 and (not option.multiple or option.name == "limits"):
                raise InputError(f"{option.opts[0]} is given twice, and takes only one.")
        if "--limits" in args:
            second = args.index("--limits") + 2
            if re.fullmatch(
                r"[-+]?([\d.]+(e[-+]?\d+)?|inf|nan)", "".join(args[second : second + 1])
            ):
                args = [*args[:second], "--limits", *args[second:]]
        return super().parse_args(ctx, args)


def _keyword(name: str, annotation: Any, default: Any = None) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


WORKERS = [_keyword("jobs", Jobs), _keyword("scheduler", Scheduler)]
READING = [
    _keyword(
        f.name,
        Annotated[f.type, typer.Option(f"--{f.name.replace('_', '-')}", **f.metadata)],
        f.default,
    )
    for f in fields(Options)
]


def reading_command(command: Callable[..., None]) -> Callable[..., None]:
    """Register a command with the reader's options added. Those given arrive as `reading`.

    A command that takes a seed computes, so it also gets --jobs and --scheduler.
    """

    @wraps(command)
    def run(jobs: int | None = None, scheduler: str | None = None, **given: Any) -> None:
        reading = {
            option.name: value
            for option in READING
            if (value := given.pop(option.name)) not in (None, []) and value is not False
        }
        with workers(jobs, scheduler):
            command(reading, **given)

    own = signature(command).parameters
    options = [*own.values()][1:] + WORKERS * ("seed" in own) + READING
    run.__signature__ = Signature(options)  # type: ignore[attr-defined]
    run.__annotations__ = {option.name: option.annotation for option in options}
    return app.command(cls=Command)(run)


@reading_command
def reproduce(
    reading: dict[str, Any],
    out: Out,
    rings: Annotated[Path | None, typer.Option(help="A ring log for paper A.")] = None,
    markers: Annotated[Path | None, typer.Option(help="A ring log for paper B.")] = None,
    new_section: Annotated[Path | None, typer.Option(help="Paper B's second section.")] = None,
    only: Annotated[str, typer.Option(help="Notebook numbers, such as 03,04.")] = "",
    executed: Annotated[
        Path | None, typer.Option(help="Folder for the notebooks, if not OUT/notebooks.")
    ] = None,
    authors_data: Annotated[
        bool,
        typer.Option("--authors-data", help="The files are the papers' own: judge their claims."),
    ] = False,
    seed: Seed = 0,
) -> None:
    """Run the papers' notebooks, on your files or else on the simulated stand-ins."""
    from ringcast.reproduce import reproduction

    given = {"rings": rings, "markers": markers, "new_section": new_section}
    files = {kind: path for kind, path in given.items() if path}
    numbers = only.replace(",", " ").split()
    reproduction.reproduce(
        out,
        files,
        only=numbers,
        reading=reading,
        seed=seed,
        executed=executed,
        authors_data=authors_data,
    )
    print(f"Start with {out / 'README.md'}")


@reading_command
def inspect(
    reading: dict[str, Any],
    file: File,
    out: Annotated[Path | None, typer.Option(help="Write the tidy table to this CSV file.")] = None,
) -> None:
    """Show what ringcast understands in a file."""
    from ringcast.report import inspection

    drive = ringcast.read(file, **reading)
    if out:
        inspection.write_tidy(drive, out)
    for topic, text in inspection.facts(drive).items():
        print(f"{topic + ':':13}{text}")


@reading_command
def backtest(
    reading: dict[str, Any],
    file: File,
    out: Out,
    start: Annotated[int, typer.Option(help="Readings before the first forecast.")] = 20,
    lead: Annotated[int, typer.Option(help="How many readings ahead each forecast is.")] = 1,
    level: Level = 0.9,
    models: Annotated[
        str, typer.Option(help="Also gcn, lstm, xgboost, ensemble, bngr.")
    ] = "last,mean,ringcast",
    seed: Seed = 0,
) -> None:
    """Forecast a drive's own past, one reading at a time, and score each model."""
    drive = ringcast.read(file, **reading)
    result = ringcast.backtest(drive, models, start=start, lead=lead, level=level, seed=seed)
    result.write(out)
    _tell(drive, [result.scores.round(3).to_string(index=False)], out)


@reading_command
def forecast(
    reading: dict[str, Any],
    file: File,
    out: Out,
    ahead: Annotated[int | None, typer.Option(help="Positions to add past the file's end.")] = None,
    level: Level = 0.9,
    limits: Limits = None,
    report: Report = True,
    seed: Seed = 0,
) -> None:
    """Forecast how much the ground will settle next. It uses one core, and nothing random."""
    from ringcast.report.wording import forecast as wording

    drive = ringcast.read(file, **reading)
    result = ringcast.forecast(drive, ahead=ahead, level=level, limits=limits)
    result.write(out, report)
    for line in wording.forecast_alarm(result):
        print(line)
    _tell(drive, [*wording.forecast_answer(result), wording.forecast_record(result)], out, report)


@reading_command
def select(
    reading: dict[str, Any], file: File, out: Out, report: Report = True, seed: Seed = 0
) -> None:
    """Find the settings that go with the settlement."""
    from ringcast.report.wording import selection as wording

    result = ringcast.select(ringcast.read(file, **reading), seed=seed)
    result.write(out, report)
    caution = 'Association is not cause, and "not selected" does not mean safe to change.'
    lines = [*wording.selection_answer(result), wording.selection_record(result), caution]
    _tell(result.drive, lines, out, report)


@reading_command
def monitor(
    reading: dict[str, Any],
    surveys: Annotated[list[Path], typer.Argument(help="Survey tables, or daily reports.")],
    out: Out,
    log: Annotated[Path | None, typer.Option(help="A dated ring log, to place the face.")] = None,
    as_of: Annotated[str | None, typer.Option(help="Use only what was known on this date.")] = None,
    ahead: Annotated[int, typer.Option(help="Days to forecast after the latest survey.")] = 14,
    level: Level = 0.9,
    limits: Limits = None,
    rate_limit: Annotated[float | None, typer.Option(help="In mm a day, either way.")] = None,
    diameter: Annotated[
        float | None, typer.Option(help="The bore's in m, for volume loss.")
    ] = None,
    report: Report = True,
    seed: Seed = 0,
) -> None:
    """Forecast every marker of a site, worst first. It uses one core, and no seed changes it."""
    from ringcast.report.wording import monitoring as wording

    options: dict[str, Any] = {"as_of": as_of, "ahead": ahead, "level": level}
    options |= {"limits": limits or None, "rate_limit": rate_limit, "diameter": diameter}
    result = ringcast.monitor(surveys, log, **options | reading)
    result.write(out, report)
    print(*wording.alarms(result), wording.verdict(result), sep="\n")
    lines = [*result.site.doubts, wording.survey(result), wording.worst(result)]
    _tell(result.drive, [*lines, wording.record(result)] if report else lines, out, report)


@app.command()
def example(
    out: Annotated[Path, typer.Argument(help="The CSV file to create.")],
    site: Annotated[
        bool, typer.Option("--site", help="Write surveys for monitor instead.")
    ] = False,
) -> None:
    """Write a simulated log of 500 rings, to try the other commands on."""
    from ringcast import resources
    from ringcast.datasets.shield_site import example_site
    from ringcast.io import output
    from ringcast.site import SIMULATED

    if out.exists():
        raise InputError(f"{out} exists already. Choose another name.")
    if site:
        output.write_csv(example_site().table(), out, caveat=SIMULATED)
        return
    with output.whole(out) as draft:
        draft.write_bytes((resources.DATA / "example_drive.csv").read_bytes())


def _tell(drive: Any, lines: list[str], out: Path, report: bool = False) -> None:
    print(f"Data: {drive.label}.", *drive.notes, *lines, sep="\n")
    print(f"See {out / 'report.html'}" if report else f"The tables are in {out}")


def main() -> None:
    """Run the command line. A user's mistake ends with a message and status 2."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    os.environ.update(ONE_THREAD)
    # nbformat loads jsonschema, which would spend a second on this optional checker of addresses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        app()
    except SystemExit as end:
        if end.code == 130:  # Ctrl-C: drafts are gone, and torch's threads would abort a usual exit
            os._exit(130)
        raise
    except (InputError, OSError, NotebookError) as error:
        print(f"ringcast: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, NotebookError) else 2)

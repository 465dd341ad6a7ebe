"""`python -m ringcast.audits [NAME...]` renews the named tables in `data/audit`, or all of them."""

from typing import Annotated

import typer

from ringcast.audits.experiments import EXPERIMENTS, renew
from ringcast.errors import InputError
from ringcast.parallel import workers


def main(
    names: Annotated[list[str] | None, typer.Argument(help=", ".join(EXPERIMENTS))] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
) -> None:
    """Rerun the experiments behind the ledger and the audits."""
    if unknown := set(names or ()) - set(EXPERIMENTS):
        raise typer.BadParameter(f"There is no experiment {', '.join(sorted(unknown))}.")
    chosen = [name for name in EXPERIMENTS if name in (names or EXPERIMENTS)]
    try:
        with workers(jobs, scheduler):
            for count, name in enumerate(chosen, 1):
                print(f"[{count}/{len(chosen)}] {name}", flush=True)
                renew(name)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None


if __name__ == "__main__":
    typer.run(main)

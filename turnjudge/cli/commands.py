"""The commands: thin shells over the public functions, which load only when they run."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import turnjudge
from turnjudge.choices import DEFAULT_ENGINE
from turnjudge.cli import options as o
from turnjudge.errors import log

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
TABLE = Path("features/turns.csv")


def _version(asked: bool) -> None:
    if asked:
        print(f"turnjudge {turnjudge.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    """Find which calls went wrong, and at which turn. Start with `turnjudge demo`."""


@app.command()
def extract(
    audio: Annotated[str, Argument(help="A recording, or a folder that is searched recursively.")],
    output: Annotated[Path, Option("--output", "-o", help="The table to write.")] = TABLE,
    turns: o.Turns = None,
    ratings: o.Ratings = None,
    customer: o.Customer = None,
    column: o.Columns = None,
    band: o.Band = "auto",
    features: o.Features = "paper",
    engine: o.Engine = DEFAULT_ENGINE,
    jobs: o.Jobs = None,
) -> None:
    """Write the turn table, with acoustic features on the customer's rows."""
    table = turnjudge.extract(
        audio,
        turns=turns,
        ratings=ratings,
        customer=customer,
        columns=o.column_map(column),
        band=band,
        features=features,
        engine=engine,
        jobs=jobs,
        output=output,
    )
    log.info("Wrote %s.", output)
    raise typer.Exit(1 if table.attrs["problems"] else 0)

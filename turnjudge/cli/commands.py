"""The command line's commands, in the order of its help. Each loads its public function only when it runs."""

from typing import Annotated

import typer

import turnjudge
from turnjudge.cli import demo, hmm, learning, recordings

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    learning.train,
    recordings.score,
    recordings.extract,
    learning.loso_eval,
    learning.rank,
    hmm.hmm_eval,
    hmm.show,
):
    app.command()(command)


def _version(asked: bool) -> None:
    if asked:
        print(f"turnjudge {turnjudge.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find which calls went wrong, and at which turn. Start with `turnjudge demo`."""

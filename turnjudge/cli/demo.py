"""The `demo` command, which runs other commands as a user would type them."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit

import turnjudge


def demo(
    context: Context,
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where the example goes.")] = Path("turnjudge-demo"),
) -> None:
    """Write a small synthetic example, train on it, score it and replay a call live, showing each command."""
    turnjudge.write_example(folder)
    print(f"{folder} holds synthetic calls to a voice bot, the bot's log, and a survey's ratings of most calls.")
    calls, model = folder / "calls", folder / "model.json"
    reading = ["--customer", "left", "--turns", folder / "bot-log.csv", "--ratings", folder / "ratings.csv"]
    for words in (
        ["train", calls, *reading, "-o", model],
        ["score", calls, *reading, "--model", model, "-o", folder / "scores"],
        ["replay", calls / "call-01.opus", *reading[:4], "--model", model],
    ):
        arguments = list(map(str, words))
        print(f"\n$ turnjudge {shlex.join(arguments)}", flush=True)
        if status := context.find_root().command.main(arguments, "turnjudge", standalone_mode=False):
            raise Exit(status)

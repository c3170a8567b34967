"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from turnjudge.choices import BandChoice, EngineName, FeatureSetName

_AUDIO = "Reading audio"

Turns = Annotated[
    Path | None,
    Option(
        help="Turn table. Default: turns.csv in the folder, else transcripts, else turns are found in the audio.",
        rich_help_panel=_AUDIO,
    ),
]
Ratings = Annotated[
    Path | None, Option(help="One row a call: call, and any of call_rating, speaker, customer and your own columns.")
]
Customer = Annotated[
    str | None,
    Option(
        metavar="WHO", help="left, right, only, first, second, or a name in the transcript.", rich_help_panel=_AUDIO
    ),
]
Band = Annotated[BandChoice, Option(help="auto is wide only if all the audio is.", rich_help_panel=_AUDIO)]
Features = Annotated[FeatureSetName, Option(help="Which features to measure.", rich_help_panel=_AUDIO)]
Engine = Annotated[EngineName, Option(help="What computes the contours.", rich_help_panel=_AUDIO)]
Jobs = Annotated[int | None, Option(min=1, help="Worker processes. Default: all usable cores.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME=HEADER", help="Read your column HEADER as NAME, such as call_rating=Q3."),
]


def column_map(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or []:
        if "=" not in pair:
            raise BadParameter(f"'{pair}' is not NAME=HEADER, such as call_rating=Q3.", param_hint="--column")
    return dict(pair.split("=", 1) for pair in pairs or [])

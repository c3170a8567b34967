"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from turnjudge.choices import DEFAULT_ENCODER, BandChoice, EngineName, FeatureSetName, LearnFrom, Topology

TABLE = Path("features/turns.csv")
MODEL = Path("model.json")
_AUDIO = "Reading audio"
_LEARNING = "Learning"

Table = Annotated[Path, Argument(help="A turn table, such as the one that `extract` writes.")]
Json = Annotated[bool, Option("--json", help="Print the results as JSON.")]
Turns = Annotated[
    Path | None,
    Option(
        help="Turn table or transcript. Default: turns.csv in the folder, else transcripts, else found turns.",
        rich_help_panel=_AUDIO,
    ),
]
Ratings = Annotated[
    list[Path] | None,
    Option(
        help="A row a call: call, and any of call_rating, speaker and your own columns. Repeat it, or give a folder."
    ),
]
Answers = Annotated[
    str | None,
    Option(metavar="WORST,...,BEST", help="The ratings' worded answers, unless they are common English ones."),
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Of text that is not Unicode, such as gbk or cp1253.")]
Customer = Annotated[
    str | None,
    Option(
        metavar="WHO",
        help="left, right, only, first, second, in, out, or a name in the transcript.",
        rich_help_panel=_AUDIO,
    ),
]
Band = Annotated[BandChoice, Option(help="auto is wide only if all the audio is.", rich_help_panel=_AUDIO)]
Features = Annotated[FeatureSetName, Option(help="Which features to measure.", rich_help_panel=_AUDIO)]
Engine = Annotated[EngineName, Option(help="What computes the contours.", rich_help_panel=_AUDIO)]
Encoder = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help=f"For --features neural: a Whisper model's name or folder. Default: {DEFAULT_ENCODER}.",
        rich_help_panel=_AUDIO,
    ),
]
Jobs = Annotated[int | None, Option(min=1, help="Worker processes. Default: all usable cores.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Measure on this Dask cluster, such as tcp://host:8786.", rich_help_panel=_AUDIO),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME=HEADER", help="Read your column HEADER as NAME, such as call_rating=Q3."),
]
Sources = Annotated[LearnFrom, Option(help="Turn labels, call ratings, or all there is.", rich_help_panel=_LEARNING)]
Shape = Annotated[Topology, Option(help="The rating HMM's shape.", rich_help_panel=_LEARNING)]
Scale = Annotated[
    tuple[float, float] | None,
    Option(metavar="LOW HIGH", help="The ratings' scale, if it is not 1 to 5.", rich_help_panel=_LEARNING),
]
Cut = Annotated[
    float | None,
    Option(help="This rating or less is dissatisfied. Default: the scale's middle.", rich_help_panel=_LEARNING),
]
TurnScale = Annotated[
    tuple[float, float] | None,
    Option(metavar="LOW HIGH", help="The turn ratings' scale, if it is another.", rich_help_panel=_LEARNING),
]
TurnCut = Annotated[float | None, Option(help="The turn ratings' cut, if it is another.", rich_help_panel=_LEARNING)]
Share = Annotated[
    float | None,
    Option(
        help="Without turn labels: the share of turns that are dissatisfied. Default: estimated from the call ratings.",
        rich_help_panel=_LEARNING,
    ),
]


def column_map(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or []:
        if "=" not in pair:
            raise BadParameter(f"'{pair}' is not NAME=HEADER, such as call_rating=Q3.", param_hint="--column")
    return dict(pair.split("=", 1) for pair in pairs or [])

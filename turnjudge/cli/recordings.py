"""The commands that work through a batch of recordings: `extract` and `score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import turnjudge
from turnjudge.choices import DEFAULT_ENGINE, AnnotationKind
from turnjudge.cli import options as o
from turnjudge.errors import log
from turnjudge.limits import REPORT_AUDIO_MB


def extract(
    audio: Annotated[str, Argument(help="A recording, or a folder that is searched recursively; also as a URL.")],
    output: Annotated[Path, Option("--output", "-o", help="The table: .csv, .tsv, .parquet, .arff, .jsonl.")] = o.TABLE,
    turns: o.Turns = None,
    ratings: o.Ratings = None,
    customer: o.Customer = None,
    column: o.Columns = None,
    answers: o.Answers = None,
    encoding: o.Encoding = None,
    band: o.Band = "auto",
    features: o.Features = "paper",
    encoder: o.Encoder = None,
    engine: o.Engine = DEFAULT_ENGINE,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Write the turn table, with acoustic features on the customer's rows."""
    table = turnjudge.extract(
        audio,
        turns=turns,
        ratings=ratings,
        customer=customer,
        columns=o.column_map(column),
        answers=answers,
        encoding=encoding,
        band=band,
        features=features,
        encoder=encoder,
        engine=engine,
        jobs=jobs,
        scheduler=scheduler,
        output=output,
        return_rows=False,
    )
    log.info("Wrote %s.", output)
    raise Exit(1 if table.attrs["problems"] else 0)


def score(
    source: Annotated[str, Argument(metavar="AUDIO_OR_TABLE", help="Recordings (file, folder or URL), or a table.")],
    model: Annotated[str, Option(help="A model from `train`, or `starter`.")] = str(o.MODEL),
    output: Annotated[Path, Option("--output", "-o", help="The folder for the tables and the report.")] = Path(
        "scores"
    ),
    turns: o.Turns = None,
    ratings: o.Ratings = None,
    customer: o.Customer = None,
    column: o.Columns = None,
    answers: o.Answers = None,
    encoding: o.Encoding = None,
    engine: o.Engine = DEFAULT_ENGINE,
    causal: Annotated[bool, Option("--causal", help="Judge each turn only by what came before it.")] = False,
    annotations: Annotated[AnnotationKind | None, Option(help="Also write files that open beside the audio.")] = None,
    private: Annotated[
        bool, Option("--private", help="Leave out audio, words, callers' ids and your own columns.")
    ] = False,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS", help="With --private: your columns that may stay, such as queue,date."),
    ] = None,
    forget_missing: Annotated[
        bool, Option("--forget-missing", help="Drop the results of recordings that are gone.")
    ] = False,
    audio_mb: Annotated[
        float, Option(min=0, help="The report holds the worst calls' audio, up to this many megabytes.")
    ] = REPORT_AUDIO_MB,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Judge every customer turn and every call, and write the tables and the report."""
    from turnjudge.cli.printing import print_scores

    scores = turnjudge.score(
        source,
        model,
        turns=turns,
        ratings=ratings,
        customer=customer,
        columns=o.column_map(column),
        answers=answers,
        encoding=encoding,
        engine=engine,
        causal=causal,
        annotations=annotations,
        private=private,
        keep=",".join(keep) if keep else (),
        forget_missing=forget_missing,
        audio_mb=audio_mb,
        jobs=jobs,
        scheduler=scheduler,
        output=output,
    )
    print_scores(scores)
    log.info("Open %s. The tables are beside it.", output / "report.html")
    raise Exit(1 if len(scores.problems) else 0)

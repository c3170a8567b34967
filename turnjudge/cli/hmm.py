"""The commands about the rating HMM: `hmm-eval` and `show`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import turnjudge
from turnjudge.choices import RATING_MODELS
from turnjudge.cli import options as o
from turnjudge.errors import log


def hmm_eval(
    table: Annotated[Path, Argument(help="A turn table with acts, overall ratings and some turn ratings.")],
    ratings: o.Ratings = None,
    column: o.Columns = None,
    answers: o.Answers = None,
    encoding: o.Encoding = None,
    rating: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Turn ratings to predict. Repeat it for several dimensions. Default: rating."),
    ] = None,
    call_rating: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Overall ratings to learn from, one for each --rating. Default: call_rating."),
    ] = None,
    model: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"Run only these (repeatable): {', '.join(RATING_MODELS)}.")
    ] = None,
    folds: Annotated[int, Option(help="Folds over the dialogues that have turn ratings.")] = 10,
    seed: Annotated[int, Option(help="Of the folds, the random starts and the random baseline.")] = 0,
    scale: o.Scale = None,
    cut: o.Cut = None,
    as_json: o.Json = False,
    predictions: Annotated[Path | None, Option(help="Write each model's held-out ratings to this table.")] = None,
    jobs: o.Jobs = None,
) -> None:
    """Rerun the rating-HMM paper's experiment: predict turn ratings from overall ratings alone."""
    from turnjudge.cli.hmm_printing import print_dimension

    evaluation = turnjudge.hmm_eval(
        table,
        ratings=ratings,
        columns=o.column_map(column),
        answers=answers,
        encoding=encoding,
        rating=rating or "rating",
        call_rating=call_rating or "call_rating",
        models=model or RATING_MODELS,
        folds=folds,
        seed=seed,
        scale=scale,
        cut=cut,
        predictions=predictions,
        jobs=jobs,
    )
    if as_json:
        print(json.dumps(evaluation.to_dict(), indent=2, allow_nan=False))
    else:
        for dimension in evaluation.dimensions:
            print_dimension(dimension)


def show(
    model: Annotated[str, Argument(help="A model from `train`, or `starter`.")] = str(o.MODEL),
    picture: Annotated[Path | None, Option("--output", "-o", help="Also draw it: .svg, .png or .pdf.")] = None,
) -> None:
    """Show a model's states and transitions, and which acts go with unhappy callers."""
    from turnjudge.cli.hmm_printing import print_view

    print_view(turnjudge.show_model(model, picture=picture))
    if picture:
        log.info("Wrote %s.", picture)

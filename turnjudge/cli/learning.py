"""The commands that learn from ratings: `train`, `loso-eval` and `rank`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import turnjudge
from turnjudge.choices import DEFAULT_ENGINE, RecipeName
from turnjudge.cli import options as o
from turnjudge.errors import log


def train(
    source: Annotated[str, Argument(metavar="[TABLE_OR_AUDIO]", help="A turn table, or recordings.")] = str(o.TABLE),
    output: Annotated[Path, Option("--output", "-o", help="The model to write.")] = o.MODEL,
    turns: o.Turns = None,
    ratings: o.Ratings = None,
    corrections: Annotated[Path | None, Option(help="Marks that were downloaded from the report.")] = None,
    customer: o.Customer = None,
    column: o.Columns = None,
    answers: o.Answers = None,
    encoding: o.Encoding = None,
    band: o.Band = "auto",
    features: o.Features = "extended",
    encoder: o.Encoder = None,
    engine: o.Engine = DEFAULT_ENGINE,
    recipe: Annotated[RecipeName, Option(help="paper is Engelbrecht's classifier alone.")] = "combined",
    learn_from: o.Sources = "both",
    topology: o.Shape = "anchored",
    scale: o.Scale = None,
    cut: o.Cut = None,
    turn_scale: o.TurnScale = None,
    turn_cut: o.TurnCut = None,
    dissatisfied_share: o.Share = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Fit a model to your ratings, save it, and say how good it is on held-out speakers."""
    problems: list[dict[str, str]] = []
    model = turnjudge.train(
        source,
        turns=turns,
        ratings=ratings,
        corrections=corrections,
        customer=customer,
        columns=o.column_map(column),
        answers=answers,
        encoding=encoding,
        band=band,
        features=features,
        encoder=encoder,
        engine=engine,
        recipe=recipe,
        learn_from=learn_from,
        topology=topology,
        scale=scale,
        cut=cut,
        turn_scale=turn_scale,
        turn_cut=turn_cut,
        dissatisfied_share=dissatisfied_share,
        jobs=jobs,
        scheduler=scheduler,
        output=output,
        on_problem=problems.append,
    )
    print(model.description)
    log.info("Wrote %s.", output)
    raise Exit(1 if problems else 0)


def loso_eval(
    table: o.Table = o.TABLE,
    ratings: o.Ratings = None,
    column: o.Columns = None,
    answers: o.Answers = None,
    encoding: o.Encoding = None,
    folds: Annotated[int | None, Option(help="Use this many grouped folds, not one for each speaker.")] = None,
    learn_from: o.Sources = "both",
    topology: o.Shape = "anchored",
    scale: o.Scale = None,
    cut: o.Cut = None,
    turn_scale: o.TurnScale = None,
    turn_cut: o.TurnCut = None,
    dissatisfied_share: o.Share = None,
    as_json: o.Json = False,
    predictions: Annotated[Path | None, Option(help="Write the out-of-fold predictions to this table.")] = None,
    report: Annotated[Path | None, Option(help="Also write the results as a web page, with charts.")] = None,
    jobs: o.Jobs = None,
) -> None:
    """Evaluate every model that the table allows, leaving one speaker out at a time."""
    from turnjudge.cli.printing import print_evaluation

    evaluation = turnjudge.loso_eval(
        table,
        ratings=ratings,
        columns=o.column_map(column),
        answers=answers,
        encoding=encoding,
        folds=folds,
        learn_from=learn_from,
        topology=topology,
        scale=scale,
        cut=cut,
        turn_scale=turn_scale,
        turn_cut=turn_cut,
        dissatisfied_share=dissatisfied_share,
        predictions=predictions,
        report=report,
        jobs=jobs,
    )
    if as_json:
        print(json.dumps(evaluation.to_dict(), indent=2, allow_nan=False))
    else:
        print_evaluation(evaluation)


def rank(
    table: o.Table = o.TABLE,
    ratings: o.Ratings = None,
    column: o.Columns = None,
    answers: o.Answers = None,
    encoding: o.Encoding = None,
    scale: o.Scale = None,
    cut: o.Cut = None,
    top: Annotated[int | None, Option(min=1, help="Show only this many features.")] = None,
    as_json: o.Json = False,
) -> None:
    """Order the features by squared SVM weight, with the class that higher values speak for."""
    from turnjudge.cli.printing import print_ranking

    ranking = turnjudge.rank(
        table, ratings=ratings, columns=o.column_map(column), answers=answers, encoding=encoding, scale=scale, cut=cut
    ).iloc[:top]
    if as_json:
        print(ranking.to_json(orient="records", indent=2))
    else:
        print_ranking(ranking)

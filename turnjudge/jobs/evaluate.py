"""`loso_eval`: every model that a table allows, on speakers that it did not learn from."""

from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from turnjudge.corpus.labels import learnable
from turnjudge.errors import TurnjudgeError, log
from turnjudge.evaluation.turns.curve import can_be_halved, learning_curve
from turnjudge.evaluation.turns.folds import on_one_thread, predict_out_of_fold
from turnjudge.evaluation.turns.results import Evaluation, evaluation_of
from turnjudge.evaluation.turns.units import Units
from turnjudge.files import refuse_overwrite
from turnjudge.formats.options import ReadOptions
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.formats.tables.write import check_format, write_table
from turnjudge.jobs.inputs import inputs_of, open_table
from turnjudge.jobs.options import DEFAULT_TABLE, LosoOptions, takes
from turnjudge.jobs.rank import ranking_over_folds
from turnjudge.report.page.evaluation import write_evaluation
from turnjudge.training.dataset import Dataset, Recipe, dataset_of

MOST_SINGLE_GROUPS = 60  # with more groups than this, leaving each out in turn takes long and adds nothing
USUAL_FOLDS = 10


@takes(LosoOptions)
def loso_eval(table: Table = DEFAULT_TABLE, **options: Unpack[LosoOptions]) -> Evaluation:
    """Leave-one-speaker-out evaluation, or `folds` grouped folds. The arguments are the command's options."""
    predictions, report, folds = options["predictions"], options["report"], options["folds"]
    if predictions is not None:
        check_format(predictions)
    refuse_overwrite([Path(path) for path in (predictions, report) if path is not None], inputs_of(table, options))
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise TurnjudgeError(f"{report}: the report is a web page. Give a name that ends in .html.")
    turns = learnable(
        open_table(table, options), ReadOptions.of(**options), name_of(table), ["loso-eval", name_of(table)]
    )
    dataset, causal_table = dataset_of(turns, Recipe.of(options), name_of(table)), turns if options["causal"] else None
    del turns  # the largest thing in memory
    for line in dataset.describe():
        log.info("%s", line)
    if folds is not None and folds < 2:
        raise TurnjudgeError(f"{folds} folds cannot hold anything out. Give 2 or more.")
    if folds is None and len(dataset.groups) > MOST_SINGLE_GROUPS:
        folds = USUAL_FOLDS
        message = "There are %d %ss, so they are left out in %d folds; see --folds."
        log.info(message, len(dataset.groups), dataset.grouped_by, folds)
    by_turns = bool(dataset.truth.sampled.any())
    evaluation = cross_validate(
        dataset, folds, options["jobs"], by_turns=by_turns, with_paper=True, with_curve=False, causal_table=causal_table
    )
    if predictions is not None:
        write_table(evaluation.predictions, predictions)
    if report is not None:
        ranking = on_one_thread(ranking_over_folds, dataset, evaluation.predictions["fold"].to_numpy())
        write_evaluation(evaluation, ranking, Path(report), facts=list(dataset.describe()))
    return evaluation


def cross_validate(
    dataset: Dataset,
    folds: int | None,
    jobs: int | None,
    *,
    by_turns: bool,
    with_paper: bool,
    with_curve: bool = True,
    causal_table: pd.DataFrame | None = None,
) -> Evaluation:
    """`by_turns` asks for the labelled turns, if they are enough. `with_curve` also learns from half of the groups."""
    fold = dataset.supervision.folds(folds) if folds else np.asarray(dataset.supervision.group)
    units, curve = Units.chosen(dataset.truth, by_turns=by_turns), None
    predicted = predict_out_of_fold(dataset, fold, jobs, with_paper=with_paper, causal_table=causal_table)
    if with_curve and can_be_halved(units):
        half = predict_out_of_fold(dataset, fold, jobs, with_paper=False, halved=True, causal_table=causal_table)
        curve = learning_curve(units, predicted, half)
    return evaluation_of(dataset, predicted, units, causal=causal_table is not None, learning_curve=curve)

"""`loso_eval`: every model that a table allows, on speakers that it did not learn from."""

from pathlib import Path

import numpy as np

from turnjudge.choices import LearnFrom, Topology
from turnjudge.errors import TurnjudgeError, log
from turnjudge.evaluation.folds import on_one_thread, predict_out_of_fold
from turnjudge.evaluation.results import Evaluation, evaluation_of
from turnjudge.files import refuse_overwrite
from turnjudge.jobs.inputs import DEFAULT_TABLE, Place, open_table
from turnjudge.jobs.rank import ranking_over_folds
from turnjudge.model.lesson import Lesson, Recipe, lesson_of
from turnjudge.report.evaluation import write_evaluation
from turnjudge.tables.options import Answers, ColumnMap, ReadOptions
from turnjudge.tables.ratings import Sheets, sheets_in
from turnjudge.tables.typed import Table, name_of
from turnjudge.tables.write import check_format, write_table

MOST_SINGLE_GROUPS = 60  # with more groups than this, leaving each out in turn takes long and adds nothing
USUAL_FOLDS = 10


def loso_eval(
    table: Table = DEFAULT_TABLE,
    *,
    ratings: Sheets | None = None,
    columns: ColumnMap = None,
    answers: Answers = None,
    encoding: str | None = None,
    folds: int | None = None,
    learn_from: LearnFrom = "both",
    topology: Topology = "anchored",
    scale: tuple[float, float] | None = None,
    cut: float | None = None,
    turn_scale: tuple[float, float] | None = None,
    turn_cut: float | None = None,
    dissatisfied_share: float | None = None,
    predictions: Place | None = None,
    report: Place | None = None,
    jobs: int | None = None,
) -> Evaluation:
    """Leave-one-speaker-out evaluation, or `folds` grouped folds. The arguments are the command's options."""
    if predictions is not None:
        check_format(predictions)
    refuse_overwrite(
        [Path(output) for output in (predictions, report) if output is not None], [table, *sheets_in(ratings)]
    )
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise TurnjudgeError(f"{report}: the report is a web page. Give a name that ends in .html.")
    recipe = Recipe("combined", learn_from, topology, scale, cut, turn_scale, turn_cut, dissatisfied_share)
    lesson = lesson_of(open_table(table, ratings, ReadOptions.of(columns, encoding, answers)), recipe, name_of(table))
    for line in lesson.describe():
        log.info("%s", line)
    if folds is not None and folds < 2:
        raise TurnjudgeError(f"{folds} folds cannot hold anything out. Give 2 or more.")
    if folds is None and len(lesson.groups) > MOST_SINGLE_GROUPS:
        folds = USUAL_FOLDS
        log.info(
            "There are %d %ss, so they are left out in %d folds; see --folds.",
            len(lesson.groups),
            lesson.grouped_by,
            folds,
        )
    evaluation = cross_validate(lesson, folds, jobs, by_turns=bool(lesson.truth.sampled.any()), with_paper=True)
    if predictions is not None:
        write_table(evaluation.predictions, predictions)
    if report is not None:
        ranking = on_one_thread(ranking_over_folds, lesson, evaluation.predictions["fold"].to_numpy())
        write_evaluation(evaluation, ranking, Path(report), facts=list(lesson.describe()))
    return evaluation


def cross_validate(
    lesson: Lesson, folds: int | None, jobs: int | None, *, by_turns: bool, with_paper: bool
) -> Evaluation:
    fold = lesson.known.folds(folds) if folds else np.asarray(lesson.known.group)
    return evaluation_of(lesson, predict_out_of_fold(lesson, fold, jobs, with_paper=with_paper), by_turns=by_turns)

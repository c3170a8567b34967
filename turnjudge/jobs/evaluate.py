"""`loso_eval`: every model that a table allows, on speakers or a corpus that it did not learn from."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from turnjudge.corpus.labels import OWN, learnable
from turnjudge.errors import TurnjudgeError, log
from turnjudge.evaluation.turns.curve import can_be_halved, learning_curve
from turnjudge.evaluation.turns.folds import on_one_thread, predict_other, predict_out_of_fold
from turnjudge.evaluation.turns.paired import versus_of
from turnjudge.evaluation.turns.results import Evaluation, evaluation_of
from turnjudge.evaluation.turns.second_table import aligned, check_test, with_customers, without_tested
from turnjudge.evaluation.turns.selection import (
    describe_features,
    other_numbers,
    require_features,
    with_features,
    without_values,
)
from turnjudge.evaluation.turns.units import Units
from turnjudge.evidence.observations import Observations
from turnjudge.files import refuse_overwrite
from turnjudge.formats.options import ReadOptions, listed
from turnjudge.formats.tables.load import mapped
from turnjudge.formats.tables.typed import Table, as_text, name_of
from turnjudge.formats.tables.write import check_format, write_table
from turnjudge.jobs.inputs import inputs_of, open_table
from turnjudge.jobs.options import DEFAULT_TABLE, LosoOptions, takes
from turnjudge.jobs.rank import feature_names, ranking_over_folds
from turnjudge.report.page.evaluation import write_evaluation
from turnjudge.schema.columns import recorded
from turnjudge.training.dataset import Dataset, Recipe, dataset_of
from turnjudge.training.starts import starts_for

MOST_SINGLE_GROUPS = 60  # with more groups than this, leaving each out in turn takes long and adds nothing
USUAL_FOLDS = 10


@takes(LosoOptions)
def loso_eval(table: Table = DEFAULT_TABLE, **options: Unpack[LosoOptions]) -> Evaluation:
    """Leave-one-speaker-out evaluation, or `folds` grouped folds. The arguments are the command's options."""
    second = options["versus"] if options["test"] is None else options["test"]
    _check(options, [*inputs_of(table, options), second])
    source, other = name_of(table), "the second table" if isinstance(second, pd.DataFrame) else str(second)
    turns, others = _tables(table, second, options, source, other)
    dataset, left_out = dataset_of(turns, Recipe.of(options), source), other_numbers(turns)
    causal_table, caveat = turns if options["causal"] else None, _on_speakers(turns)
    del turns  # the largest thing in memory
    features = feature_names(dataset)
    facts = [*dataset.describe(), *describe_features(dataset, features, left_out)]
    for line in facts:
        log.info("%s", line)
    if options["test"] is not None:
        evaluation = _on_other_table(dataset, others, other, options)
    else:
        if caveat:
            log.warning("%s", caveat)
            facts.append(caveat)
        evaluation = _on_folds(dataset, causal_table, others, other, options)
    evaluation = replace(evaluation, features=features, left_out=left_out)
    if options["predictions"] is not None:
        write_table(evaluation.predictions, options["predictions"])
    if options["report"] is not None:
        fold = np.zeros(len(dataset.observed.rows)) if evaluation.test else evaluation.predictions["fold"].to_numpy()
        ranking = on_one_thread(ranking_over_folds, dataset, fold)
        write_evaluation(evaluation, ranking, Path(options["report"]), facts=facts)
    return evaluation


def _check(options: LosoOptions, inputs: list[object]) -> None:
    predictions, report, folds = options["predictions"], options["report"], options["folds"]
    if predictions is not None:
        check_format(predictions)
    refuse_overwrite([Path(path) for path in (predictions, report) if path is not None], inputs)
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise TurnjudgeError(f"{report}: the report is a web page. Give a name that ends in .html.")
    if folds is not None and folds < 2:
        raise TurnjudgeError(f"{folds} folds cannot hold anything out. Give 2 or more.")
    if options["test"] is not None and (folds or options["versus"] is not None):
        raise TurnjudgeError("--test learns from the whole table, with no folds. Leave out --folds and --versus.")


def _tables(
    table: Table, second: Table | None, options: LosoOptions, source: str, other: str
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The turns to learn from and those of the `second` table, checked against each other."""
    reading = replace(ReadOptions.of(**options), several_tables=options["test"] is not None)
    command = ["loso-eval", source, *(["--test", other] if reading.several_tables else [])]
    tables = [open_table(table, options, shared=reading)]
    if second is not None:
        # Ratings are the first table's. So are the labels for --versus, whose table may have none.
        unlabelled = replace(reading, dissatisfied=(), satisfied=())
        own = replace(unlabelled if options["test"] is None else reading, has_sheets=False)
        tables.append(open_table(second, shared=own if options["ratings"] is None else replace(own, answers=())))
    reading.check_columns()
    tables[0] = learnable(tables[0], reading, source, command)
    patterns = list(filter(None, listed(options["use"])))
    turns, *rest = with_features(tables, patterns, [source, other][: len(tables)])
    if "start" not in turns:  # times are evidence too
        require_features(turns, source)
    if options["test"] is not None:
        check_test(turns, test := learnable(rest[0], reading, other, command), source, other)
        return without_tested(turns, test, source, other), test
    if options["versus"] is not None:
        require_features(versus := with_customers(rest[0]), other)
        if OWN in versus and reading.names_classes:
            versus["label"] = mapped(as_text(versus[OWN]), reading.class_of)
        return (turns := with_customers(turns)), aligned(turns, versus, source, other)
    return turns, None


def _on_speakers(turns: pd.DataFrame) -> str | None:
    """A model that has heard a test turn's speaker does better than it will on new people."""
    cure = "Give a `speaker` column in the table or in --ratings, or extract with --from-path '{speaker}_*'."
    customers = turns.reindex(columns=["call", "speaker"])[turns["role"] == "customer"]
    if not (named := customers.groupby("call")["speaker"].count() > 0).any():
        return f"There are no speakers to hold out, so the figures are optimistic if anyone is in several calls. {cure}"
    if unnamed := (~named).sum():
        return f"{unnamed:,} calls have no speaker, so the figures are optimistic if theirs are in other calls. {cure}"
    if customers["speaker"].nunique() == len(customers):
        return "Each turn has a speaker of its own. If those ids are not of people, the figures are optimistic."
    return None


def _on_other_table(dataset: Dataset, test: pd.DataFrame, source: str, options: LosoOptions) -> Evaluation:
    recipe = replace(dataset.recipe, learn_from="both", topology="anchored", words="basic")  # only its truth counts
    alone = "speaker" in test and test["speaker"][test["role"] == "customer"].nunique() == 1
    tested = dataset_of(test.drop(columns="speaker") if alone else test, recipe, source)  # whose calls are the groups
    units = Units.chosen(tested.truth, by_turns=bool(tested.truth.sampled.any()))
    if "voice" not in tested.starts:  # the starter has heard these turns
        dataset = replace(dataset, starts={name: own for name, own in dataset.starts.items() if name != "voice"})
    predicted = predict_other(dataset, test, causal=options["causal"])
    return evaluation_of(tested, predicted, units, causal=options["causal"], test=source)


def _on_folds(
    dataset: Dataset, causal_table: pd.DataFrame | None, versus: pd.DataFrame | None, other: str, options: LosoOptions
) -> Evaluation:
    folds, jobs, causal = options["folds"], options["jobs"], options["causal"]
    if folds is None and len(dataset.groups) > MOST_SINGLE_GROUPS:
        folds = USUAL_FOLDS
        message = "There are %d %ss, so they are left out in %d folds; see --folds."
        log.info(message, len(dataset.groups), dataset.grouped_by, folds)
    fold = dataset.supervision.folds(folds) if folds else np.asarray(dataset.supervision.group)
    units = Units.chosen(dataset.truth, by_turns=bool(dataset.truth.sampled.any()))
    predicted = predict_out_of_fold(dataset, fold, jobs, causal_table=causal_table)
    evaluation = evaluation_of(dataset, predicted, units, causal=causal)
    if versus is None:
        return evaluation
    observed = Observations.of(versus, dataset.observed.inputs)
    starts = starts_for(observed.features, recorded(versus, "encoder"), pretrained_words=options["words"] == "neural")
    rival = replace(dataset, observed=observed, starts=starts)
    for line in describe_features(rival, feature_names(rival), other_numbers(versus)):
        log.info("%s: %s", other, line)
    try:
        second = predict_out_of_fold(rival, fold, jobs, causal_table=versus if causal else None)
    except TurnjudgeError as error:
        raise TurnjudgeError(f"{other}: {error}") from None
    blank = without_values(dataset), without_values(rival)
    return replace(evaluation, versus=versus_of(units, predicted, second, other, blank))


def cross_validate(dataset: Dataset, folds: int, jobs: int | None, *, by_turns: bool) -> Evaluation:
    """What `train` says of a model. `by_turns` asks for the labelled turns, if they are enough."""
    fold, units, curve = dataset.supervision.folds(folds), Units.chosen(dataset.truth, by_turns=by_turns), None
    predicted = predict_out_of_fold(dataset, fold, jobs, with_paper=False)
    if can_be_halved(units):
        curve = learning_curve(
            units, predicted, predict_out_of_fold(dataset, fold, jobs, with_paper=False, halved=True)
        )
    return evaluation_of(dataset, predicted, units, causal=False, learning_curve=curve)

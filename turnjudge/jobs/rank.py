"""`rank`: features in the order of Engelbrecht's recipe."""

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, log
from turnjudge.evidence.engelbrecht import EngelbrechtClassifier
from turnjudge.jobs.inputs import DEFAULT_TABLE, open_table
from turnjudge.model.lesson import Lesson, Recipe, lesson_of
from turnjudge.model.observations import RELATIVE
from turnjudge.tables.options import Answers, ColumnMap, ReadOptions
from turnjudge.tables.ratings import Sheets
from turnjudge.tables.typed import Table, name_of


def rank(
    table: Table = DEFAULT_TABLE,
    *,
    ratings: Sheets | None = None,
    columns: ColumnMap = None,
    answers: Answers = None,
    encoding: str | None = None,
    scale: tuple[float, float] | None = None,
    cut: float | None = None,
) -> pd.DataFrame:
    """A row for each feature, in order of its squared weight in a linear SVM on standard scores.

    `direction` is the class that higher values speak for, and `kept` says whether the feature is among the 25 that
    recursive elimination keeps. Without turn labels, calls' mean features are set against their ratings.
    """
    lesson = lesson_of(
        open_table(table, ratings, ReadOptions.of(columns, encoding, answers)),
        Recipe(scale=scale, cut=cut),
        name_of(table),
    )
    for line in lesson.describe():
        log.info("%s", line)
    if not (features := _features(lesson)):
        raise TurnjudgeError(f"{name_of(table)}: has no features to rank. Make it with `turnjudge extract`.")
    values, labels, _ = _examples(lesson, features)
    fitted = EngelbrechtClassifier().fit(values, labels)
    weights = fitted.svm_weights_
    ranking = pd.DataFrame(
        {
            "feature": features,
            "squared_weight": weights**2,
            "weight": weights,
            "direction": np.where(weights > 0, "dissatisfied", "satisfied"),
            "kept": fitted.support_,
        }
    ).sort_values("squared_weight", ascending=False, kind="stable", ignore_index=True)
    ranking.insert(0, "rank", ranking.index + 1)
    return ranking


def ranking_over_folds(lesson: Lesson, fold: np.ndarray) -> pd.DataFrame:
    """`rank`'s order and `weight`, with each feature's `low`, `high`, `best` and `worst` over the training folds."""
    features = _features(lesson)
    values, labels, rows = _examples(lesson, features)
    if not features or len(np.unique(labels)) < 2:
        return pd.DataFrame(columns=["feature"])

    def weights(used: np.ndarray) -> np.ndarray:
        return EngelbrechtClassifier(len(features)).fit(values[used], labels[used]).svm_weights_

    training = [used for held in np.unique(fold) if len(np.unique(labels[used := fold[rows] != held])) == 2]
    folds = pd.DataFrame([weights(used) for used in training], columns=features, dtype=float)
    ranks = folds.abs().rank(axis=1, ascending=False, method="first")
    figures = {"low": folds.min(), "high": folds.max(), "best": ranks.min(), "worst": ranks.max()}
    ranking = pd.DataFrame({"weight": weights(np.arange(len(labels))), **figures}).reset_index(names="feature")
    ranking = ranking.sort_values("weight", key=abs, ascending=False, kind="stable", ignore_index=True)
    return ranking.assign(rank=ranking.index + 1)


def _features(lesson: Lesson) -> list[str]:
    return [name for name in lesson.seen.filled if not name.startswith(RELATIVE)]


def _examples(lesson: Lesson, features: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values and labels of the labelled turns, or else calls, and the number of the turn that each starts at."""
    known, values = lesson.known, pd.DataFrame(lesson.seen.columns(features))
    rows = np.arange(len(values))
    if known.by_labels:
        labels = known.label
    else:
        values, labels, rows = values.groupby(known.call).mean(), known.call_label[known.firsts], rows[known.firsts]
    labelled = ~np.isnan(labels)
    return values[labelled].to_numpy(), labels[labelled], rows[labelled]

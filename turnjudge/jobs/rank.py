"""`rank`: features in the order of Engelbrecht's recipe."""

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, log
from turnjudge.evidence.engelbrecht import EngelbrechtClassifier
from turnjudge.jobs.inputs import DEFAULT_TABLE, open_table
from turnjudge.model.lesson import Recipe, lesson_of
from turnjudge.tables.columns import feature_columns
from turnjudge.tables.load import ColumnMap, Table, name_of


def rank(
    table: Table = DEFAULT_TABLE,
    *,
    ratings: Table | None = None,
    columns: ColumnMap = None,
    scale: tuple[float, float] | None = None,
    cut: float | None = None,
) -> pd.DataFrame:
    """A row for each feature, in order of its squared weight in a linear SVM on standard scores.

    `direction` is the class that higher values speak for, and `kept` says whether the feature is among the 25 that
    recursive elimination keeps. Without turn labels, calls' mean features are set against their ratings.
    """
    turns = open_table(table, ratings, columns)
    features = [name for name in feature_columns(turns) if turns[name].notna().any()]
    if not features:
        raise TurnjudgeError(f"{name_of(table)}: has no features to rank. Make it with `turnjudge extract`.")
    lesson = lesson_of(turns, Recipe(scale=scale, cut=cut), name_of(table))
    for line in lesson.describe():
        log.info("%s", line)
    known, values = lesson.known, pd.DataFrame(lesson.seen.columns(features))
    if known.by_labels:
        labels = known.label
    else:
        values, labels = values.groupby(known.call).mean(), known.call_label[known.firsts]
    values, labels = values[~np.isnan(labels)].to_numpy(), labels[~np.isnan(labels)]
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

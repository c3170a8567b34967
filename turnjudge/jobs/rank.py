"""`rank`: features in the order of Engelbrecht's recipe."""

from typing import Unpack

import numpy as np
import pandas as pd

from turnjudge.corpus.labels import learnable
from turnjudge.errors import TurnjudgeError, log
from turnjudge.evidence.features import RELATIVE
from turnjudge.formats.options import ReadOptions
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.jobs.inputs import open_table
from turnjudge.jobs.options import DEFAULT_TABLE, RankOptions, takes
from turnjudge.training.dataset import Dataset, Recipe, dataset_of
from turnjudge.training.engelbrecht import EngelbrechtClassifier


@takes(RankOptions)
def rank(table: Table = DEFAULT_TABLE, **options: Unpack[RankOptions]) -> pd.DataFrame:
    """A row for each feature, in order of its squared weight in a linear SVM on standard scores.

    `direction` is the class that higher values speak for, and `kept` says whether the feature is among the 25 that
    recursive elimination keeps. Without turn labels, calls' mean features are set against their ratings.
    """
    source = name_of(table)
    turns = learnable(open_table(table, options), ReadOptions.of(**options), source, ["rank", source])
    dataset = dataset_of(turns, Recipe.of(options), source)
    for line in dataset.describe():
        log.info("%s", line)
    if not (features := feature_names(dataset)):
        raise TurnjudgeError(f"{source}: has no features to rank. Make it with `turnjudge extract`.")
    values, labels, _ = _examples(dataset, features)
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


def ranking_over_folds(dataset: Dataset, fold: np.ndarray) -> pd.DataFrame:
    """`rank`'s order and `weight`, with each feature's `low`, `high`, `best` and `worst` over the training folds."""
    features = feature_names(dataset)
    values, labels, rows = _examples(dataset, features)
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


def feature_names(dataset: Dataset) -> list[str]:
    return [name for name in dataset.observed.features.filled if not name.startswith(RELATIVE)]


def _examples(dataset: Dataset, features: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values and labels of the labelled turns, or else calls, and the number of the turn that each starts at."""
    supervision, values = dataset.supervision, pd.DataFrame(dataset.observed.features.columns(features))
    rows = np.arange(len(values))
    if supervision.by_labels:
        labels = supervision.label
    else:
        values, labels, rows = (
            values.groupby(supervision.call).mean(),
            supervision.call_label[supervision.firsts],
            rows[supervision.firsts],
        )
    labelled = ~np.isnan(labels)
    return values[labelled].to_numpy(), labels[labelled], rows[labelled]

"""The figures of an evaluation, pooled over its folds."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from turnjudge.evaluation import metrics
from turnjudge.evaluation.turns.curve import LearningCurve
from turnjudge.evaluation.turns.folds import OutOfFold
from turnjudge.evaluation.turns.paired import Versus, compared
from turnjudge.evaluation.turns.units import Units
from turnjudge.evaluation.turns.verdict import quality_of
from turnjudge.model.model import Quality
from turnjudge.training.dataset import Dataset

CLASSES = ["satisfied", "dissatisfied"]


@dataclass(frozen=True)
class Evaluation:
    """What `loso_eval` returns. The unit is the labelled turn or, where those are too few, the rated call."""

    models: pd.DataFrame  # a row a model: uaf, uaf_interval, uar, accuracy, auc, rho, rho_interval
    # With the row `paper`, it also has vs_paper and vs_paper_interval: each one's UAF less that row's.
    confusion: pd.DataFrame  # of `combined`: truth by judgment
    per_group: pd.DataFrame  # of `combined`, a row a speaker or call: count, dissatisfied, uaf, accuracy
    call_ratings: dict[str, Any] | None  # predicted against held-out call ratings, beside a constant
    worst_tenth: dict[str, Any] | None  # of the rated calls, by `combined`: calls, rated_badly, share_of_all
    predictions: pd.DataFrame  # a row a customer turn, out of fold
    calibration: pd.DataFrame  # of `combined`, a row a tenth of the probability range: predicted, observed, count
    feature_stability: pd.Series  # the share of folds in which Engelbrecht's recipe kept each feature
    unit: str  # "turns" or "calls"
    count: int
    grouped_by: str
    folds: int
    too_few: dict[str, str]  # for "turns" or "calls": why they are too few for a verdict
    causal: bool
    learning_curve: LearningCurve | None
    test: str | None = None  # the table that was judged, if it is not the one that was learnt from
    versus: Versus | None = None
    features: list[str] = field(default_factory=list)  # the columns that were taken as features
    left_out: list[str] = field(default_factory=list)  # the table's other columns of numbers

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values, as `loso-eval --json` prints them."""
        return {
            "turns": self.count if self.unit == "turns" else len(self.predictions),
            "groups": int(self.predictions["group"].nunique()),
            "grouped_by": self.grouped_by,
            "folds": self.folds,
            "unit": self.unit,
            "evaluated": self.count,
            "too_few": self.too_few,
            "causal": self.causal,
            "test": self.test,
            "features": self.features,
            "left_out": self.left_out,
            "models": records(self.models),
            "versus": self.versus
            and vars(self.versus) | {"models": records(self.versus.models), "differs": self.versus.differs},
            "confusion": records(self.confusion),
            "call_ratings": self.call_ratings,
            "worst_tenth": self.worst_tenth,
            "per_group": records(self.per_group),
        }

    def quality(self) -> Quality:
        """The verdict on `combined`: it beats chance if its interval lies above both baselines."""
        return quality_of(self)


def evaluation_of(
    dataset: Dataset,
    predicted: OutOfFold,
    units: Units,
    *,
    causal: bool,
    learning_curve: LearningCurve | None = None,
    test: str | None = None,
) -> Evaluation:
    """`dataset` is what was judged. `test` is its name, if the models learnt from another."""
    units, calls = (replace(own, cross_validated=not test) for own in (units, Units.calls(dataset.truth)))
    table, labelled, size = units.rows(predicted), units.labelled, len(units.labels)
    judged = {name: (np.zeros(size), np.full(size, flag)) for name, flag in units.baselines().items()}
    judged |= {name: (table[f"score_{name}"].to_numpy(), table[f"flag_{name}"].to_numpy()) for name in predicted.models}
    rows = {name: _figures(units, *own) for name, own in judged.items()}
    if "paper" in judged and labelled.any():
        rows["paper"] |= {"vs_paper": None, "vs_paper_interval": None}
        for name in judged.keys() - {"paper"}:
            pair = compared(units, "uaf", judged[name][1], judged["paper"][1])
            rows[name] |= {"vs_paper": pair["difference"], "vs_paper_interval": pair["interval"]}
    counts = units.confusion(table["flag_combined"].to_numpy())
    kept = pd.Series([name for fold in predicted.paper_features for name in fold], dtype="str").value_counts()
    return Evaluation(
        models=pd.DataFrame.from_dict(rows, orient="index").rename_axis("model"),
        confusion=pd.DataFrame(counts.sum(axis=0).astype(int), pd.Index(CLASSES, name="truth"), CLASSES),
        per_group=_per_group(counts, dataset),
        call_ratings=_call_figures(predicted.calls, calls),
        worst_tenth=metrics.worst_tenth(predicted.calls["score_combined"].to_numpy(), calls.labels),
        predictions=_predictions(dataset, predicted),
        calibration=_calibration(table["p_combined"].to_numpy()[labelled], units.labels[labelled]),
        feature_stability=kept / max(len(predicted.paper_features), 1),
        unit=units.name,
        count=int(units.counted.sum()),
        grouped_by=dataset.grouped_by,
        folds=predicted.turns["fold"].nunique(),
        too_few={
            own.name: why
            for own in (Units.turns(dataset.truth), units)
            if own.counted.any() and (why := own.shortage())
        },
        causal=causal,
        learning_curve=learning_curve,
        test=test,
    )


def _figures(units: Units, scores: np.ndarray, flagged: np.ndarray) -> dict[str, Any]:
    auc = metrics.auc(units.labels[units.labelled], scores[units.labelled])
    of_classes = _class_figures(units, flagged)
    return of_classes | {"auc": auc} | _rank_figures(units, scores)


def _rank_figures(units: Units, scores: np.ndarray) -> dict[str, Any]:
    rho = metrics.spearman(-scores, units.ratings)
    interval = metrics.spearman_interval(-scores, units.ratings, units.group)
    if rho is None or interval is None or units.shortage():
        return {"rho": rho, "rho_interval": None}
    return {"rho": rho, "rho_interval": units.widened(rho, interval, 0.0)}


def _class_figures(units: Units, flagged: np.ndarray) -> dict[str, Any]:
    by_group = units.confusion(flagged)
    counts = by_group.sum(axis=0)
    if not counts.any():  # call ratings without a cut
        return dict.fromkeys(("uaf", "uaf_interval", "uar", "accuracy"))
    uaf = float(metrics.uaf(counts))
    return {
        "uaf": uaf,
        "uaf_interval": None if units.shortage() else units.widened(uaf, metrics.uaf_interval(by_group), 0.5),
        "uar": metrics.uar(counts),
        "accuracy": float(counts.trace() / counts.sum()),
    }


def _per_group(counts: np.ndarray, dataset: Dataset) -> pd.DataFrame:
    present = np.flatnonzero(counts.any(axis=(1, 2)))
    counts, total = counts[present], counts[present].sum(axis=(1, 2))
    figures = {
        "count": total.astype(int),
        "dissatisfied": counts[:, 1].sum(axis=1).astype(int),
        "uaf": metrics.uaf(counts),
        "accuracy": counts.trace(axis1=1, axis2=2) / total,
    }
    return pd.DataFrame(figures, dataset.groups[present].rename(dataset.grouped_by))


def _call_figures(calls: pd.DataFrame, units: Units) -> dict[str, Any] | None:
    errors = calls[["predicted_call_rating", "constant"]].sub(units.ratings, axis=0).abs().dropna()
    if errors.empty:
        return None
    return {
        "calls": len(errors),
        "mae": float(errors["predicted_call_rating"].mean()),
        "constant_mae": float(errors["constant"].mean()),
        **_rank_figures(units, calls["score_combined"].to_numpy()),
    }


def _calibration(p: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    tenths = pd.DataFrame({"predicted": p, "observed": labels}).groupby(np.minimum(p * 10, 9).astype(int))
    return tenths.mean().assign(count=tenths.size()).reset_index(drop=True)


def _predictions(dataset: Dataset, predicted: OutOfFold) -> pd.DataFrame:
    truth, table = dataset.truth, predicted.turns
    return dataset.turn_keys.assign(
        group=dataset.groups[truth.group],
        fold=table["fold"],
        label=pd.Series(truth.label).where(truth.sampled).map(dict(enumerate(CLASSES))).astype("str"),
        rating=truth.rating,
        call_rating=truth.call_rating,
        **{f"p_{name}": table[f"p_{name}"] for name in predicted.models if name != "combined"},
        p_dissatisfied=table["p_combined"],
        ranking_score=table["score_combined"],
        judgment=table["flag_combined"].map(dict(enumerate(CLASSES))),
        predicted_rating=table["predicted_rating"],
        predicted_call_rating=predicted.calls["predicted_call_rating"].loc[truth.call].to_numpy(),
    )


def records(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    return dict(zip(table.index, table.astype(object).where(table.notna(), None).to_dict("records"), strict=True))

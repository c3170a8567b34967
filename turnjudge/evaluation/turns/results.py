"""The figures of an evaluation, pooled over its folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from turnjudge.evaluation import metrics
from turnjudge.evaluation.turns.folds import OutOfFold
from turnjudge.model.model import Quality
from turnjudge.training.dataset import Dataset

CLASSES = ["satisfied", "dissatisfied"]
BASELINES = ("majority", "chance")


@dataclass(frozen=True)
class Evaluation:
    """What `loso_eval` returns. The unit is the labelled turn or, where there are none, the rated call."""

    models: pd.DataFrame  # a row a model: uaf, uaf_interval, uar, accuracy, auc, rho, rho_interval
    confusion: pd.DataFrame  # of `combined`: truth by judgment
    per_group: pd.DataFrame  # of `combined`, a row a speaker or call: count, dissatisfied, uaf, accuracy
    call_ratings: dict[str, Any] | None  # predicted against held-out call ratings, beside a constant
    predictions: pd.DataFrame  # a row a customer turn, out of fold
    calibration: pd.DataFrame  # of `combined`, a row a tenth of the probability range: predicted, observed, count
    feature_stability: pd.Series  # the share of folds in which Engelbrecht's recipe kept each feature
    unit: str  # "turns" or "calls"
    count: int
    grouped_by: str
    folds: int

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values, as `loso-eval --json` prints them."""
        return {
            "turns": self.count if self.unit == "turns" else len(self.predictions),
            "groups": int(self.predictions["group"].nunique()),
            "grouped_by": self.grouped_by,
            "folds": self.folds,
            "unit": self.unit,
            "evaluated": self.count,
            "models": records(self.models),
            "confusion": records(self.confusion),
            "call_ratings": self.call_ratings,
            "per_group": records(self.per_group),
        }

    def quality(self) -> Quality:
        """The verdict on `combined`: it beats chance if its interval lies above guessing."""
        combined, chance = self.models.loc["combined"], self.models.loc["chance", "uaf"]
        held_out = f"On held-out {self.grouped_by}s"
        if self.unit == "turns":
            (low, high), figures = combined["uaf_interval"], {"uaf": combined["uaf"], "chance_uaf": chance}
            said = f"it judges turns at UAF {combined['uaf']:.2f} ({low:.2f} to {high:.2f}), "
            said += f"where guessing gives {chance:.2f}"
            better = low > chance
        else:
            calls = self.call_ratings or {}
            (low, high), rho = calls["rho_interval"] or (0.0, 0.0), calls["rho"] or 0.0
            figures = {"rho": rho, "mae": calls["mae"], "constant_mae": calls["constant_mae"]}
            said = (
                f"its call ratings are off by {calls['mae']:.2f} on average, against {calls['constant_mae']:.2f} for a "
                f"constant, and rank calls at rho {rho:.2f} ({low:.2f} to {high:.2f})"
            )
            better = low > 0
        verdict = "" if better else ": no better than chance, so do not rely on its judgments"
        return Quality(f"{held_out} {said}{verdict}.", bool(better), {k: float(v) for k, v in figures.items()})


def evaluation_of(dataset: Dataset, predicted: OutOfFold, *, by_turns: bool) -> Evaluation:
    truth, firsts = dataset.truth, dataset.truth.firsts
    if by_turns:
        table, labels, ratings, group = (
            predicted.turns,
            np.where(truth.sampled, truth.label, np.nan),
            truth.rating,
            truth.group,
        )
    else:
        table, labels, ratings, group = (
            predicted.calls,
            truth.call_label[firsts],
            truth.call_rating[firsts],
            truth.group[firsts],
        )
    labelled = ~np.isnan(labels)
    rows, counts = {}, np.zeros((len(dataset.groups), 2, 2))
    for name in predicted.models:  # `combined` is last
        p = table[f"p_{name}"].to_numpy()
        rows[name] = {
            "rho": metrics.spearman(-p, ratings),
            "rho_interval": metrics.spearman_interval(-p, ratings, group),
        }
        if labelled.any():
            counts = metrics.confusion(labels[labelled], table[f"flag_{name}"].to_numpy()[labelled], group[labelled])
        rows[name] = _class_figures(counts) | {"auc": metrics.auc(labels[labelled], p[labelled])} | rows[name]
    kept = pd.Series([name for fold in predicted.paper_features for name in fold], dtype="str").value_counts()
    return Evaluation(
        models=pd.DataFrame.from_dict(rows, orient="index").rename_axis("model"),
        confusion=pd.DataFrame(counts.sum(axis=0).astype(int), pd.Index(CLASSES, name="truth"), CLASSES),
        per_group=_per_group(counts, dataset),
        call_ratings=_call_figures(predicted.calls, truth.call_rating[firsts], truth.group[firsts]),
        predictions=_predictions(dataset, predicted),
        calibration=_calibration(table["p_combined"].to_numpy()[labelled], labels[labelled]),
        feature_stability=kept / max(len(predicted.paper_features), 1),
        unit="turns" if by_turns else "calls",
        count=int((labelled | ~np.isnan(ratings) & (not by_turns)).sum()),
        grouped_by=dataset.grouped_by,
        folds=predicted.turns["fold"].nunique(),
    )


def _class_figures(by_group: np.ndarray) -> dict[str, Any]:
    counts = by_group.sum(axis=0)
    if not counts.any():  # call ratings without a cut
        return dict.fromkeys(("uaf", "uaf_interval", "uar", "accuracy"))
    return {
        "uaf": float(metrics.uaf(counts)),
        "uaf_interval": metrics.uaf_interval(by_group),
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


def _call_figures(calls: pd.DataFrame, ratings: np.ndarray, group: np.ndarray) -> dict[str, Any] | None:
    errors = calls[["predicted_call_rating", "constant"]].sub(ratings, axis=0).abs().dropna()
    if errors.empty:
        return None
    # Ranked by probability: a fold's ratings are shifted by its training mean, which runs against its own.
    order = -calls["p_combined"].to_numpy()
    return {
        "calls": len(errors),
        "mae": float(errors["predicted_call_rating"].mean()),
        "constant_mae": float(errors["constant"].mean()),
        "rho": metrics.spearman(order, ratings),
        "rho_interval": metrics.spearman_interval(order, ratings, group),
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
        **{f"p_{name}": table[f"p_{name}"] for name in predicted.models if name not in (*BASELINES, "combined")},
        p_dissatisfied=table["p_combined"],
        judgment=table["flag_combined"].map(dict(enumerate(CLASSES))),
        predicted_rating=table["predicted_rating"],
        predicted_call_rating=predicted.calls["predicted_call_rating"].loc[truth.call].to_numpy(),
    )


def records(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    return dict(zip(table.index, table.astype(object).where(table.notna(), None).to_dict("records"), strict=True))

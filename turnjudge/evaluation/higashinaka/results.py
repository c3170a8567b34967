"""The tables of the rating-HMM experiment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from turnjudge.evaluation.higashinaka import criteria
from turnjudge.evaluation.higashinaka.folds import FALLBACK, Dialogues
from turnjudge.evaluation.metrics import spearman
from turnjudge.evaluation.turns.results import records
from turnjudge.training.hmm import whole_levels

TESTED = {"mr": 1, "mae": -1}  # the criteria that have a value for each dialogue, and which way is better


@dataclass(frozen=True)
class Dimension:
    """The results for one pair of rating columns."""

    rating: str
    call_rating: str
    models: pd.DataFrame  # a row a model, on the common span: mr, mae, kl, mr_per_rating, mae_per_rating, rho
    uncropped: pd.DataFrame  # the same on all rated turns, and `coverage`: the share that the model itself rated
    p_values: dict[str, pd.DataFrame]  # Steel-Dwass, model by model, for mr and mae
    better_than: dict[str, dict[str, list[str]]]  # criterion -> model -> those it beats at p < 0.01
    predictions: pd.DataFrame  # a row a rated turn: call, turn, role, fold, rating, kept, and each model's rating
    levels: list[float]
    training_dialogues: int  # those with an overall rating
    grouped_by: str

    @property
    def kept_share(self) -> float:
        """Of the rated turns, in the common span. If that is empty, `models` has the uncropped figures."""
        return float(self.predictions["kept"].mean())

    def to_dict(self) -> dict[str, Any]:
        return {
            "rating": self.rating,
            "call_rating": self.call_rating,
            "levels": self.levels,
            "turns": len(self.predictions),
            "dialogues": int(self.predictions["call"].nunique()),
            "training_dialogues": self.training_dialogues,
            "folds": int(self.predictions["fold"].nunique()),
            "grouped_by": self.grouped_by,
            "kept_share": self.kept_share,
            "models": records(self.models),
            "uncropped": records(self.uncropped),
            "better_than": self.better_than,
            "steel_dwass": {criterion: records(p) for criterion, p in self.p_values.items()},
        }


@dataclass(frozen=True)
class HMMEvaluation:
    """What `hmm_eval` returns."""

    dimensions: list[Dimension]
    seed: int

    @property
    def models(self) -> pd.DataFrame:
        """The first dimension's figures."""
        return self.dimensions[0].models

    def to_dict(self) -> dict[str, Any]:
        """As `hmm-eval --json` prints it: the first dimension at the top, and all of them under `dimensions`."""
        dimensions = [dimension.to_dict() for dimension in self.dimensions]
        return dimensions[0] | {"seed": self.seed, "dimensions": dimensions}


def dimension_of(
    columns: tuple[str, str], turns: pd.DataFrame, dialogues: Dialogues, predicted: pd.DataFrame, models: Sequence[str]
) -> Dimension:
    rating, dialogue = dialogues.rating[predicted.index], dialogues.dialogue[predicted.index]
    given = predicted[list(models)]
    whole, kept = given.mask(given.isna(), predicted[FALLBACK], axis=0), criteria.common_span(given)
    span = kept if kept.any() else ~kept
    by_dialogue = {
        name: criteria.per_dialogue(
            whole_levels(rating[span]), whole_levels(whole[name].to_numpy()[span]), dialogue[span]
        )
        for name in models
    }
    figures = {
        criterion: pd.DataFrame({name: sign * table[criterion] for name, table in by_dialogue.items()})
        for criterion, sign in TESTED.items()
    }
    p_values = {criterion: criteria.steel_dwass(table) for criterion, table in figures.items()}
    where = turns[["call", "role"]].assign(turn=turns.groupby("call").cumcount() + 1).iloc[predicted.index]
    where = where[["call", "turn", "role"]].assign(fold=predicted["fold"], rating=rating, kept=kept)
    return Dimension(
        *columns,
        models=_figures(rating[span], whole[span], dialogue[span], dialogues.levels),
        uncropped=_figures(rating, whole, dialogue, dialogues.levels).assign(coverage=given.notna().mean()),
        p_values=p_values,
        better_than={criterion: criteria.beaten(figures[criterion], p) for criterion, p in p_values.items()},
        predictions=where.join(given).reset_index(drop=True),
        levels=dialogues.levels.tolist(),
        training_dialogues=int((~np.isnan(dialogues.overall)).sum()),
        grouped_by=dialogues.dataset.grouped_by,
    )


def _figures(rating: np.ndarray, hypotheses: pd.DataFrame, dialogue: np.ndarray, levels: np.ndarray) -> pd.DataFrame:
    """The paper's criteria compare whole levels. Rho ranks the ratings as they are, so rounding makes no ties."""
    rows = {}
    for name in hypotheses:
        hypothesis = hypotheses[name].to_numpy()
        rho = None if name == "constant" else spearman(hypothesis, rating)  # a constant may differ between folds
        rows[name] = criteria.criteria(whole_levels(rating), whole_levels(hypothesis), dialogue, levels)
        rows[name]["rho"] = np.nan if rho is None else rho
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

"""Measuring a model on the labels and ratings of the scored calls that it did not learn from."""

import numpy as np
import pandas as pd

from turnjudge.evaluation import metrics
from turnjudge.model.learnt_calls import LearntCalls
from turnjudge.model.model import Model
from turnjudge.schema.columns import RATING_TOP
from turnjudge.schema.scale import USUAL, Scale
from turnjudge.training.dataset import labels_of

FEWEST_TURNS, FEWEST_CALLS = 100, 50
FEWEST_OF_A_CLASS = 10
_USUAL_SCALE = Scale(*USUAL, sum(USUAL) / 2)


class Measured:
    """Is shown the calls a part at a time, and keeps counts of turns and two numbers a rated call."""

    def __init__(self, model: Model) -> None:
        self._learnt = LearntCalls(model)
        self._scale: Scale | None = model.scale or _USUAL_SCALE  # None once a rating is not on it
        self._turn_scale: Scale | None = model.turn_scale or _USUAL_SCALE
        self._by_label, self._by_rating = np.zeros((2, 2)), np.zeros((2, 2))
        self._calls: list[pd.DataFrame] = []

    def count(self, turns: pd.DataFrame, scored: pd.DataFrame, calls: pd.DataFrame) -> None:
        """`scored` and `calls` are the results of `turns`."""
        if not self._learnt:
            return
        answered = turns.filter(["label", "rating", "call_rating"]).notna().any(axis=1)
        wanted = turns["call"].isin(turns["call"][answered & scored["call"].isin(_judged(calls)["call"])])
        if wanted.any():
            new = wanted & ~turns["call"].isin(self._learnt.among(turns[wanted].reset_index(drop=True)))
            self._count_turns(scored[new])
            if "call_rating" in turns:
                self._count_calls(scored[new], calls)

    def _count_turns(self, scored: pd.DataFrame) -> None:
        judged = scored["judgment"].notna().to_numpy()
        flagged = (scored["judgment"] == "dissatisfied").to_numpy(float)[judged]
        label, rating = (labels_of(scored, column)[judged] for column in ("label", "rating"))
        self._by_label += _confusion(label, flagged)
        if scale := _if_holding(self._turn_scale, rating):
            self._by_rating += _confusion(np.where(np.isnan(label), scale.labels(rating), np.nan), flagged)
        self._turn_scale = scale

    def _count_calls(self, scored: pd.DataFrame, calls: pd.DataFrame) -> None:
        by_call = scored["call_rating"].groupby(scored["call"])
        ratings = by_call.first()[by_call.nunique() == 1].astype(float)
        self._calls.append(_judged(calls)[["call", "p_dissatisfied"]].join(ratings, on="call", how="inner"))
        self._scale = _if_holding(self._scale, ratings.to_numpy())
        if self._scale and RATING_TOP in scored and (scored[RATING_TOP].dropna() != self._scale.high).any():
            self._scale = None

    def sentences(self) -> list[str]:
        """The figures that have enough behind them, for the user."""
        return [sentence for sentence in (self._of_turns(), self._of_calls()) if sentence]

    def _of_turns(self) -> str | None:
        scale = self._turn_scale if self._by_rating.any() else None
        counts = self._by_label + self._by_rating if scale else self._by_label
        if counts.sum() < FEWEST_TURNS or counts.sum(axis=1).min() < FEWEST_OF_A_CLASS:
            return None
        cut = f", taking a rating of {scale.cut:g} or less as dissatisfied" if scale else ""
        return (
            f"On the {counts.sum():,.0f} {'rated' if scale else 'labelled'} turns here that it did not learn from, "
            f"it judges at UAF {metrics.uaf(counts):.2f}{cut}."
        )

    def _of_calls(self) -> str | None:
        if sum(map(len, self._calls)) < FEWEST_CALLS:
            return None
        calls = pd.concat(self._calls, ignore_index=True).sort_values(
            ["p_dissatisfied", "call"], ascending=[False, True]
        )
        ratings = calls["call_rating"].to_numpy(float)
        if (rho := metrics.spearman(-calls["p_dissatisfied"].to_numpy(float), ratings)) is None:
            return None
        said = f"It ranks the {len(ratings):,} rated calls here that it did not learn from at rho {rho:.2f}."
        if not self._scale:
            return said
        bad, tenth = self._scale.labels(ratings), len(ratings) // 10
        if min(bad.sum(), len(bad) - bad.sum()) < FEWEST_OF_A_CLASS:
            return said
        return (
            f"{said} Of the {tenth:,} that it ranks worst, {bad[:tenth].sum():,.0f} ({bad[:tenth].mean():.0%}) were "
            f"rated {self._scale.cut:g} or less, against {bad.mean():.0%} of all."
        )


def _judged(calls: pd.DataFrame) -> pd.DataFrame:
    return calls[calls["p_dissatisfied"].notna()]


def _if_holding(scale: Scale | None, ratings: np.ndarray) -> Scale | None:
    return None if scale is None or ((ratings < scale.low) | (ratings > scale.high)).any() else scale


def _confusion(labels: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    return metrics.confusion(labels, flagged, np.zeros(len(labels), int))[0]

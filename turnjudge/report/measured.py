"""Measuring a model on the labels and ratings of the scored calls that it did not learn from."""

import numpy as np
import pandas as pd

from turnjudge.evaluation import metrics
from turnjudge.evaluation.comparisons.outcomes import predictions
from turnjudge.model.learnt_calls import LearntCalls
from turnjudge.model.model import Model
from turnjudge.report.call_columns import USUAL_SCALE, holds
from turnjudge.report.tables import DECIMALS
from turnjudge.schema.call_columns import HELD_OUT
from turnjudge.schema.columns import RATING_TOP
from turnjudge.schema.scale import Scale
from turnjudge.training.labels import labels_of

FEWEST_TURNS, FEWEST_CALLS = 100, 50
FEWEST_OF_A_CLASS = 10


class Measured:
    """Keeps counts of turns and two numbers a rated call. It holds no model, so it travels cheaply."""

    def __init__(self, model: Model) -> None:
        self._has_ratings = model.call_ratings is not None
        self._scale: Scale | None = model.scale or USUAL_SCALE  # None once a rating is not on it
        self._turn_scale: Scale | None = model.turn_scale or USUAL_SCALE
        self._by_label, self._by_rating = np.zeros((2, 2)), np.zeros((2, 2))
        self._calls: list[pd.DataFrame] = []

    def count(self, turns: pd.DataFrame, scored: pd.DataFrame, calls: pd.DataFrame, known: LearntCalls) -> pd.DataFrame:
        """`scored` and `calls` are the results of `turns`. Returns `calls` with their held-out predictions."""
        answered = turns.filter(["label", "rating", "call_rating"]).notna().any(axis=1)
        wanted = turns["call"].isin(turns["call"][answered & scored["call"].isin(_judged(calls)["call"])])
        learnt = pd.Series(dtype=float)
        if known and wanted.any():
            learnt = known.among(turns[wanted].reset_index(drop=True))
            new = wanted & ~turns["call"].isin(learnt.index)
            self._count_turns(scored[new])
            if "call_rating" in turns:
                self._count_calls(scored[new], calls)
        # A model that learnt from ratings, and does not record whose, may have seen any.
        optimism = learnt.reindex(
            calls["call"], fill_value=np.nan if self._has_ratings and not known else 0.0
        ).to_numpy()
        return calls.assign(**{HELD_OUT: (predictions(calls) - optimism).round(DECIMALS)})

    def merge(self, other: "Measured") -> None:
        self._scale, self._turn_scale = self._scale and other._scale, self._turn_scale and other._turn_scale
        self._by_label += other._by_label
        self._by_rating += other._by_rating
        self._calls += other._calls

    def _count_turns(self, scored: pd.DataFrame) -> None:
        judged = scored["judgment"].notna().to_numpy()
        flagged = (scored["judgment"] == "dissatisfied").to_numpy(float)[judged]
        label, rating = (labels_of(scored, column)[judged] for column in ("label", "rating"))
        self._by_label += _confusion(label, flagged)
        if self._turn_scale and not holds(self._turn_scale, rating):
            self._turn_scale = None
        if scale := self._turn_scale:
            self._by_rating += _confusion(np.where(np.isnan(label), scale.labels(rating), np.nan), flagged)

    def _count_calls(self, scored: pd.DataFrame, calls: pd.DataFrame) -> None:
        by_call = scored["call_rating"].groupby(scored["call"])
        ratings = by_call.first()[by_call.nunique() == 1].astype(float)
        self._calls.append(_judged(calls)[["call", "p_dissatisfied"]].join(ratings, on="call", how="inner"))
        if self._scale and not holds(self._scale, ratings, scored.get(RATING_TOP)):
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
        calls = pd.concat(self._calls, ignore_index=True).sort_values("call")
        p, ratings = calls["p_dissatisfied"].to_numpy(float), calls["call_rating"].to_numpy(float)
        if (rho := metrics.spearman(-p, ratings)) is None:
            return None
        said = f"It ranks the {len(ratings):,} rated calls here that it did not learn from at rho {rho:.2f}."
        if not self._scale:
            return said
        bad = self._scale.labels(ratings)
        if min(bad.sum(), len(bad) - bad.sum()) < FEWEST_OF_A_CLASS or not (worst := metrics.worst_tenth(p, bad)):
            return said
        tenth, badly = worst["calls"], worst["rated_badly"]
        return (
            f"{said} Of the {tenth:,} that it ranks worst, {badly:,} ({badly / tenth:.0%}) were "
            f"rated {self._scale.cut:g} or less, against {worst['share_of_all']:.0%} of all."
        )


def _judged(calls: pd.DataFrame) -> pd.DataFrame:
    return calls[calls["p_dissatisfied"].notna()]


def _confusion(labels: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    return metrics.confusion(labels, flagged, np.zeros(len(labels), int))[0]

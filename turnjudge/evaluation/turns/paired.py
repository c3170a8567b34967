"""Differences between two models' figures on the same turns or calls, with paired intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from turnjudge.evaluation import metrics
from turnjudge.evaluation.turns.folds import OutOfFold
from turnjudge.evaluation.turns.units import Units

_WIDEST = {"uaf": 1, "rho": 2}  # of any difference


@dataclass(frozen=True)
class Versus:
    """The same models on two tables of the same turns."""

    table: str  # the second
    measure: str  # "uaf" for turns, and "rho" for calls
    models: pd.DataFrame  # a row a model: first, second, difference (first less second), interval
    without_values: tuple[int, int]  # the turns of each table in which every feature is empty

    @property
    def differs(self) -> bool:
        """Whether the interval of `combined` leaves out zero."""
        interval = self.models.loc["combined", "interval"]
        return bool(interval and (interval[0] > 0 or interval[1] < 0))

    @property
    def summary(self) -> str:
        difference, interval = self.models.loc["combined", ["difference", "interval"]]
        if not interval:
            return f"There is too little to compare with {self.table}."
        verdict = f"is {'better' if difference > 0 else 'worse'} than" if self.differs else "cannot be told from"
        caveat = " But the tables have no values for {:,} and {:,} turns.".format(*self.without_values)
        return (
            f"With `combined`, this table {verdict} {self.table}: {'UAF' if self.measure == 'uaf' else 'rho'} differs "
            f"by {difference:+.3f} ({interval[0]:+.3f} to {interval[1]:+.3f})."
            + caveat
            * (len(set(self.without_values)) > 1)
        )


def versus_of(units: Units, first: OutOfFold, second: OutOfFold, table: str, without_values: tuple[int, int]) -> Versus:
    measure, column = ("uaf", "flag_{}") if units.name == "turns" else ("rho", "score_{}")
    rows = {
        name: compared(units, measure, *(units.rows(own)[column.format(name)].to_numpy() for own in (first, second)))
        for name in first.models
        if name in second.models
    }
    return Versus(table, measure, pd.DataFrame.from_dict(rows, orient="index").rename_axis("model"), without_values)


def compared(units: Units, measure: str, one: np.ndarray, other: np.ndarray) -> dict[str, Any]:
    """Two models' flags by `uaf`, or their scores by `rho`."""
    if measure == "uaf":
        known, figure = units.labelled, metrics.uaf_of_terms
        terms = [metrics.confusion_terms(units.labels[known], flags[known]) for flags in (one, other)]
    else:
        known, figure = ~np.isnan(units.ratings), metrics.spearman_of_terms
        terms = [metrics.spearman_terms(-scores[known], units.ratings[known]) for scores in (one, other)]
    first, second = (float(figure(own.sum(axis=0))) for own in terms)
    interval = None
    if not units.shortage():
        interval = metrics.paired_interval(figure, terms, units.group[known], cross_validated=units.cross_validated)
        interval = np.clip(interval, -_WIDEST[measure], _WIDEST[measure]).tolist()
    return {"first": first, "second": second, "difference": first - second, "interval": interval}

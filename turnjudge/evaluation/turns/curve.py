"""Two points of a learning curve: the same held-out units, judged after learning from all groups and from half."""

from dataclasses import dataclass

import numpy as np

from turnjudge.evaluation import metrics
from turnjudge.evaluation.turns.folds import OutOfFold
from turnjudge.evaluation.turns.units import Units

FEWEST_GROUPS = 6  # with fewer, half of a fold's training groups leaves nothing to choose settings on


@dataclass(frozen=True)
class LearningCurve:
    """In UAF for turns, and in rho for calls."""

    with_half: float
    gain_interval: list[float]  # 95%, of what the other half adds, from resampling groups


def can_be_halved(units: Units) -> bool:
    return not units.shortage() and len(np.unique(units.group[units.counted])) >= FEWEST_GROUPS


def learning_curve(units: Units, whole: OutOfFold, half: OutOfFold) -> LearningCurve:
    with_half, of_half = _figure(units, half)
    return LearningCurve(with_half, metrics.central(_figure(units, whole)[1] - of_half))


def _figure(units: Units, predicted: OutOfFold) -> tuple[float, np.ndarray]:
    """The figure of `combined`, and its values over resamples that are the same for any `predicted`."""
    rows = units.rows(predicted)
    if units.name == "turns":
        counts = units.confusion(rows["flag_combined"].to_numpy())
        return float(metrics.uaf(counts.sum(axis=0))), metrics.resampled_uaf(counts)
    order = -rows["score_combined"].to_numpy()
    return metrics.spearman(order, units.ratings) or 0.0, metrics.resampled_spearman(order, units.ratings, units.group)

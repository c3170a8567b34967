"""Means and their differences, with intervals, by prediction-powered inference.

The method is PPI++ (Angelopoulos, Duchi and Zrnic, 2023, arXiv 2311.01453). The page repeats this file's arithmetic in
`statistics.js`, for the calls that pass its filters, and a test holds the two equal.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

RISK = 0.05
FEWEST_CALLERS = 5  # for an interval
Bounds = tuple[float | None, float | None]
# Most ratings are alike, so a small group often has none of the rare ones, and no spread at all. Room is left for so
# many more of those, as in Agresti's intervals for a share and for a difference of shares.
_UNSEEN_IN_A_MEAN, _UNSEEN_IN_A_DIFFERENCE = 2, 1
# Skewed ratings skew Welch's statistic twice as much as that with a pooled variance, and the other way.
_POOLED = 2 / 3
_NO_SPREAD = 1e-18


class Interval(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


@dataclass(frozen=True)
class Estimate:
    mean: float
    pulls: np.ndarray  # of each caller on the mean. One caller's calls are not independent; the callers are.
    count: int  # of the answers
    callers: int  # who gave those
    unseen: float  # the variance that one more answer, far out, would add

    @property
    def variance(self) -> float:
        return float(self.pulls @ self.pulls)

    def interval(self, bounds: Bounds) -> Interval:
        reach = _reach(self.variance + _UNSEEN_IN_A_MEAN * self.unseen, [self], RISK)
        low, high = (-np.inf if bounds[0] is None else bounds[0]), (np.inf if bounds[1] is None else bounds[1])
        return Interval(*np.clip([self.mean, self.mean - reach, self.mean + reach], low, high).tolist())


def estimate(
    answers: np.ndarray, predictions: np.ndarray, callers: np.ndarray, weights: Bounds, surprise: float
) -> Estimate:
    """The mean answer of all calls, from those that have one and from the predictions of all.

    It is the answers' mean, moved by as much as the other calls' predictions differ from theirs, times a weight that
    is as large as the predictions deserve. So a model that is wrong in this group costs precision, and adds no bias.
    `callers` are numbered from 0. The weight stays within `weights`, and (0, 0) gives the plain mean.
    """
    given, known = ~np.isnan(answers), ~np.isnan(predictions)
    count, others, distinct = int(given.sum()), int((~given).sum()), len(np.unique(callers[given]))
    if not count:
        return Estimate(np.nan, np.zeros(0), 0, 0, np.nan)
    centred = np.where(known, predictions - predictions[known].mean(), 0) if known.any() else np.zeros(len(given))
    weight = 0.0
    if others and (spread := centred.var(ddof=1)) > _NO_SPREAD:
        covariance = np.mean((answers[given] - answers[given].mean()) * centred[given])
        weight = float(np.clip(covariance / ((1 + count / others) * spread), *weights))
    terms = np.where(given, answers - weight * centred, weight * centred)
    of_given, of_others = terms[given].mean(), terms[~given].sum() / max(others, 1)
    pulls = np.where(given, (terms - of_given) / count, (terms - of_others) / max(others, 1))
    pulls = np.bincount(callers, pulls) * np.sqrt(distinct / max(distinct - 1, 1))
    # A model that foresees the answers in the sample would foresee part of a surprise too.
    unexplained = min(terms[given].std() / answers[given].std(), 1) if weight and np.ptp(answers[given]) else 1
    return Estimate(float(of_given + of_others), pulls, count, distinct, surprise * unexplained / count**2)


def difference(one: Estimate, other: Estimate, risk: float) -> Interval:
    """Welch's interval for the first mean less the second, allowing for callers who are in both.

    A small group that is lucky also seems steadier than it is, so a larger pooled variance counts too.
    """
    value, parts = one.mean - other.mean, [one, other]
    if not one.count or not other.count:
        return Interval()
    shared, apart = min(len(one.pulls), len(other.pulls)), one.variance + other.variance
    variance = max(apart - 2 * one.pulls[:shared] @ other.pulls[:shared], 0)
    pooled = sum(part.variance * part.count**2 for part in parts) / (one.count * other.count)
    variance += _POOLED * max(pooled - apart, 0) + _UNSEEN_IN_A_DIFFERENCE * max(one.unseen, other.unseen)
    reach = _reach(variance, parts, risk)
    return Interval(value, value - reach, value + reach)


def _reach(variance: float, parts: list[Estimate], risk: float) -> float:
    """Half the width of Student's interval, with Satterthwaite's degrees of freedom. NaN for too few callers."""
    if any(part.callers < FEWEST_CALLERS for part in parts):
        return np.nan
    whole = sum(part.variance for part in parts) + max(part.unseen for part in parts)
    doubt = sum(part.variance**2 / (part.callers - 1) for part in parts)
    return float(stdtrit(whole**2 / doubt if doubt else np.inf, 1 - risk / 2) * np.sqrt(variance))

"""Figures for two-class judgments, with intervals from resampling groups."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

RESAMPLES = 1000
_FEWEST_WORST = 2  # one call is an anecdote


def confusion(labels: np.ndarray, flagged: np.ndarray, group: np.ndarray) -> np.ndarray:
    """(groups, 2, 2) counts by truth and judgment, satisfied first. A fractional `flagged` is a chance of flagging.

    Entries without a label are left out.
    """
    known = ~np.isnan(labels)
    labels, flagged, group = labels[known], flagged[known], group[known]
    cell = 2 * group + labels.astype(int)
    size = 2 * (group.max(initial=0) + 1)
    return np.stack([np.bincount(cell, weight, size) for weight in (1.0 - flagged, flagged)], axis=-1).reshape(-1, 2, 2)


def uaf(counts: np.ndarray) -> np.ndarray:
    """The unweighted average F1 of (..., 2, 2) confusion counts. A class that never occurs is left out."""
    total = counts.sum(axis=-1) + counts.sum(axis=-2)
    f1 = 2 * np.diagonal(counts, axis1=-2, axis2=-1) / np.where(total > 0, total, 1)
    return f1.sum(axis=-1) / np.maximum((total > 0).sum(axis=-1), 1)


def uar(counts: np.ndarray) -> float:
    present = counts.sum(axis=1) > 0
    return float((counts.diagonal()[present] / counts.sum(axis=1)[present]).mean())


def auc(labels: np.ndarray, scores: np.ndarray) -> float | None:
    positive = labels > 0
    if positive.all() or not positive.any():
        return None
    return float((_ranks(scores)[positive].mean() - (positive.sum() + 1) / 2) / (~positive).sum())


def spearman(one: np.ndarray, other: np.ndarray) -> float | None:
    """Over the entries where both are known; None if either is constant there."""
    both = ~np.isnan(one) & ~np.isnan(other)
    if both.sum() < 2 or not np.ptp(one[both]) or not np.ptp(other[both]):
        return None
    return float(np.corrcoef(_ranks(one[both]), _ranks(other[both]))[0, 1])


def uaf_interval(by_group: np.ndarray) -> list[float]:
    """The central 95% of the UAF over resamples of the groups, and at least that of independent judgments.

    Resamples of few groups, or of groups without an error, hardly differ. Jeffreys' posterior of the counts does.
    """
    independent = np.random.default_rng(0).gamma(by_group.sum(axis=0) + 0.5, size=(RESAMPLES, 2, 2))
    return _widest(central(resampled_uaf(by_group)), central(uaf(independent)))


def spearman_interval(one: np.ndarray, other: np.ndarray, group: np.ndarray) -> list[float] | None:
    """The same for Spearman's rho, where the interval of independent pairs is Fisher's."""
    if (rho := spearman(one, other)) is None:
        return None
    count = int((~np.isnan(one) & ~np.isnan(other)).sum())
    centre, error = np.arctanh(np.clip(rho, 1 / count - 1, 1 - 1 / count)), np.sqrt(1.06 / max(count - 3, 1e-9))
    independent = np.tanh(centre + 1.96 * error * np.array([-1, 1])).tolist()
    return _widest(central(resampled_spearman(one, other, group)), independent)


def widened_near_chance(value: float, interval: list[float], chance: float) -> list[float]:
    """The interval of a cross-validated figure whose range ends at 1 and has `chance` in the middle.

    Resampling takes the predictions as fixed, but each group also taught the others' models. Where there is nothing to
    learn, that doubles the variance. So the interval of twice the variance holds wherever it reaches `chance`.
    """
    figures = np.arctanh(((np.array([value, *interval]) - chance) / (1 - chance)).clip(-0.999, 0.999))
    low, high = chance + (1 - chance) * np.tanh(figures[0] + np.sqrt(2) * (figures[1:] - figures[0]))
    return _widest(interval, [float(low), float(high)]) if low <= chance <= high else interval


def resampled_uaf(by_group: np.ndarray) -> np.ndarray:
    """The UAF of each resample of the groups. The same groups always give the same resamples."""
    by_group = by_group[by_group.any(axis=(1, 2))]
    rng, flat = np.random.default_rng(0), by_group.reshape(-1, 4)
    return uaf(np.array([_draw(rng, len(flat)) @ flat for _ in range(RESAMPLES)]).reshape(-1, 2, 2))


def resampled_spearman(one: np.ndarray, other: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The same for Spearman's rho. The ranks are those of the whole sample."""
    both = ~np.isnan(one) & ~np.isnan(other)
    sums, rng = _sums(spearman_terms(one[both], other[both]), group[both]), np.random.default_rng(0)
    return spearman_of_terms(np.array([_draw(rng, len(sums)) @ sums for _ in range(RESAMPLES)]))


def spearman_terms(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(entries, 6), whose sums over any of the entries give `spearman_of_terms`."""
    x, y = _ranks(one), _ranks(other)
    return np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])


def spearman_of_terms(sums: np.ndarray) -> np.ndarray:
    _, x, y, xx, yy, xy = (sums / sums[..., :1]).T
    return (xy - x * y) / np.sqrt(((xx - x * x) * (yy - y * y)).clip(min=1e-9))


def confusion_terms(labels: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    """(entries, 4), whose sums give `uaf_of_terms`."""
    return confusion(labels, flagged, np.arange(len(labels))).reshape(-1, 4)


def uaf_of_terms(sums: np.ndarray) -> np.ndarray:
    return uaf(sums.reshape(*sums.shape[:-1], 2, 2))


def paired_interval(
    figure: Callable[[np.ndarray], np.ndarray],
    terms: Sequence[np.ndarray],
    group: np.ndarray,
    *,
    cross_validated: bool,
) -> list[float]:
    """The 95% interval of the `figure` of one model's `terms`, less that of another's for the same entries.

    It is Student's, with the jackknife's variance over groups, and at least that of independent entries. The folds of
    a cross-validation share their training data, which about doubles the variance (Nadeau and Bengio's correction).
    """
    widths = []
    for parts in (group, np.arange(len(group))):
        first, second = (figure(own.sum(axis=0) - _sums(own, parts)) for own in terms)
        variance = (len(first) - 1) * np.var(first - second) * (1 + cross_validated)
        widths.append(stdtrit(len(first) - 1, 0.975) * np.sqrt(variance))
    return (figure(terms[0].sum(axis=0)) - figure(terms[1].sum(axis=0)) + max(widths) * np.array([-1, 1])).tolist()


def _sums(terms: np.ndarray, group: np.ndarray) -> np.ndarray:
    numbers = pd.factorize(group)[0]
    return np.column_stack([np.bincount(numbers, term) for term in terms.T])


def _draw(rng: np.random.Generator, groups: int) -> np.ndarray:
    """How often each group occurs in one resample."""
    return np.bincount(rng.integers(groups, size=groups), minlength=groups)


def central(values: np.ndarray) -> list[float]:
    return np.percentile(values, [2.5, 97.5]).tolist()


def _widest(one: list[float], other: list[float]) -> list[float]:
    return [min(one[0], other[0]), max(one[1], other[1])]


def _ranks(values: np.ndarray) -> np.ndarray:
    return pd.Series(values).rank().to_numpy()


def worst_tenth(scores: np.ndarray, labels: np.ndarray) -> dict[str, Any] | None:
    """How many of the tenth of labelled calls with the highest scores are dissatisfied. None if that says nothing."""
    scores, labels = scores[~np.isnan(labels)], labels[~np.isnan(labels)]
    if (count := len(labels) // 10) < _FEWEST_WORST or not np.ptp(labels):
        return None
    worst = np.lexsort((np.random.default_rng(0).random(len(scores)), -scores))[
        :count
    ]  # tables may be sorted by rating
    return {"calls": count, "rated_badly": int(labels[worst].sum()), "share_of_all": float(labels.mean())}

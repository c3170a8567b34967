"""The share of dissatisfied turns, where the labels do not simply give it."""

import numpy as np

from turnjudge.training.supervision import Supervision

_BEST_RATED = 0.75  # the quantile of the ratings from which a call's turns count as satisfied
# Quantiles of those turns' scores, at which the bound is read. High ones give as much only if the classes lie apart.
_LEVELS, _HIGH_LEVELS = (0.3, 0.4, 0.5, 0.6, 0.7), (0.9, 0.97)
_APART = (0.6, 0.9)  # the high levels' bound as a part of the other, at which the classes overlap, and lie apart
_EXPLAINING = (0.4, 0.8)  # the correlations with the ratings at which their figure counts for nothing, and in full
_ENOUGH_CALLS = 50  # to measure that correlation by
_CLEAR = (1.0, 3.0)  # the same correlation in standard errors, at which the bound counts for nothing, and in full
_UNSEEN = 0.05  # the share of dissatisfied turns that even the best-rated calls have
_IN_BAD_CALLS = 0.4  # the least share in calls that are rated below the cut, and not just at it
_CHOSEN = (2.0, 3.5)  # standard errors between labelled turns' scores and all, from a fair sample to a chosen one
_USUAL = 1 / 7  # what is assumed where the scores show nothing


def suggested_share(of_calls: np.ndarray) -> float:
    """If a rating is the mean of its call's turns. `of_calls` is what each rating then stands for."""
    return float((of_calls.sum() + 0.5) / (len(of_calls) + 1))


def estimated_share(supervision: Supervision, scores: np.ndarray, of_calls: np.ndarray) -> float:
    """Between a lower bound from the held-out `scores`, and the suggested share as far as they explain the ratings."""
    rated = ~np.isnan(supervision.call_rating)
    best = supervision.call_rating >= np.quantile(supervision.rated_calls[1], _BEST_RATED, method="lower")

    def bound(levels: tuple[float, ...]) -> float:
        """Dissatisfied turns seldom score low, so low scores are rarer among all turns by about their share."""
        low = np.quantile(scores[best], levels)
        return max(1 - np.mean(scores[rated, None] <= low) / np.mean(scores[best, None] <= low), 0)

    usual, high = bound(_LEVELS), bound(_HIGH_LEVELS)
    correlation, most = supervision.call_correlation(scores), suggested_share(of_calls)
    least = np.interp(correlation * np.sqrt(len(of_calls)), _CLEAR, (_USUAL, np.hypot(max(usual, high), _UNSEEN)))
    least = min(max(least, _IN_BAD_CALLS * np.mean(of_calls > 0.5)), most)
    looseness = np.interp(high / max(usual, 1e-9), _APART, (1, 0)) * np.interp(correlation, _EXPLAINING, (0, 1))
    return float(least + looseness * min(len(of_calls) / _ENOUGH_CALLS, 1) * (most - least))


def share_with_labels(supervision: Supervision, scores: np.ndarray | None, by_ratings: float, worth: float) -> float:
    """The labels are counted, with the ratings' estimate as `worth` more.

    If their turns' `scores` are unlike the rest, as when people label the bad ones, the count gives way: to that
    estimate, and to the mixture of the two classes' mean scores that gives the mean of all.
    """
    labels = supervision.label[supervision.sampled]
    if scores is None or not 0 < len(labels) < len(scores):
        return float((labels.sum() + worth * by_ratings) / (len(labels) + worth))
    own = scores[supervision.sampled]
    by_call = np.bincount(supervision.call[supervision.sampled], own - own.mean())
    alike = max(by_call @ by_call / len(own) / (scores.var() + 1e-12), 1)  # so many labels of a call say as much as one
    unseen = alike * (1 - len(own) / len(scores))
    counted = (labels.sum() + max(unseen, 1) * worth * by_ratings) / (len(own) + max(unseen, 1) * worth)
    choice = np.interp(
        abs(own.mean() - scores.mean()) / np.sqrt(scores.var() * unseen / len(own) + 1e-12), _CHOSEN, (0, 1)
    )
    other = by_ratings if supervision.worth_of_ratings else counted
    if np.ptp(labels) and (gap := own[labels > 0].mean() - own[labels == 0].mean()) > 0:
        mixture = np.clip((scores.mean() - own[labels == 0].mean()) / gap, _UNSEEN / 2, 1 - _UNSEEN / 2)
        other += (1 - supervision.reliance_on_ratings) * (mixture - other)
    return float(counted + choice * (other - counted))

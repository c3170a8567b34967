"""The share of dissatisfied turns, as far as the calls' ratings show it."""

import numpy as np

from turnjudge.training.supervision import Supervision

_BEST_RATED = 0.75  # the quantile of the ratings from which a call's turns count as satisfied
_LEVELS = np.array([0.3, 0.4, 0.5, 0.6, 0.7])  # quantiles of those turns' scores, at which the bound is read
_TIGHT, _LOOSEST = (
    0.8,
    0.75,
)  # from this correlation with the ratings the bound is the share; and below, this part of it
_CLEAR = (1.0, 3.0)  # the same correlation in standard errors, at which the bound counts for nothing, and in full
_UNSEEN = 0.05  # the share of dissatisfied turns that even the best-rated calls have
_IN_BAD_CALLS = 0.4  # the least share in calls that are rated below the cut, and not just at it
_USUAL = 1 / 7  # what is assumed where the scores show nothing


def suggested_share(of_calls: np.ndarray) -> float:
    """If a rating is the mean of its call's turns. `of_calls` is what each rating then stands for."""
    return float((of_calls.sum() + 0.5) / (len(of_calls) + 1))


def estimated_share(supervision: Supervision, scores: np.ndarray, of_calls: np.ndarray) -> float:
    """From a lower bound that the held-out `scores` give, and never above the suggested share."""
    rated = ~np.isnan(supervision.call_rating)
    best = supervision.call_rating >= np.quantile(supervision.rated_calls[1], _BEST_RATED, method="lower")
    low = np.quantile(scores[best], _LEVELS)
    # Dissatisfied turns seldom score low, so low scores are rarer among all turns by about their share.
    bound = max(1 - np.mean(scores[rated, None] <= low) / np.mean(scores[best, None] <= low), 0)
    correlation = supervision.call_correlation(scores)
    by_scores = np.hypot(bound / np.clip(correlation / _TIGHT, _LOOSEST, 1), _UNSEEN)
    share = np.interp(correlation * np.sqrt(len(of_calls)), _CLEAR, (_USUAL, by_scores))
    return float(min(max(share, _IN_BAD_CALLS * np.mean(of_calls > 0.5)), suggested_share(of_calls)))

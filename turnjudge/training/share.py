"""The share of dissatisfied turns, where only calls are rated."""

import numpy as np

from turnjudge.training.supervision import Supervision

_BEST_RATED = 0.75  # the quantile of the ratings from which a call's turns count as satisfied
_LEVELS = np.array([0.3, 0.4, 0.5, 0.6, 0.7])  # quantiles of those turns' scores, at which the bound is read
_EXPLAINING = (0.4, 0.8)  # the correlations with the ratings at which their figure counts for nothing, and in full
_UNSEEN = 0.05  # the share of dissatisfied turns that even the best-rated calls have


def estimated_share(supervision: Supervision, scores: np.ndarray, by_ratings: float) -> float:
    """Between a lower bound from the held-out `scores`, and the share that the ratings suggest.

    The ratings' figure holds if a rating is the mean of its call's turns. So it counts as far as the turns explain
    the ratings.
    """
    rated = ~np.isnan(supervision.call_rating)
    best = supervision.call_rating >= np.quantile(supervision.rated_calls[1], _BEST_RATED, method="lower")
    low = np.quantile(scores[best], _LEVELS)
    # Dissatisfied turns seldom score low, so low scores are rarer among all turns by about their share.
    bound = 1 - np.mean(scores[rated, None] <= low) / np.mean(scores[best, None] <= low)
    least = min(max(bound, 0) + _UNSEEN, by_ratings)
    return float(np.interp(supervision.call_correlation(scores), _EXPLAINING, (least, by_ratings)))

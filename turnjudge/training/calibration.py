"""From scores to probabilities, and from probabilities to judgments."""

import numpy as np
from scipy.special import expit, logit

from turnjudge.model.fusion import Link

LEAST_SLOPE = 0.01  # per standard deviation: a useless score keeps its order, and says next to nothing
_RIDGE = 0.2
_STEPS = 30


def fit_link(scores: np.ndarray, labels: np.ndarray, counts: np.ndarray | None = None) -> Link:
    """Platt scaling, with a slope that is never negative. Labels may be probabilities, and may count more or less."""
    counts = np.ones(len(labels)) if counts is None else counts
    centre, spread = scores.mean(), scores.std() + 1e-12
    standard, share = (scores - centre) / spread, (counts @ labels + 0.5) / (counts.sum() + 1)
    design, weights = np.column_stack([standard, np.ones(len(labels))]), np.array([0.0, logit(share)])
    penalty = np.diag([_RIDGE, 1e-6])
    for _ in range(_STEPS):  # Newton's method; this runs too often for scikit-learn's overhead
        p = expit(design @ weights)
        step = np.linalg.solve(
            (design.T * (counts * p * (1 - p))) @ design + penalty,
            design.T @ (counts * (labels - p)) - penalty @ weights,
        )
        weights += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-6:
            break
    if weights[0] < LEAST_SLOPE:
        weights = np.array([LEAST_SLOPE, logit(share)])
    return Link(float(weights[0] / spread), float(weights[1] - weights[0] * centre / spread))


def link_for_share(scores: np.ndarray, share: float, correlation: float) -> Link:
    """The link under which `share` of the turns are dissatisfied, for a score that correlates so with the labels.

    The slope is that of two normal classes with equal variance.
    """
    slope = max(correlation / (1 - correlation**2) / np.sqrt(share * (1 - share)), LEAST_SLOPE) / (scores.std() + 1e-12)
    return link_with_slope(scores, share, slope)


def link_with_slope(scores: np.ndarray, share: float, slope: float) -> Link:
    """The link of a given slope under which `share` of the turns are dissatisfied."""
    centred, intercept = slope * (scores - scores.mean()), logit(share)
    for _ in range(_STEPS):
        p = expit(centred + intercept)
        step = (share - p.mean()) / (p * (1 - p)).mean()
        intercept += np.clip(step, -1, 1)
        if abs(step) < 1e-8:
            break
    return Link(float(slope), float(intercept - slope * scores.mean()))


def best_threshold(p: np.ndarray) -> float:
    """The threshold with the highest expected UAF, if `p` is calibrated. Steadier than a sample's best."""
    ordered = np.sort(p)[::-1]
    flagged, hits, total = np.arange(1, len(p) + 1), np.cumsum(ordered), ordered.sum()
    passed = len(p) - flagged
    uaf = hits / (flagged + total) + (passed - total + hits) / (passed + len(p) - total)
    return float(ordered[min(uaf.argmax() + 1, len(p) - 1)])


def threshold_for_share(p: np.ndarray, share: float) -> float:
    """The threshold above which `share` of `p` lies."""
    return float(np.quantile(p, 1 - share))

"""A call's rating as a reading of its turns' states."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from turnjudge.arrays import Array, Number, require

# The correlations with a bad rating that are expected of each figure, and the rated calls that this is worth.
_EXPECTED, _EXPECTATION_CALLS = np.array([0.175, 0.175, 0.0]), 30
_LEAST_WEIGHT = 1e-3  # so that, of two calls as long, the one with unhappier turns is never rated better


def call_figures(means: sparse.csr_array, logits: np.ndarray) -> np.ndarray:
    """(calls, 3): the mean probability of the turns that `means` counts, their mean log odds, and their log number.

    The first follows a call's few bad turns, and the second tells calls apart that have none.
    """
    return np.column_stack(
        [means @ expit(logits), means @ logits, np.log(np.add.reduceat(means.data > 0, means.indptr[:-1]))]
    )


@dataclass(frozen=True)
class CallReading:
    """A rating that is linear in `call_figures`."""

    weights: Array
    intercept: Number
    lengths: Array  # the least and the greatest that it learnt from, beyond which length says no more
    threshold: Number = 0.0  # a call is judged dissatisfied below this rating

    def __post_init__(self) -> None:
        require(self.weights.shape == (3,) and self.lengths.shape == (2,), "needs three weights and two lengths")

    @classmethod
    def fit(cls, figures: np.ndarray, ratings: np.ndarray) -> "CallReading":
        """Ridge regression towards what is expected, so that a few ratings cannot turn the order of calls round."""
        centre, spread = figures.mean(axis=0), figures.std(axis=0)
        scale = np.where(spread > 1e-9, spread, np.inf)
        standard, unit = (figures - centre) / scale, max(ratings.std(), 1e-3)
        moment = standard.T @ (ratings.mean() - ratings) / unit + _EXPECTATION_CALLS * _EXPECTED
        gram = standard.T @ standard + _EXPECTATION_CALLS * np.eye(3)
        weights = np.linalg.solve(gram, moment)
        weights[:2] = weights[:2].clip(min=0) * max(weights[:2].sum(), 0) / max(weights[:2].clip(min=0).sum(), 1e-9)
        weights = -unit * (weights + _LEAST_WEIGHT * (_EXPECTED > 0)) / scale
        lengths = np.array([figures[:, 2].min(), figures[:, 2].max()])
        return cls(weights, float(ratings.mean() - centre @ weights), lengths)

    def ratings(self, figures: np.ndarray) -> np.ndarray:
        """Not yet clipped to the scale."""
        return figures[:, :2] @ self.weights[:2] + figures[:, 2].clip(*self.lengths) * self.weights[2] + self.intercept

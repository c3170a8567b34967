"""A call's rating as a reading of its turns' states."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from turnjudge.arrays import Array, Number, require

# The weight that is expected of each figure, in standard deviations, and the rated calls that this is worth.
_EXPECTED, _EXPECTATION_CALLS = 0.175, 30
_LEAST_WEIGHT = 1e-3  # so that a call with unhappier turns is always rated worse


def call_figures(means: sparse.csr_array, logits: np.ndarray) -> np.ndarray:
    """(calls, 2): the `means` of the turns' probabilities, and of their log odds.

    The first follows a call's few bad turns, and the second tells calls apart that have none.
    """
    return np.column_stack([means @ expit(logits), means @ logits])


@dataclass(frozen=True)
class CallReading:
    """A rating that is linear in `call_figures`."""

    weights: Array
    intercept: Number
    threshold: Number = 0.0  # a call is judged dissatisfied below this rating

    def __post_init__(self) -> None:
        require(self.weights.shape == (2,), "needs two weights")

    @classmethod
    def fit(cls, figures: np.ndarray, ratings: np.ndarray) -> "CallReading":
        """Ridge regression towards what is expected, since a few ratings would give wild weights."""
        centre, spread = figures.mean(axis=0), figures.std(axis=0)
        spread = np.where(spread > 1e-9, spread, np.inf)
        standard, unit = (figures - centre) / spread, max(ratings.std(), 1e-3)
        moment = standard.T @ (ratings.mean() - ratings) / unit + _EXPECTATION_CALLS * _EXPECTED
        weights = np.linalg.solve(standard.T @ standard + _EXPECTATION_CALLS * np.eye(2), moment)
        # The figures are so alike that a negative weight only takes from the other.
        weights = -unit * (weights + weights.clip(max=0)[::-1]).clip(min=_LEAST_WEIGHT) / spread
        return cls(weights, float(ratings.mean() - centre @ weights))

    def ratings(self, figures: np.ndarray) -> np.ndarray:
        """Not yet clipped to the scale."""
        return figures @ self.weights + self.intercept

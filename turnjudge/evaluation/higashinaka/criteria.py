"""The criteria of Higashinaka et al. (2010, section 4.3) for sequences of ratings.

The paper writes "no rating" as 0. Here it is NaN, since 0 is a rating on some scales.
"""

from itertools import combinations

import numpy as np
import pandas as pd

PSEUDO_COUNT = 0.5  # keeps KL finite where a level is missing on one side
SIGNIFICANCE = 0.01


def fill_forward(ratings: pd.DataFrame, dialogue: np.ndarray) -> pd.DataFrame:
    """A position without a rating takes the latest one of its dialogue. Those before the first stay empty."""
    return ratings.groupby(dialogue).ffill()


def common_span(filled: pd.DataFrame) -> np.ndarray:
    """The positions that every column rates."""
    return filled.notna().all(axis=1).to_numpy()


def per_dialogue(reference: np.ndarray, hypothesis: np.ndarray, dialogue: np.ndarray) -> pd.DataFrame:
    """Equations 1 and 2: `mr` and `mae`, a row a dialogue."""
    return _errors(reference, hypothesis).groupby(dialogue).mean()


def criteria(
    reference: np.ndarray, hypothesis: np.ndarray, dialogue: np.ndarray, levels: np.ndarray
) -> dict[str, float]:
    """MR and MAE averaged over dialogues; KL over `levels`; MR/r and MAE/r over the reference's ratings."""
    per_rating = _errors(reference, hypothesis).groupby(reference).mean().mean().add_suffix("_per_rating")
    means = per_dialogue(reference, hypothesis, dialogue).mean()
    return {**means.to_dict(), "kl": divergence(reference, hypothesis, levels), **per_rating.to_dict()}


def divergence(reference: np.ndarray, hypothesis: np.ndarray, levels: np.ndarray) -> float:
    """Equation 3 as printed: of the hypothesis from the reference, in nats."""
    counts = np.array([(ratings[:, None] == levels).sum(axis=0) for ratings in (reference, hypothesis)]) + PSEUDO_COUNT
    expected, found = counts / counts.sum(axis=1, keepdims=True)
    return float(found @ np.log(found / expected))


def steel_dwass(samples: pd.DataFrame) -> pd.DataFrame:
    """The p-value of each pair of columns. Two columns that hold one and the same value throughout get 1."""
    from scipy import stats  # which is slow to import

    p = pd.DataFrame(1.0, samples.columns, samples.columns)
    for one, other in combinations(samples.columns if len(samples) > 1 else (), 2):
        ranks = stats.rankdata(np.r_[samples[one], samples[other]])
        if spread := ranks.std(ddof=1) * np.sqrt(len(samples) / 2):  # of one column's rank sum, allowing for ties
            z = abs((ranks[: len(samples)] - ranks.mean()).sum()) / spread
            p.loc[one, other] = p.loc[other, one] = stats.studentized_range.sf(z * np.sqrt(2), len(p), np.inf)
    return p


def beaten(figures: pd.DataFrame, p: pd.DataFrame) -> dict[str, list[str]]:
    """For each column, those that it lies significantly above. The test is on ranks and the tables show means,
    so both must point the same way.
    """

    def is_above(one: str, other: str) -> bool:
        ranks = pd.concat([figures[one], figures[other]]).rank().to_numpy().reshape(2, -1).sum(axis=1)
        return bool(ranks[0] > ranks[1] and figures[one].mean() > figures[other].mean())

    return {one: [other for other in p.index[p[one] < SIGNIFICANCE] if is_above(one, other)] for one in figures}


def _errors(reference: np.ndarray, hypothesis: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"mr": reference == hypothesis, "mae": np.abs(reference - hypothesis)}, dtype=float)

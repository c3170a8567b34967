"""Models of the two voices, which say of each frame whose it more resembles."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from turnjudge.turns.diarisation.frames import Frames

_SOUNDS = 16  # components of the mixture
_ROUNDS = 8
_RELEVANCE = 8.0  # frames that a speaker needs to move a component's mean half way
_LEAST_VARIANCE = 0.05
_STRONGEST_FRAME = 4.0  # log odds


class Voices:
    """Two judges: a linear discriminant, and a Gaussian mixture of the call's sounds adapted to each speaker
    (Reynolds, Quatieri and Dunn, 2000). The first needs little speech; the second copes with a voice of several moods.
    """

    def __init__(self, stretches: Sequence[Frames], sides: Sequence[np.ndarray]) -> None:
        """`sides` holds, for each frame of each stretch, 1 or -1 for its speaker, or 0 if that is unknown."""
        values = np.vstack([frames.values[frames.strong] for frames in stretches])
        side = np.concatenate([own[frames.strong] for frames, own in zip(stretches, sides, strict=True)])
        self._centre, self._scale = values.mean(axis=0), values.std(axis=0) + 1e-6
        values = (values - self._centre) / self._scale
        self._fit_sounds(values)
        self._counts, self._sums = self._statistics(values, side)
        within = values - _overall_means(self._counts, self._sums)[(side < 0).astype(int)] * abs(side)[:, None]
        self._precision = np.linalg.inv(within.T @ within / len(within) + _LEAST_VARIANCE * np.eye(values.shape[1]))

    def judge(self, frames: Frames, fitted_as: np.ndarray | None = None) -> np.ndarray:
        """Both judges' log odds for side 1, as (2, frames).

        A stretch that was fitted on is first taken out of the models, lest it vouch for itself.
        """
        values = (frames.values[frames.strong] - self._centre) / self._scale
        counts, sums = self._counts, self._sums
        if fitted_as is not None:
            own_counts, own_sums = self._statistics(values, fitted_as[frames.strong])
            counts, sums = counts - own_counts, sums - own_sums
        one, other = _overall_means(counts, sums)
        linear = (values - (one + other) / 2) @ (self._precision @ (one - other))
        counts = counts + _RELEVANCE
        means = (sums + _RELEVANCE * self._means) / counts[..., None]
        one, other = (
            np.logaddexp.reduce(self._log_densities(values, counts[side], means[side]), axis=1) for side in (0, 1)
        )
        odds = np.zeros((2, len(frames.values)))
        odds[:, frames.strong] = np.clip([linear, one - other], -_STRONGEST_FRAME, _STRONGEST_FRAME)
        return odds

    def _fit_sounds(self, values: np.ndarray) -> None:
        """A few rounds of EM from evenly spaced frames: no seed is needed, and the densities serve adaptation too."""
        self._weights = np.ones(_SOUNDS)
        self._means = values[np.linspace(0, len(values) - 1, _SOUNDS).astype(int)]
        self._variances = np.ones_like(self._means)
        for _ in range(_ROUNDS):
            shares = self._shares(values)
            self._weights = shares.sum(axis=0) + 1e-6
            self._means = shares.T @ values / self._weights[:, None]
            self._variances = shares.T @ values**2 / self._weights[:, None] - self._means**2 + _LEAST_VARIANCE

    def _log_densities(self, values: np.ndarray, weights: np.ndarray, means: np.ndarray) -> np.ndarray:
        precisions = 1 / self._variances
        constants = np.log(weights / weights.sum()) + (np.log(precisions) - means**2 * precisions).sum(axis=1) / 2
        return constants + values @ (means * precisions).T - values**2 @ precisions.T / 2

    def _shares(self, values: np.ndarray) -> np.ndarray:
        return softmax(self._log_densities(values, self._weights, self._means), axis=1)

    def _statistics(self, values: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The count (2, sounds) and the sum (2, sounds, columns) of each speaker's frames in each component."""
        shares = self._shares(values).T * np.array([side > 0, side < 0])[:, None, :]
        return shares.sum(axis=2), shares @ values


def _overall_means(counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
    return sums.sum(axis=1) / (counts.sum(axis=1)[:, None] + _RELEVANCE)

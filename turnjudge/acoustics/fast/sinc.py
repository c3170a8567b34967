"""The weights of windowed sinc interpolation (Boersma 1993, equation 22)."""

import numpy as np


def sinc_weights(fractions: np.ndarray, depth: int) -> np.ndarray:
    """(fractions, 2 * depth) weights of samples 1 - depth to depth, for points that far past sample 0."""
    distance = np.arange(1 - depth, depth + 1) - fractions[:, None]
    reach = np.where(np.arange(2 * depth) < depth, depth + fractions[:, None], depth + 1 - fractions[:, None])
    return np.sinc(distance) * (0.5 + 0.5 * np.cos(np.pi * distance / reach))

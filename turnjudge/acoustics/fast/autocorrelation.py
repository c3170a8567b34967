"""The normalised autocorrelation of pitch frames (Boersma 1993, steps 3.2 to 3.10)."""

from functools import cache

import numpy as np

from turnjudge.acoustics.contours import PITCH_FLOOR, PITCH_WINDOW
from turnjudge.acoustics.fast.fourier import real_transform
from turnjudge.acoustics.fast.lanes import LANES, doubles, gather, larger, largest, load, singles, store
from turnjudge.compiled import kernel


@cache
def window_tables(rate: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The Hann window, the reciprocal of its own autocorrelation up to half its length, and the longest period."""
    size = round(PITCH_WINDOW * rate) - 2
    window = np.hanning(size + 2)[1:-1]
    own = np.correlate(window, window, "full")[size - 1 : size + size // 2]
    return window.astype(np.float32), (own[0] / own).astype(np.float32), int(rate / PITCH_FLOOR)


@kernel
def autocorrelations(
    samples: np.ndarray,
    starts: np.ndarray,
    offset: float,
    scale: float,
    faintest: float,
    window: np.ndarray,
    correction: np.ndarray,
    period: int,
    roots: np.ndarray,
    order: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """(blocks, lags, LANES) autocorrelations of `(samples - offset) * scale`, and the peak near each frame's centre.

    A block is eight frames, and is left unset if no peak exceeds `faintest`. A frame that stands still has NaN at
    every lag.
    """
    size, middle, blocks = len(roots), len(window) // 2, len(starts) // LANES
    correlations = np.empty((blocks, len(correction), LANES), np.float32)
    peaks = np.empty(len(starts), np.float32)
    rows, bins = np.empty((size, LANES), np.float32), np.empty((size + 2, LANES), np.float32)
    for block in range(blocks):
        for index in range(len(window)):
            store(rows, index, (gather(samples, starts, block * LANES, index) - offset) * scale)
        sums = doubles(0.0)
        for index in range(middle - period, middle + period):
            sums += doubles(load(rows, index))
        mean = singles(sums / (2 * period))
        for index in range(len(window)):
            store(rows, index, (load(rows, index) - mean) * window[index])
        for index in range(len(window), size):
            store(rows, index, 0.0)

        peak = singles(0.0)
        for index in range(middle - period // 2 - 1, middle + period // 2 + 1):
            peak = larger(larger(load(rows, index), 0.0 - load(rows, index)), peak)
        store(peaks, block * LANES, peak)
        if not largest(peak) > faintest:
            continue

        # A power spectrum is real and even, so the forward transform also inverts it.
        real_transform(rows, roots, order, bins)
        for index in range(size // 2 + 1):
            re, im = load(bins, 2 * index), load(bins, 2 * index + 1)
            store(rows, index, re * re + im * im)
            store(rows, (size - index) & (size - 1), load(rows, index))
        real_transform(rows, roots, order, bins)
        unit = 1.0 / load(bins, 0)
        for lag in range(len(correction)):
            store(correlations, block * len(correction) + lag, load(bins, 2 * lag) * unit * correction[lag])
    return correlations, peaks

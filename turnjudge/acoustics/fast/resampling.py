"""Lowering the sample rate as Praat does before it measures formants.

The highest formant hangs on the last few hertz below the new Nyquist frequency, so an ordinary resampler will not do.
"""

import math
from functools import cache

import numpy as np

from turnjudge.acoustics.fast.lanes import LANES, doubles, load, total
from turnjudge.acoustics.fast.sinc import sinc_weights
from turnjudge.compiled import kernel

PADDING = 1000  # zeros on each side
DEPTH = 50


def downsample(samples: np.ndarray, rate: int, new_rate: int) -> tuple[np.ndarray, float]:
    """The sound at `new_rate`, centred in the same span of time, and the time of its first sample."""
    duration = len(samples) / rate
    length = math.floor(duration * new_rate + 0.5)
    size = 1 << (len(samples) + 2 * PADDING - 1).bit_length()
    padded = np.zeros(size)
    padded[PADDING : PADDING + len(samples)] = samples
    spectrum = np.fft.rfft(padded)
    spectrum.view(np.float64)[size * new_rate // rate - 1 :] = 0
    np.fft.irfft(spectrum, out=padded)

    # Every new sample lies a whole number of `phases`-ths past an old one.
    common = math.gcd(rate, new_rate)
    phases, step = 2 * new_rate // common, 2 * rate // common
    first = ((len(samples) - 1) * phases - (length - 1) * step) // 2 + (PADDING + 1 - DEPTH) * phases
    return _interpolate(padded, first, step, length, _weights(phases)), 0.5 * (duration - (length - 1) / new_rate)


@cache
def _weights(phases: int) -> np.ndarray:
    return np.pad(sinc_weights(np.arange(phases) / phases, DEPTH), ((0, 0), (0, -2 * DEPTH % LANES)))


@kernel
def _interpolate(signal: np.ndarray, first: int, step: int, length: int, weights: np.ndarray) -> np.ndarray:
    phases, rows = len(weights), weights.shape[1] // LANES
    out = np.empty(length, np.float64)
    start, phase = first // phases, first % phases
    for index in range(length):
        sums = doubles(0.0)
        for row in range(rows):
            sums += load(signal, start + row * LANES) * load(weights, phase * rows + row)
        out[index] = total(sums)
        phase += step
        while phase >= phases:
            start, phase = start + 1, phase - phases
    return out

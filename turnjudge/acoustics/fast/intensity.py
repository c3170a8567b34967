"""Intensity: the power of each frame about its mean, under a Kaiser window, in dB."""

import math
from functools import cache

import numpy as np

from turnjudge.acoustics.contours import INTENSITY_WINDOW, Contour
from turnjudge.acoustics.fast.frames import centred_frames
from turnjudge.acoustics.fast.lanes import LANES, doubles, load, total
from turnjudge.compiled import kernel

STEP = 0.008
KAISER_SHAPE = 2 * math.pi**2 + 0.5
HEARING_THRESHOLD = 4e-10  # Pa²
SILENCE_DB = -300.0


def measure_intensity(samples: np.ndarray, rate: int) -> Contour:
    window = _window(rate)
    times, starts = centred_frames(len(samples), rate, INTENSITY_WINDOW, STEP, len(window))
    return Contour(times, _decibels(samples, starts[: len(times)], window))


@cache
def _window(rate: int) -> np.ndarray:
    window = np.kaiser(round(INTENSITY_WINDOW * rate) + 1, KAISER_SHAPE)
    return window / window.sum()


@kernel
def _decibels(samples: np.ndarray, starts: np.ndarray, window: np.ndarray) -> np.ndarray:
    levels = np.empty(len(starts), np.float64)
    for frame in range(len(starts)):
        # A window may overhang the sound by one sample, whose weight is a ten-billionth.
        start = starts[frame]
        first = -start if start < 0 else 0
        end = len(samples) - start if start + len(window) > len(samples) else len(window)
        rest = end - (end - first) % LANES

        sums = doubles(0.0)
        for index in range(first, rest, LANES):
            sums += doubles(load(samples, start + index))
        mean = total(sums)
        for index in range(rest, end):
            mean += samples[start + index]
        mean /= end - first

        sums = doubles(0.0)
        for index in range(first, rest, LANES):
            swing = doubles(load(samples, start + index)) - mean
            sums += swing * swing * load(window, index)
        power = total(sums)
        for index in range(rest, end):
            power += (samples[start + index] - mean) * (samples[start + index] - mean) * window[index]
        levels[frame] = SILENCE_DB if power < 1e-30 * HEARING_THRESHOLD else 10 * math.log10(power / HEARING_THRESHOLD)
    return levels

"""Formants: the angles of the poles of each frame's linear predictor, as in Praat's `To Formant (burg)`."""

import math
from functools import cache

import numpy as np

from turnjudge.acoustics.bands import Band
from turnjudge.acoustics.contours import FORMANT_WINDOW, Contour
from turnjudge.acoustics.fast.frames import frame_count, place_frames
from turnjudge.acoustics.fast.prediction import predictors
from turnjudge.acoustics.fast.resampling import downsample
from turnjudge.acoustics.fast.roots import polynomial_roots
from turnjudge.compiled import kernel
from turnjudge.schema.features import FORMANT_SLOTS

STEP = FORMANT_WINDOW / 8
EMPHASIS_FROM = 50.0  # Hz
MARGIN = 50.0  # Hz: a pole this near to zero or to the ceiling shapes the spectrum's slope, and is no formant
SMALLEST_POLE = 0.005**2  # squared. A lone click has all its poles at zero, and they are found only roughly there.


def measure_formants(samples: np.ndarray, band: Band) -> Contour:
    if len(samples) <= FORMANT_WINDOW * band.rate:
        return Contour.empty(FORMANT_SLOTS)
    rate = 2 * band.formant_ceiling
    if rate == band.rate:
        signal, first_time = samples, 0.5 / rate
    else:
        signal, first_time = downsample(samples, band.rate, rate)
    duration = len(signal) * (1 / rate)
    count = frame_count(duration, FORMANT_WINDOW, STEP)
    first_centre = first_time + 0.5 * (duration - 1 / rate - (count - 1) * STEP)
    window = _window(rate)
    times, starts = place_frames(first_centre, STEP, count, first_time, rate, len(window))
    emphasis = math.exp(-2 * math.pi * EMPHASIS_FROM / rate)
    poles = polynomial_roots(predictors(signal, starts[:count], window, emphasis, 2 * band.formant_count))
    return Contour(times, _frequencies(poles, band.formant_ceiling))


@cache
def _window(rate: int) -> np.ndarray:
    """A Gaussian, lowered so that it reaches zero just outside the frame."""
    size = round(FORMANT_WINDOW * rate)
    edge = math.exp(-12)
    return (np.exp(-48 * ((np.arange(size) - (size - 1) / 2) / (size + 1)) ** 2) - edge) / (1 - edge)


@kernel
def _frequencies(poles: np.ndarray, ceiling: int) -> np.ndarray:
    """(frames, FORMANT_SLOTS) in rising order, filled up with NaN."""
    out, order = np.empty((len(poles), FORMANT_SLOTS), np.float64), poles.shape[1] // 2
    for frame in range(len(poles)):
        found = 0
        for pole in range(order):
            real, imaginary = poles[frame, pole], poles[frame, order + pole]
            if imaginary > 0 and real * real + imaginary * imaginary > SMALLEST_POLE and found < FORMANT_SLOTS:
                hertz = (0.5 - math.atan(real / imaginary) / math.pi) * ceiling
                if MARGIN <= hertz <= ceiling - MARGIN:
                    slot = found
                    while slot and out[frame, slot - 1] > hertz:
                        out[frame, slot] = out[frame, slot - 1]
                        slot -= 1
                    out[frame, slot] = hertz
                    found += 1
        for slot in range(found, FORMANT_SLOTS):
            out[frame, slot] = np.nan
    return out

"""Pitch: the best path through each frame's candidates (Boersma 1993, step 4), with Praat's default costs."""

import math

import numpy as np

from turnjudge.acoustics.contours import PITCH_CEILING, PITCH_WINDOW, Contour
from turnjudge.acoustics.fast.autocorrelation import autocorrelations, window_tables
from turnjudge.acoustics.fast.candidates import (
    MOST_CANDIDATES,
    OCTAVE_COST,
    VOICING_THRESHOLD,
    find_candidates,
    polynomial_table,
)
from turnjudge.acoustics.fast.fourier import plan
from turnjudge.acoustics.fast.frames import centred_times, sample_indices
from turnjudge.compiled import kernel

STEP = PITCH_WINDOW / 4
SILENCE_THRESHOLD = 0.03
OCTAVE_JUMP_COST = 0.35
VOICING_CHANGE_COST = 0.14
FRAMES_AT_ONCE = 120  # their autocorrelations stay in the processor's cache


def measure_pitch(samples: np.ndarray, rate: int) -> tuple[Contour, Contour]:
    """The pitch and periodicity contours."""
    times = centred_times(len(samples), rate, PITCH_WINDOW, STEP)
    if not len(times):
        return Contour.empty(), Contour.empty()
    window, correction, period = window_tables(rate)
    fourier = plan(1 << (len(window) * 3 // 2).bit_length())
    longest_lag = len(window) // 3 + 1
    table = polynomial_table(len(correction), longest_lag)
    starts = sample_indices(times, 0.5 / rate, rate, 0.0, 1 - len(window) // 2)
    mean = float(samples.sum(dtype=np.float64)) / len(samples)
    peak = max(float(samples.max()) - mean, mean - float(samples.min()))

    unvoiced, counts = np.empty(len(starts)), np.empty(len(starts), np.intp)
    hertz, strengths = np.empty((2, len(starts), MOST_CANDIDATES))
    for first in range(0, len(starts), FRAMES_AT_ONCE):
        part = slice(first, first + FRAMES_AT_ONCE)
        correlations, peaks = autocorrelations(
            samples, starts[part], mean, 1 / peak if peak else 0.0, window, correction, period, *fourier
        )
        unvoiced[part] = VOICING_THRESHOLD + np.fmax(0, 2 - peaks * ((1 + VOICING_THRESHOLD) / SILENCE_THRESHOLD))
        # No strength exceeds 1, so in a quiet enough frame no candidate can be on the best path.
        wanted = unvoiced[part] < 1 + 2 * VOICING_CHANGE_COST
        find_candidates(correlations, wanted, rate, longest_lag, *table, counts[part], hertz[part], strengths[part])
    path = _best_path(unvoiced[: len(times)], counts, hertz, strengths)
    return Contour(times, path[0]), Contour(times, path[1])


@kernel
def _best_path(unvoiced: np.ndarray, counts: np.ndarray, hertz: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """(2, frames) frequency and strength along the Viterbi path. State 0 is unvoiced; state n is candidate n - 1."""
    frames, states = len(unvoiced), MOST_CANDIDATES + 1
    came_from = np.empty((frames, states), np.intp)
    scores, octaves = np.empty((2, states), np.float64), np.empty((2, states), np.float64)
    for frame in range(frames):
        now, before = frame & 1, 1 - (frame & 1)
        for state in range(counts[frame] + 1):
            octave = math.log2(hertz[frame, state - 1] / PITCH_CEILING) if state else 0.0
            best, source = 0.0, 0
            if frame:
                best = scores[before, 0] - (VOICING_CHANGE_COST if state else 0.0)
                for earlier in range(1, counts[frame - 1] + 1):
                    cost = OCTAVE_JUMP_COST * abs(octave - octaves[before, earlier]) if state else VOICING_CHANGE_COST
                    if scores[before, earlier] - cost > best:
                        best, source = scores[before, earlier] - cost, earlier
            merit = strengths[frame, state - 1] + OCTAVE_COST * octave if state else unvoiced[frame]
            scores[now, state], octaves[now, state], came_from[frame, state] = best + merit, octave, source

    state, last = 0, (frames - 1) & 1
    for other in range(1, counts[frames - 1] + 1):
        if scores[last, other] > scores[last, state]:
            state = other
    path = np.empty((2, frames), np.float64)
    for frame in range(frames - 1, -1, -1):
        path[0, frame] = hertz[frame, state - 1] if state else np.nan
        path[1, frame] = strengths[frame, state - 1] if state else np.nan
        state = came_from[frame, state]
    return path

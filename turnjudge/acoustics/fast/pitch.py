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
from turnjudge.acoustics.fast.frames import centred_frames
from turnjudge.acoustics.fast.lanes import LANES, doubles, larger, largest, load, total
from turnjudge.compiled import kernel

STEP = PITCH_WINDOW / 4
SILENCE_THRESHOLD = 0.03
OCTAVE_JUMP_COST = 0.35
VOICING_CHANGE_COST = 0.14
FRAMES_AT_ONCE = 512  # bounds the memory that autocorrelations take

# Below twice this share of the sound's peak, a frame's unvoiced candidate gains strength.
QUIET = SILENCE_THRESHOLD / (1 + VOICING_THRESHOLD)
# No voiced strength exceeds 1, so below this share the unvoiced candidate wins even if it must pay for two changes.
FAINTEST = QUIET * (2 + VOICING_THRESHOLD - 1 - 2 * VOICING_CHANGE_COST)


def measure_pitch(samples: np.ndarray, rate: int) -> tuple[Contour, Contour]:
    """The pitch and periodicity contours."""
    window, correction, period = window_tables(rate)
    times, starts = centred_frames(len(samples), rate, PITCH_WINDOW, STEP, len(window))
    if not len(times):
        return Contour.empty(), Contour.empty()
    fourier = plan(1 << (len(window) * 3 // 2).bit_length())
    longest_lag = len(window) // 3 + 1
    table = polynomial_table(len(correction), longest_lag)
    mean, scale = _mean_and_scale(samples)

    peaks, counts = np.empty(len(starts), np.float32), np.empty(len(starts), np.intp)
    hertz, strengths = np.empty((len(starts), MOST_CANDIDATES)), np.empty((len(starts), MOST_CANDIDATES))
    for first in range(0, len(starts), FRAMES_AT_ONCE):
        part = slice(first, first + FRAMES_AT_ONCE)
        blocks, peaks[part] = autocorrelations(
            samples, starts[part], mean, scale, FAINTEST, window, correction, period, *fourier
        )
        found = counts[part], hertz[part], strengths[part]
        find_candidates(blocks, peaks[part], FAINTEST, rate, longest_lag, *table, *found)
    path = _best_path(peaks[: len(times)], counts, hertz, strengths)
    return Contour(times, path[0]), Contour(times, path[1])


@kernel
def _mean_and_scale(samples: np.ndarray) -> tuple[float, float]:
    """The sound's mean, and the reciprocal of its largest swing about that. It has LANES samples or more."""
    whole = len(samples) - len(samples) % LANES
    sums, last = doubles(0.0), load(samples, len(samples) - LANES)
    highest, deepest = last, 0.0 - last
    for index in range(0, whole, LANES):
        some = load(samples, index)
        sums, highest, deepest = sums + doubles(some), larger(some, highest), larger(0.0 - some, deepest)
    mean = total(sums)
    for index in range(whole, len(samples)):
        mean += samples[index]
    mean /= len(samples)
    swing = largest(larger(doubles(highest) - mean, doubles(deepest) + mean))
    return mean, 1 / swing if swing > 0 else 0.0


@kernel
def _best_path(peaks: np.ndarray, counts: np.ndarray, hertz: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """(2, frames) frequency and strength along the Viterbi path. State 0 is unvoiced; state n is candidate n - 1."""
    frames, states = len(peaks), MOST_CANDIDATES + 1
    came_from = np.empty((frames, states), np.intp)
    scores, octaves = np.empty((2, states), np.float64), np.empty((2, states), np.float64)
    for frame in range(frames):
        now, before = frame & 1, 1 - (frame & 1)
        unvoiced = VOICING_THRESHOLD + (2 - peaks[frame] / QUIET if peaks[frame] < 2 * QUIET else 0.0)
        for state in range(counts[frame] + 1):
            octave = math.log2(hertz[frame, state - 1] / PITCH_CEILING) if state else 0.0
            best, source = 0.0, 0
            if frame:
                best = scores[before, 0] - (VOICING_CHANGE_COST if state else 0.0)
                for earlier in range(1, counts[frame - 1] + 1):
                    cost = OCTAVE_JUMP_COST * abs(octave - octaves[before, earlier]) if state else VOICING_CHANGE_COST
                    if scores[before, earlier] - cost > best:
                        best, source = scores[before, earlier] - cost, earlier
            fitness = strengths[frame, state - 1] + OCTAVE_COST * octave if state else unvoiced
            scores[now, state], octaves[now, state], came_from[frame, state] = best + fitness, octave, source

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

"""Lowering the sample rate as Praat does before it measures formants: a cut in one long spectrum, then sinc weights.

The highest formant hangs on the last few hertz below the new Nyquist frequency, so an ordinary resampler will not do.
"""

import math
from functools import cache

import numpy as np

from turnjudge.acoustics.fast.fourier import plan, real_transform, times
from turnjudge.acoustics.fast.lanes import LANES, Lanes, doubles, load, store, total
from turnjudge.acoustics.fast.sinc import sinc_weights
from turnjudge.compiled import inner_kernel, kernel

PADDING = 1000  # zeros on each side
DEPTH = 50
LARGEST_KEPT_PLAN = 2**17  # a turn of over a minute builds its own tables, and frees them


def downsample(samples: np.ndarray, rate: int, new_rate: int) -> tuple[np.ndarray, float]:
    """The sound at `new_rate`, centred in the same span of time, and the time of its first sample."""
    duration = len(samples) / rate
    length = math.floor(duration * new_rate + 0.5)
    size = 1 << (len(samples) + 2 * PADDING - 1).bit_length()
    signal = np.zeros(size)
    signal[PADDING : PADDING + len(samples)] = samples
    rows = signal.reshape(-1, LANES)
    planner = plan if len(rows) <= LARGEST_KEPT_PLAN else plan.__wrapped__
    _cut_spectrum(rows, size * new_rate // rate - 1, _phasors(size), *planner(len(rows), np.float64))

    # Every new sample lies a whole number of `phases`-ths past an old one.
    common = math.gcd(rate, new_rate)
    phases, step = 2 * new_rate // common, 2 * rate // common
    first = ((len(samples) - 1) * phases - (length - 1) * step) // 2 + (PADDING + 1 - DEPTH) * phases
    resampled = _interpolate(signal, first, step, length, _weights(phases))[:length]
    return resampled, 0.5 * (duration - (length - 1) / new_rate)


@cache
def _phasors(size: int) -> np.ndarray:
    """Real and imaginary rows: each lane's delay as a phase at every multiple of size / LANES bins, then at bin 1."""
    turns = np.outer([*np.arange(LANES) / LANES, 1 / size], np.arange(LANES))
    return np.stack((np.cos(2 * np.pi * turns), -np.sin(2 * np.pi * turns)), axis=1).reshape(-1, LANES)


@cache
def _weights(phases: int) -> np.ndarray:
    return np.pad(sinc_weights(np.arange(phases) / phases, DEPTH), ((0, 0), (0, -2 * DEPTH % LANES)))


@kernel
def _cut_spectrum(rows: np.ndarray, kept: int, phasors: np.ndarray, roots: np.ndarray, order: np.ndarray) -> None:
    """Keep the first `kept` real and imaginary parts of the spectrum of the signal in `rows`, in place.

    Each lane holds every eighth sample. Eight bins of the whole signal alias onto one bin of the lanes, and differ
    in how their phase runs across the lanes, so the unwanted ones can be projected out.
    """
    count = len(rows)
    bins = np.empty((count + 2, LANES), np.float64)
    real_transform(rows, roots, order, bins)
    delay_re, delay_im = doubles(1.0), doubles(0.0)
    for index in range(count // 2 + 1):
        re, im = load(bins, 2 * index), load(bins, 2 * index + 1)
        for alias in range(LANES):
            slot = 2 * (index + alias * count if 2 * alias < LANES else (LANES - alias) * count - index)
            if slot + 1 >= kept:
                run_re, run_im = times(delay_re, delay_im, load(phasors, 2 * alias), load(phasors, 2 * alias + 1))
                parts_re, parts_im = times(load(bins, 2 * index), load(bins, 2 * index + 1), run_re, run_im)
                bin_re, bin_im = total(parts_re) / LANES if slot >= kept else 0.0, total(parts_im) / LANES
                re, im = re - run_re * bin_re - run_im * bin_im, im - run_re * bin_im + run_im * bin_re
        _store_hartley(rows, index, re * (1 / count), im * (1 / count))
        delay_re, delay_im = times(delay_re, delay_im, load(phasors, 2 * LANES), load(phasors, 2 * LANES + 1))
    real_transform(rows, roots, order, bins)
    for index in range(count // 2 + 1):
        _store_hartley(rows, index, load(bins, 2 * index), load(bins, 2 * index + 1))


@inner_kernel
def _store_hartley(rows: np.ndarray, index: int, re: Lanes, im: Lanes) -> None:
    """Store a Fourier bin as two of Hartley's, whose transform is its own inverse."""
    store(rows, (len(rows) - index) & (len(rows) - 1), re + im)
    store(rows, index, re - im)


@kernel
def _interpolate(signal: np.ndarray, first: int, step: int, length: int, weights: np.ndarray) -> np.ndarray:
    """At least `length` samples. The phase repeats after `period` of them, so four can share each load of weights."""
    phases, rows = len(weights), weights.shape[1] // LANES
    period, shift = phases // 2, step // 2
    out = np.empty(length + 4 * period, np.float64)
    for group in range(0, length, 4 * period):
        for at in range(group, group + period):
            start, phase = (first + at * step) // phases, (first + at * step) % phases
            a = b = c = d = doubles(0.0)
            for row in range(rows):
                tap, weight = start + row * LANES, load(weights, phase * rows + row)
                a, b = a + load(signal, tap) * weight, b + load(signal, tap + shift) * weight
                c, d = c + load(signal, tap + 2 * shift) * weight, d + load(signal, tap + 3 * shift) * weight
            out[at], out[at + period] = total(a), total(b)
            out[at + 2 * period], out[at + 3 * period] = total(c), total(d)
    return out

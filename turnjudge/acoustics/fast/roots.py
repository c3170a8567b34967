"""All complex roots of many real polynomials, by Aberth's iteration on eight at once."""

import math

import numpy as np

from turnjudge.acoustics.fast.fourier import times
from turnjudge.acoustics.fast.lanes import LANES, doubles, larger, largest, load, store
from turnjudge.compiled import inner_kernel, kernel

TOLERANCE = 1e-4  # of the last step; convergence is cubic, so the error left is far smaller
MOST_SWEEPS = 60
FIRST_RADIUS = 0.9
NUDGE = 0.02  # radians


@kernel
def polynomial_roots(polynomials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(polynomials, degree) real and imaginary parts, from coefficients in falling powers, 1 first.

    Each lane works through its own run of neighbouring polynomials, and starts each from the roots of the one before.
    """
    count, degree = len(polynomials), polynomials.shape[1] - 1
    real, imaginary = np.empty((count, degree), np.float64), np.empty((count, degree), np.float64)
    coefficients = np.empty((degree + 1, LANES), np.float64)
    re, im = np.empty((degree, LANES), np.float64), np.empty((degree, LANES), np.float64)
    run = (count + LANES - 1) // LANES
    for step in range(run):
        for lane in range(LANES):
            row = lane * run + step if lane * run + step < count else count - 1
            for index in range(degree + 1):
                coefficients[index, lane] = polynomials[row, index]
            size = 0.0
            for root in range(degree if step else 0):
                size += re[root, lane] * re[root, lane] + im[root, lane] * im[root, lane]
            if not 0 < size < 2 * degree:  # nothing to start from
                for root in range(degree):
                    angle = 2 * math.pi * (root + 0.5) / degree
                    re[root, lane], im[root, lane] = FIRST_RADIUS * math.cos(angle), FIRST_RADIUS * math.sin(angle)
        # From a start that is symmetric about the real axis, a complex pair could never split into two real roots.
        for root in range(degree):
            turned_re, turned_im = times(load(re, root), load(im, root), math.cos(NUDGE), math.sin(NUDGE))
            store(re, root, turned_re)
            store(im, root, turned_im)
        for _ in range(MOST_SWEEPS):
            if _sweep(coefficients, re, im) < TOLERANCE * TOLERANCE:
                break
        for lane in range(LANES):
            row = lane * run + step
            for root in range(degree if row < count else 0):
                real[row, root], imaginary[row, root] = re[root, lane], im[root, lane]
    return real, imaginary


@inner_kernel
def _sweep(coefficients: np.ndarray, re: np.ndarray, im: np.ndarray) -> float:
    """Move every root once, and return the square of the longest move. Lanes that hold NaN do not count."""
    degree, longest = len(re), doubles(0.0)
    for root in range(degree):
        x, y = load(re, root), load(im, root)
        value_re, value_im, slope_re, slope_im = x + load(coefficients, 1), y, doubles(1.0), doubles(0.0)
        for index in range(2, degree + 1):
            slope_re, slope_im = value_re + slope_re * x - slope_im * y, value_im + slope_re * y + slope_im * x
            value_re, value_im = load(coefficients, index) + value_re * x - value_im * y, value_re * y + value_im * x

        push_re, push_im = doubles(0.0), doubles(0.0)
        for other in range(degree):
            if other != root:
                dx, dy = x - load(re, other), load(im, other) - y
                closeness = 1.0 / (dx * dx + dy * dy)
                push_re, push_im = push_re + dx * closeness, push_im + dy * closeness

        push_re, push_im = times(value_re, value_im, push_re, push_im)
        under_re, under_im = slope_re - push_re, push_im - slope_im
        scale = 1.0 / (under_re * under_re + under_im * under_im)
        dx, dy = times(value_re, value_im, under_re * scale, under_im * scale)
        store(re, root, x - dx)
        store(im, root, y - dy)
        longest = larger(dx * dx + dy * dy, longest)
    return largest(longest)

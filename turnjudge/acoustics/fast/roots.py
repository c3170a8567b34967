"""All complex roots of many real polynomials, by Aberth's iteration on eight at once."""

from functools import cache

import numpy as np

from turnjudge.acoustics.fast.fourier import times
from turnjudge.acoustics.fast.lanes import LANES, doubles, larger, largest, load, store
from turnjudge.compiled import inner_kernel, kernel

TOLERANCE = 1e-4  # of the last step; convergence is cubic, so the error left is far smaller
MOST_SWEEPS = 80
NUDGE = 0.005


def polynomial_roots(polynomials: np.ndarray) -> np.ndarray:
    """(polynomials, 2 * degree) real parts, then imaginary parts, of the roots, which lie within the unit circle.

    Coefficients are in falling powers, 1 first. Each lane works through its own run of neighbouring polynomials,
    and starts each from the roots of the one before.
    """
    return _roots(polynomials, _first_guess(polynomials.shape[1] - 1))


@cache
def _first_guess(degree: int) -> np.ndarray:
    """Points on a circle. If they were symmetric about the real axis, a pair could never become two real roots."""
    angles = 2 * np.pi * (np.arange(degree) + 0.3) / degree
    return 0.9 * np.concatenate((np.cos(angles), np.sin(angles)))


@kernel
def _roots(polynomials: np.ndarray, guess: np.ndarray) -> np.ndarray:
    count, parts = len(polynomials), len(guess)
    out = np.empty((count, parts), np.float64)
    coefficients, roots = np.empty((polynomials.shape[1], LANES), np.float64), np.empty((parts, LANES), np.float64)
    run = (count + LANES - 1) // LANES
    for step in range(run):
        for lane in range(LANES):
            row = lane * run + step if lane * run + step < count else count - 1
            for index in range(len(coefficients)):
                coefficients[index, lane] = polynomials[row, index]
            if step == 0 or not -2 < roots[0, lane] < 2:  # nothing to start from
                for part in range(parts):
                    roots[part, lane] = guess[part]
        for part in range(parts):  # breaks the last roots' symmetry, and parts any that coincide
            store(roots, part, load(roots, part) + NUDGE * guess[part])
        for _ in range(MOST_SWEEPS):
            if _sweep(coefficients, roots) < TOLERANCE * TOLERANCE:
                break
        for row in range(step, count, run):
            for part in range(parts):
                out[row, part] = roots[part, row // run]
    return out


@inner_kernel
def _sweep(coefficients: np.ndarray, roots: np.ndarray) -> float:
    """Move every root once, and return the square of the longest move. Lanes that hold NaN do not count."""
    degree, longest = len(roots) // 2, doubles(0.0)
    for root in range(degree):
        x, y = load(roots, root), load(roots, degree + root)
        value_re, value_im, slope_re, slope_im = x + load(coefficients, 1), y, doubles(1.0), doubles(0.0)
        for index in range(2, degree + 1):
            slope_re, slope_im = value_re + slope_re * x - slope_im * y, value_im + slope_re * y + slope_im * x
            value_re, value_im = load(coefficients, index) + value_re * x - value_im * y, value_re * y + value_im * x

        push_re, push_im = doubles(0.0), doubles(0.0)
        for other in range(degree):
            if other != root:
                dx, dy = x - load(roots, other), load(roots, degree + other) - y
                closeness = 1.0 / (dx * dx + dy * dy)
                push_re, push_im = push_re + dx * closeness, push_im + dy * closeness

        push_re, push_im = times(value_re, value_im, push_re, push_im)
        under_re, under_im = slope_re - push_re, push_im - slope_im
        scale = 1.0 / (under_re * under_re + under_im * under_im)
        dx, dy = times(value_re, value_im, under_re * scale, under_im * scale)
        store(roots, root, x - dx)
        store(roots, degree + root, y - dy)
        longest = larger(dx * dx + dy * dy, longest)
    return largest(longest)

"""The fast Fourier transform of eight real frames at once, one in each lane."""

from functools import cache

import numpy as np

from turnjudge.acoustics.fast.lanes import Lanes, load, store
from turnjudge.compiled import inner_kernel


@cache
def plan(size: int, dtype: type = np.float32) -> tuple[np.ndarray, np.ndarray]:
    """Tables for frames of `size` samples, a power of two: roots of unity (real, imaginary) and the bit reversal."""
    roots: np.ndarray = (
        np.exp(-2j * np.pi * np.arange(size) / size).view(np.float64).reshape(size, 2).astype(dtype, copy=False)
    )
    order = np.zeros(1, np.intp)
    while len(order) < size // 2:
        order = np.concatenate((2 * order, 2 * order + 1))
    return roots, order


@inner_kernel
def real_transform(rows: np.ndarray, roots: np.ndarray, order: np.ndarray, bins: np.ndarray) -> None:
    """Fill (size + 2, LANES) `bins` with the real and imaginary parts of bins 0 to size / 2. `rows` is used up.

    Even and odd samples go through one complex transform of half the size, and are told apart by their symmetry.
    """
    half = len(order)
    complex_transform(rows, roots)
    for low in range(half // 2 + 1):
        high = half - low
        a, b = 2 * order[low], 2 * order[high & (half - 1)]
        a_re, a_im, b_re, b_im = load(rows, a), load(rows, a + 1), load(rows, b), load(rows, b + 1)
        even_re, even_im = 0.5 * (a_re + b_re), 0.5 * (a_im - b_im)
        odd_re, odd_im = times(0.5 * (a_im + b_im), 0.5 * (b_re - a_re), roots[low, 0], roots[low, 1])
        store(bins, 2 * low, even_re + odd_re)
        store(bins, 2 * low + 1, even_im + odd_im)
        store(bins, 2 * high, even_re - odd_re)
        store(bins, 2 * high + 1, odd_im - even_im)


@inner_kernel
def complex_transform(rows: np.ndarray, roots: np.ndarray) -> None:
    """Transform rows of alternating real and imaginary parts in place, into bit-reversed order (radix 4)."""
    size = len(roots)
    span, stride = size, 2
    while span >= 8:
        quarter = span // 4
        for start in range(0, size, span):
            for step in range(quarter // 2):
                a = start + 2 * step
                b, c, d = a + quarter, a + 2 * quarter, a + 3 * quarter
                sum_re, sum_im = load(rows, a) + load(rows, c), load(rows, a + 1) + load(rows, c + 1)
                gap_re, gap_im = load(rows, a) - load(rows, c), load(rows, a + 1) - load(rows, c + 1)
                odd_re, odd_im = load(rows, b) + load(rows, d), load(rows, b + 1) + load(rows, d + 1)
                turn_re, turn_im = load(rows, b + 1) - load(rows, d + 1), load(rows, d) - load(rows, b)
                root = np.uintp(step * stride)
                twice, thrice = root + root, root + root + root
                b_re, b_im = times(sum_re - odd_re, sum_im - odd_im, roots[twice, 0], roots[twice, 1])
                c_re, c_im = times(gap_re + turn_re, gap_im + turn_im, roots[root, 0], roots[root, 1])
                d_re, d_im = times(gap_re - turn_re, gap_im - turn_im, roots[thrice, 0], roots[thrice, 1])
                store(rows, a, sum_re + odd_re)
                store(rows, a + 1, sum_im + odd_im)
                store(rows, b, b_re)
                store(rows, b + 1, b_im)
                store(rows, c, c_re)
                store(rows, c + 1, c_im)
                store(rows, d, d_re)
                store(rows, d + 1, d_im)
        span, stride = quarter, 4 * stride
    if span == 4:
        for a in range(0, size, 4):
            for row in range(a, a + 2):
                first, second = load(rows, row), load(rows, row + 2)
                store(rows, row, first + second)
                store(rows, row + 2, first - second)


@inner_kernel
def times(a_re: Lanes, a_im: Lanes, b_re: Lanes, b_im: Lanes) -> tuple[Lanes, Lanes]:
    """The product of two complex numbers."""
    return a_re * b_re - a_im * b_im, a_re * b_im + a_im * b_re

"""Pitch candidates: the maxima of a frame's autocorrelation, found between its samples (Boersma 1993, step 3.11).

Between two lags, the sinc-interpolated autocorrelation is a polynomial of degree 7 to five decimals. Its eight
coefficients are one weighted sum, a coefficient a lane, and Newton's method finds its maximum.
"""

import math
from functools import cache

import numpy as np

from turnjudge.acoustics.contours import PITCH_CEILING, PITCH_FLOOR
from turnjudge.acoustics.fast.lanes import LANES, exceeds, first_lane, larger, load, singles, store
from turnjudge.acoustics.fast.sinc import sinc_weights
from turnjudge.compiled import inner_kernel, kernel

MOST_CANDIDATES = 14  # voiced ones
VOICING_THRESHOLD = 0.45
OCTAVE_COST = 0.01
RANKING_DEPTH = 30
REFINING_DEPTH = 70
FIT_ERROR = 1e-4
MOST_STEPS = 12
LAST_STEP = 1e-3  # samples


@cache
def polynomial_table(lags: int, longest_lag: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of weights that turn lags into a polynomial on [-0.5, 0.5], and the first row of each depth.

    Long lags have fewer than REFINING_DEPTH neighbours on their right, so they need shallower weights.
    """
    nodes = 0.5 * np.cos(np.pi * (np.arange(LANES) + 0.5) / LANES)  # Chebyshev's
    basis = [
        np.poly(np.delete(nodes, at))[::-1] / np.prod(node - np.delete(nodes, at)) for at, node in enumerate(nodes)
    ]
    depths = [RANKING_DEPTH, *range(min(lags - 1 - longest_lag, REFINING_DEPTH), REFINING_DEPTH + 1)]
    weights = np.concatenate([sinc_weights(nodes + 0.5, depth) for depth in depths], axis=1)
    first_rows = np.zeros(REFINING_DEPTH + 1, np.intp)
    first_rows[depths] = 2 * (np.cumsum(depths) - depths)
    return np.einsum("nw,nc->wc", weights, basis).astype(np.float32, order="C"), first_rows


@kernel
def find_candidates(
    correlations: np.ndarray,
    peaks: np.ndarray,
    faintest: float,
    rate: int,
    longest_lag: int,
    table: np.ndarray,
    first_rows: np.ndarray,
    counts: np.ndarray,
    hertz: np.ndarray,
    strengths: np.ndarray,
) -> None:
    """Fill each frame's row of `hertz` and `strengths` with its `counts` candidates; none if its peak is too faint."""
    lags = correlations.shape[1]
    mirrored = np.empty(REFINING_DEPTH + lags, np.float32)  # lag 0 stands at REFINING_DEPTH
    polynomial = np.empty(LANES, np.float32)
    maxima, figures = np.empty(longest_lag, np.intp), np.empty(longest_lag, np.float64)
    for frame in range(len(peaks)):
        counts[frame] = 0
        if not peaks[frame] > faintest:
            continue
        block, lane = np.uintp(frame // LANES), np.uintp(frame % LANES)
        for lag in range(lags):
            mirrored[REFINING_DEPTH + lag] = correlations[block, lag, lane]
        for lag in range(REFINING_DEPTH):
            mirrored[lag] = mirrored[2 * REFINING_DEPTH - lag]

        found = 0
        for first in range(2, longest_lag + 1, LANES):
            here = load(mirrored, REFINING_DEPTH + first)
            before, after = load(mirrored, REFINING_DEPTH + first - 1), load(mirrored, REFINING_DEPTH + first + 1)
            flags = exceeds(here, larger(before, 0.5 * VOICING_THRESHOLD)) & ~exceeds(after, here)
            while flags:
                maxima[found] = first + first_lane(flags)
                found += maxima[found] <= longest_lag
                flags &= flags - 1
        if found > MOST_CANDIDATES:
            for index in range(found):
                place = _vertex(mirrored, maxima[index])
                _fit(mirrored, int(place), table, first_rows[RANKING_DEPTH], RANKING_DEPTH, polynomial)
                height = _reflected(_evaluate(polynomial, place - int(place) - 0.5)[0])
                figures[index] = height - OCTAVE_COST * math.log2(PITCH_FLOOR * place / rate)
            found = _keep_best(maxima, figures, found)

        for index in range(found):
            # A maximum above the ceiling takes up a place, but counts as unvoiced.
            if (maxima[index] + 1) * PITCH_CEILING > rate:
                place, height = _refine(mirrored, maxima[index], table, first_rows, polynomial)
                if place * PITCH_CEILING > rate:
                    hertz[frame, counts[frame]], strengths[frame, counts[frame]] = rate / place, _reflected(height)
                    counts[frame] += 1


@inner_kernel
def _keep_best(maxima: np.ndarray, figures: np.ndarray, found: int) -> int:
    for index in range(MOST_CANDIDATES, found):
        weakest = 0
        for other in range(1, MOST_CANDIDATES):
            if figures[other] < figures[weakest]:
                weakest = other
        if figures[index] > figures[weakest]:
            maxima[weakest], figures[weakest] = maxima[index], figures[index]
    return MOST_CANDIDATES


@inner_kernel
def _refine(
    mirrored: np.ndarray, lag: int, table: np.ndarray, first_rows: np.ndarray, polynomial: np.ndarray
) -> tuple[float, float]:
    """Place and height of the maximum that is reached by going uphill from `lag`."""
    x = _vertex(mirrored, lag) - lag
    side = 1 if x >= 0 else -1
    for attempt in range(2):
        left = lag if side > 0 else lag - 1
        room = len(mirrored) - REFINING_DEPTH - 1 - left
        depth = room if room < REFINING_DEPTH else REFINING_DEPTH
        _fit(mirrored, left, table, first_rows[depth], depth, polynomial)
        if attempt or side * _evaluate(polynomial, -0.5 * side)[1] >= 0:
            break
        side, x = -side, -x  # the parabola pointed to the wrong side

    # Newton's method, or bisection where that would leave the stretch that is known to hold the maximum.
    x, near, far, height = x - 0.5 * side, -0.5 * side, 0.5 * side, 0.0
    for _ in range(MOST_STEPS):
        height, slope, bend = _evaluate(polynomial, x)
        if side * slope > 0 and height > mirrored[REFINING_DEPTH + lag] - FIT_ERROR:
            near = x
        else:
            far = x
        step = -slope / bend
        if not (bend < 0 and (x + step - near) * (x + step - far) <= 0):
            step = 0.5 * (near + far) - x
        x += step
        if -LAST_STEP < step < LAST_STEP:
            break
    return lag + 0.5 * side + x, height


@inner_kernel
def _vertex(mirrored: np.ndarray, lag: int) -> float:
    """Where the parabola through a maximum and its two neighbours peaks."""
    here = mirrored[REFINING_DEPTH + lag]
    rise, fall = here - mirrored[REFINING_DEPTH + lag - 1], here - mirrored[REFINING_DEPTH + lag + 1]
    shift = 0.5 * (rise - fall) / (rise + fall)
    return lag + (shift if -1 < shift < 1 else 0.0)


@inner_kernel
def _fit(mirrored: np.ndarray, left: int, table: np.ndarray, row: int, depth: int, polynomial: np.ndarray) -> None:
    """Fill `polynomial` with the curve from lag `left` to the next."""
    first = REFINING_DEPTH + left + 1 - depth
    a = b = c = d = singles(0.0)  # four sums, so that none waits for another
    for tap in range(2 * depth):
        a, b, c, d = b, c, d, a + load(table, row + tap) * mirrored[np.uintp(first + tap)]
    store(polynomial, 0, (a + b) + (c + d))


@inner_kernel
def _evaluate(polynomial: np.ndarray, x: float) -> tuple[float, float, float]:
    """Value, first and second derivative."""
    value, slope, bend = 0.0, 0.0, 0.0
    for power in range(LANES - 1, -1, -1):
        value, slope, bend = value * x + polynomial[power], slope * x + value, bend * x + slope
    return value, slope, 2 * bend


@inner_kernel
def _reflected(height: float) -> float:
    """Dividing by the window's autocorrelation can overshoot 1, which is no sign of a better period."""
    return 1 / height if height > 1 else height

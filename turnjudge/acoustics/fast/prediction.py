"""Linear prediction of formant frames, equal to Burg's method.

Burg's method differs from Levinson's recursion on autocorrelations only by the samples at a frame's two ends, which
the Gaussian window has all but erased. Levinson's is several times cheaper, so it serves wherever that difference
and rounding are both negligible. The rare frame that is too predictable, such as a tone, goes through Burg's lattice.
"""

import numpy as np

from turnjudge.acoustics.fast.lanes import LANES, doubles, load, store, total
from turnjudge.compiled import inner_kernel, kernel

HIGHEST_ORDER = 10
# Levinson's recursion is trusted while the prediction error exceeds these multiples of two energies.
ABOVE_ENDS = 1e5
ABOVE_FRAME = 1e-9


@kernel
def predictors(signal: np.ndarray, starts: np.ndarray, window: np.ndarray, emphasis: float, order: int) -> np.ndarray:
    """(frames, order + 1) coefficients, 1 first, of each pre-emphasised and windowed frame. Silence gives NaN."""
    size = len(window)
    out = np.empty((len(starts), order + 1), np.float64)
    frame, spare = np.empty(size + 3 * LANES, np.float64), np.empty(size, np.float64)
    lags, reflections = np.empty(HIGHEST_ORDER + 2, np.float64), np.empty(order, np.float64)
    for index in range(size, len(frame)):
        frame[index] = 0.0
    for row in range(len(starts)):
        _cut(signal, starts[row], window, emphasis, frame)
        _autocorrelate(frame, size, order, lags)
        ends = 0.0
        for index in range(order):
            ends += frame[index] * frame[index] + frame[size - 1 - index] * frame[size - 1 - index]

        out[row, 0], error = 1.0, lags[0]
        for stage in range(order):
            residue = 0.0
            for index in range(stage + 1):
                residue += out[row, index] * lags[stage + 1 - index]
            reflection = -residue / error
            error += reflection * residue
            _extend(out, row, stage, reflection)
        if lags[0] > 0 and not error > ABOVE_ENDS * ends + ABOVE_FRAME * lags[0]:
            _burg(frame, spare, reflections)
            for stage in range(order):
                _extend(out, row, stage, reflections[stage])
    return out


@inner_kernel
def _cut(signal: np.ndarray, start: int, window: np.ndarray, emphasis: float, frame: np.ndarray) -> None:
    done = 0
    if start > 0 and start + len(window) <= len(signal):
        done = len(window) - len(window) % LANES
        for index in range(0, done, LANES):
            emphasised = doubles(load(signal, start + index)) - emphasis * doubles(load(signal, start + index - 1))
            store(frame, index, emphasised * load(window, index))
    for index in range(done, len(window)):
        at = start + index
        frame[index] = 0.0
        if 0 <= at < len(signal):
            frame[index] = (signal[at] - (emphasis * signal[at - 1] if at else 0.0)) * window[index]


@inner_kernel
def _autocorrelate(frame: np.ndarray, size: int, order: int, lags: np.ndarray) -> None:
    for lag in range(0, order + 1, 3):  # three sums at a time keep the multipliers busy
        first, second, third = doubles(0.0), doubles(0.0), doubles(0.0)
        for index in range(0, size, LANES):
            here = load(frame, index)
            first += here * load(frame, index + lag)
            second += here * load(frame, index + lag + 1)
            third += here * load(frame, index + lag + 2)
        lags[lag], lags[lag + 1], lags[lag + 2] = total(first), total(second), total(third)


@inner_kernel
def _extend(out: np.ndarray, row: int, stage: int, reflection: float) -> None:
    """Raise a predictor's order from `stage` by one."""
    for low in range(1, (stage + 1) // 2 + 1):
        high = stage + 1 - low
        at_low, at_high = out[row, low], out[row, high]
        out[row, low], out[row, high] = at_low + reflection * at_high, at_high + reflection * at_low
    out[row, stage + 1] = reflection


@inner_kernel
def _burg(forward: np.ndarray, backward: np.ndarray, reflections: np.ndarray) -> None:
    """Fill `reflections` from the frame in `forward`, which is used up."""
    size = len(backward)
    for index in range(size):
        backward[index] = forward[index]
    for stage in range(len(reflections)):
        shift, cross, energy = np.uintp(stage + 1), 0.0, 0.0
        for at in range(np.uintp(size) - shift):
            cross += forward[at + shift] * backward[at]
            energy += forward[at + shift] * forward[at + shift] + backward[at] * backward[at]
        reflection = reflections[stage] = -2 * cross / energy
        for at in range(np.uintp(size) - shift):
            ahead, behind = forward[at + shift], backward[at]
            forward[at + shift], backward[at] = ahead + reflection * behind, behind + reflection * ahead

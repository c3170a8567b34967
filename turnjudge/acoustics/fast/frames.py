"""Where Praat puts its analysis frames: as many as fit, centred in the sound.

A frame's centre often falls exactly on a sample or between two, and rounding then decides which samples it covers.
The order of the arithmetic here reproduces Parselmouth's frame times to the last bit, so do not simplify it.
"""

import math

import numpy as np

from turnjudge.acoustics.fast.lanes import LANES
from turnjudge.compiled import kernel


def centred_times(length: int, rate: int, window: float, step: float) -> np.ndarray:
    """Centres, in seconds, of the frames of a sound of `length` samples; none if it is shorter than `window`."""
    duration = length * (1 / rate)
    count = frame_count(duration, window, step)
    return (0.5 * duration - 0.5 * (count * step) + 0.5 * step) + np.arange(count) * step


def frame_count(duration: float, window: float, step: float) -> int:
    return max(0, math.floor((duration - window) / step) + 1)


@kernel
def sample_indices(times: np.ndarray, first_time: float, rate: int, rounding: float, shift: int) -> np.ndarray:
    """The sample at or before each time (`rounding` 0) or nearest to it (0.5), plus `shift`.

    The last one is repeated to fill the lanes.
    """
    indices = np.empty((len(times) + LANES - 1) // LANES * LANES, np.intp)
    for frame in range(len(indices)):
        time = times[frame if frame < len(times) else len(times) - 1]
        indices[frame] = math.floor((time - first_time) / (1 / rate) + 1.0 + rounding) - 1 + shift
    return indices

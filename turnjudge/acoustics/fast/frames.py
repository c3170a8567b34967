"""Where Praat puts its analysis frames: as many as fit, centred in the sound.

A frame's centre often falls exactly on a sample or between two, and rounding then decides which samples it covers.
The order of the arithmetic here reproduces Parselmouth's frame times to the last bit, so do not simplify it.
"""

import math

import numpy as np

from turnjudge.acoustics.fast.lanes import LANES
from turnjudge.compiled import kernel


def centred_frames(length: int, rate: int, window: float, step: float, size: int) -> tuple[np.ndarray, np.ndarray]:
    """`place_frames` for a sound of `length` samples; none if it is shorter than `window` seconds."""
    duration = length * (1 / rate)
    count = frame_count(duration, window, step)
    return place_frames(0.5 * duration - 0.5 * (count * step) + 0.5 * step, step, count, 0.5 / rate, rate, size)


def frame_count(duration: float, window: float, step: float) -> int:
    return max(0, math.floor((duration - window) / step) + 1)


@kernel
def place_frames(
    first_centre: float, step: float, count: int, first_sample: float, rate: int, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's centre in seconds, and the first of its `size` samples.

    An odd frame is centred on the nearest sample, an even one between two. The last start repeats to fill the lanes.
    """
    times, starts = np.empty(count, np.float64), np.empty((count + LANES - 1) // LANES * LANES, np.intp)
    for frame in range(count):
        times[frame] = first_centre + frame * step
        position = (times[frame] - first_sample) / (1 / rate) + 1.0  # Praat counts from 1
        starts[frame] = math.floor(position + 0.5 * (size & 1)) - (size + 1) // 2
    for frame in range(count, len(starts)):
        starts[frame] = starts[count - 1]
    return times, starts

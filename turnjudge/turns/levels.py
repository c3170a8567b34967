"""Where a channel is louder than its line noise and than the other side's echo."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from turnjudge.recordings.recording import Track

FRAMES_PER_SECOND = 100
SILENT = -100.0  # dB of full scale; the level given to digital silence
_QUIETEST_FLOOR = -85.0
_ABOVE_FLOOR = 6.0
_FLOOR_FRAMES = 2000  # line noise is estimated afresh every 20 s
_FLOOR_PERCENTILE = 8
_LONGEST_ECHO_DELAY = 60  # frames
_ECHO_SPREAD = (10, 3)  # frames after and before a sound in which its echo may be heard
_ABOVE_ECHO = 7.0
_FEWEST_ECHO_FRAMES = 20


def frame_levels(track: Track) -> np.ndarray:
    """The level of each 10 ms frame in dB of full scale, without any constant offset."""
    size = track.rate // FRAMES_PER_SECOND
    powers = []
    for block in track.blocks():
        frames = block[: len(block) // size * size].reshape(-1, size)
        frames = frames - (frames @ np.full(size, 1 / size, np.float32))[:, None]
        powers.append(np.einsum("ij,ij->i", frames, frames) / size)
    return 10 * np.log10(np.maximum(np.concatenate(powers), 10 ** (SILENT / 10)))


def noise_ceiling(levels: np.ndarray) -> np.ndarray:
    """For each frame, the level up to which it may be line noise."""
    ceilings = []
    for part in np.array_split(levels, max(len(levels) // _FLOOR_FRAMES, 1)):
        # Brief digital silence says nothing about the noise. Where it fills the pauses, there is none.
        sounding = part[part > _QUIETEST_FLOOR]
        floor = np.percentile(sounding, _FLOOR_PERCENTILE) if len(sounding) > 0.6 * len(part) else _QUIETEST_FLOOR
        ceilings.append(np.full(len(part), floor + _ABOVE_FLOOR))
    return np.concatenate(ceilings)


def echo_ceiling(levels: np.ndarray, other: np.ndarray, other_noise: np.ndarray) -> np.ndarray:
    """For each frame, the level up to which it may be an echo of the `other` channel.

    The delay is where the two channels' rises and falls agree best, and the loss is the usual difference in level
    while the other side speaks. On a line without echo that loss is so large that the ceiling stays near the noise.
    """
    speaking = other > other_noise + _ABOVE_FLOOR
    if speaking.sum() < _FEWEST_ECHO_FRAMES:
        return np.full(len(levels), SILENT)
    source = np.pad(np.where(speaking, other, SILENT), (_LONGEST_ECHO_DELAY, 0), constant_values=SILENT)
    steps = [np.diff(np.maximum(side, np.percentile(side, 30))).clip(-10, 10) for side in (levels, other)]
    agreement = np.correlate(np.pad(steps[0], (0, _LONGEST_ECHO_DELAY)), steps[1], "valid")
    source = source[_LONGEST_ECHO_DELAY - agreement.argmax() :][: len(levels)]
    weaker = source > levels
    if weaker.sum() < _FEWEST_ECHO_FRAMES:
        return np.full(len(levels), SILENT)
    loud = weaker & (source >= np.median(source[weaker]))
    loss = np.median((source - levels)[loud])
    spread = sliding_window_view(np.pad(source, _ECHO_SPREAD, constant_values=SILENT), sum(_ECHO_SPREAD) + 1)
    return spread.max(axis=1) - max(loss - _ABOVE_ECHO, 0)

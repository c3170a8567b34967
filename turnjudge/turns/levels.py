"""Where a channel is louder than its line noise and than the other side's echo."""

from collections.abc import Sequence

import numpy as np

from turnjudge.audio.track import Track

FRAMES_PER_SECOND = 100
SILENT = -120.0  # dB of full scale; the level given to digital silence
_BLOCK_SECONDS = 5  # few enough to stay in the processor's cache
_RANGE = 65.0  # dB below a channel's loudest frames at which it counts as silent; a fixed level would move with gain
_ABOVE_FLOOR = 6.0
_FLOOR_FRAMES = 2000  # line noise is estimated afresh every 20 s
_CLICK = 20  # frames
_FLOOR_SHARE = 0.08
_LONGEST_ECHO_DELAY = 60  # frames
_ECHO_SPREAD = 10  # frames after a sound in which its echo may be heard
_ABOVE_ECHO = 7.0
_CLEAR_ECHO, _LAGS_COMPARED = 8.0, 500  # standard deviations above the agreement at this many other lags


def frame_levels(track: Track) -> np.ndarray:
    """The level of each 10 ms frame in dB of full scale, without any constant offset."""
    size = track.rate // FRAMES_PER_SECOND
    powers, weights = [np.empty(0, np.float32)], np.full(size, 1 / size, np.float32)
    for block in track.blocks(_BLOCK_SECONDS):
        frames = block[: len(block) // size * size].reshape(-1, size)
        frames -= (frames @ weights)[:, None]
        powers.append(np.square(frames, out=frames) @ weights)
    return 10 * np.log10(np.maximum(np.concatenate(powers), 10 ** (SILENT / 10)))


def is_dead(track: Track) -> bool:
    """Whether a channel lacks even line noise."""
    return bool(frame_levels(track).max(initial=SILENT) <= SILENT)


def is_silent(track: Track) -> bool:
    """Whether a channel has nothing but line noise, and perhaps a click."""
    levels = frame_levels(track)
    return not len(levels) or bool((levels > noise_ceiling(levels) + _ABOVE_FLOOR).sum() < _CLICK)


def quantile(levels: np.ndarray, share: float) -> float:
    """The level that `share` of the frames lie below. NumPy's own takes ten times as long on arrays this short."""
    return float(np.sort(levels)[int(share * len(levels))])


def running_peak(levels: np.ndarray, before: int, after: int) -> np.ndarray:
    """For each frame, the highest level from `before` frames earlier to `after` frames later."""
    peaks = np.full(before + len(levels) + after, SILENT, levels.dtype)
    peaks[before : before + len(levels)] = levels
    width = 1
    while step := min(width, before + 1 + after - width):
        peaks, width = np.maximum(peaks[:-step], peaks[step:]), width + step
    return peaks


def ceilings(levels: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each frame of one or two aligned channels, the level up to which it may be noise or the other's echo."""
    noise = [noise_ceiling(side) for side in levels]
    if len(levels) == 1:
        return noise
    return [np.maximum(noise[side], echo_ceiling(levels[side], levels[1 - side], noise[1 - side])) for side in (0, 1)]


def noise_ceiling(levels: np.ndarray) -> np.ndarray:
    """For each frame, the level up to which it may be line noise."""
    quietest, parts = max(quantile(levels, 0.99) - _RANGE, SILENT), []
    for part in np.array_split(levels, max(len(levels) // _FLOOR_FRAMES, 1)):
        # Brief digital silence says nothing about the noise. Where it fills the pauses, there is none.
        sounding = part[part > quietest]
        floor = quantile(sounding, _FLOOR_SHARE) if len(sounding) > 0.6 * len(part) else quietest
        parts.append(np.full_like(part, floor + _ABOVE_FLOOR))
    return np.concatenate(parts)


def echo_lag(levels: np.ndarray, other: np.ndarray, reach: int) -> int | None:
    """By how many frames, up to `reach` either way, one channel repeats the other's rises and falls, if it does."""
    size = len(levels) + len(other) + 2 * reach + _LAGS_COMPARED
    agreement = np.fft.irfft(np.fft.rfft(_steps(levels), size) * np.fft.rfft(_steps(other), size).conj(), size)
    lags = np.arange(-reach - _LAGS_COMPARED, reach + _LAGS_COMPARED + 1)
    best = int(lags[_LAGS_COMPARED:-_LAGS_COMPARED][agreement[lags[_LAGS_COMPARED:-_LAGS_COMPARED]].argmax()])
    return best if agreement[best] > _CLEAR_ECHO * agreement[lags].std() else None


def _steps(levels: np.ndarray) -> np.ndarray:
    return np.diff(np.maximum(levels, quantile(levels, 0.3))).clip(-10, 10)


def echo_ceiling(levels: np.ndarray, other: np.ndarray, other_noise: np.ndarray) -> np.ndarray:
    """For each frame, the level up to which it may be an echo of the `other` channel.

    The delay is where the two channels' rises and falls agree best, and the loss is the usual difference in level
    while the other side speaks. On a line without echo that loss is so large that the ceiling stays near the noise.
    """
    speaking = other > other_noise + _ABOVE_FLOOR
    if len(levels) < 2:
        return np.full_like(levels, SILENT)
    source = np.pad(np.where(speaking, other, SILENT), (_LONGEST_ECHO_DELAY, 0), constant_values=SILENT)
    agreement = np.correlate(np.pad(_steps(levels), (0, _LONGEST_ECHO_DELAY)), _steps(other), "valid")
    source = source[_LONGEST_ECHO_DELAY - agreement.argmax() :][: len(levels)]
    weaker = source > levels
    if not weaker.any():
        return np.full_like(levels, SILENT)
    loud = weaker & (source >= quantile(source[weaker], 0.5))
    loss = quantile((source - levels)[loud], 0.5)
    return running_peak(source, _ECHO_SPREAD, 0) - max(loss - _ABOVE_ECHO, 0)

"""The extended features: statistics of the gain-free descriptors, their course over the turn, and rhythm."""

import math

import numpy as np

from turnjudge.acoustics.contours import Contours
from turnjudge.acoustics.descriptors import FRAME_RATE, Descriptors, describe_frames
from turnjudge.compiled import kernel
from turnjudge.schema.features import COURSES, EXTENDED_NAMES, FIFTHS, MODULATIONS, RHYTHM, SHAPES, STATISTICS, TRACKS

_KEPT = np.array([[statistic in kept for statistic in STATISTICS] for kept in TRACKS.values()])
_COURSE_ROWS = [list(TRACKS).index(track) for track in COURSES]
_PAIRS = np.triu_indices(len(COURSES), 1)
_SYLLABLE_WINDOW = np.hanning(9) / np.hanning(9).sum()
_SYLLABLE_DB = -20.0
_LOUD_DB = -10.0
_EDGE_FRAMES = 3  # added to onset and fade, whose logarithm would else jump about near zero
_FLAT = 0.1  # a spread below this, in any course's unit, has no shape to speak of


def extended_features(contours: Contours) -> np.ndarray:
    """The values that go with EXTENDED_NAMES; NaN where undefined."""
    if not len(contours.spectrum.times):
        return np.full(len(EXTENDED_NAMES), np.nan)
    frames = describe_frames(contours)
    tracks = np.array([frames.tracks[name] for name in TRACKS], np.float32)
    return np.concatenate((_spread(np.sort(tracks))[_KEPT], _courses(tracks[_COURSE_ROWS]), _rhythm(frames)))


@kernel
def _spread(ordered: np.ndarray) -> np.ndarray:
    """STATISTICS of each row. Rows are sorted, which puts NaN last."""
    out = np.full((len(ordered), 4), np.nan)
    for row in range(len(ordered)):
        track = ordered[row]
        count, total, squares = 0, 0.0, 0.0
        while count < len(track) and track[count] == track[count]:
            offset = np.float64(track[count]) - track[0]
            total, squares, count = total + offset, squares + offset * offset, count + 1
        if count == 0:
            continue
        out[row, 0] = track[0] + total / count
        if count > 1:
            out[row, 1] = np.sqrt(max(squares - total * total / count, 0.0) / (count - 1))
        for column, share in ((2, 0.1), (3, 0.9)):
            place = share * (count - 1)
            below = int(place)
            out[row, column] = track[below] + (place - below) * (track[min(below + 1, count - 1)] - track[below])
    return out


def _courses(tracks: np.ndarray) -> np.ndarray:
    """SHAPES of each row over the voiced frames, and then the correlation of each pair of rows."""
    tracks = tracks[:, np.isfinite(tracks).all(axis=0)].astype(np.float64)
    count = tracks.shape[1]
    if count < FIFTHS:
        return np.full(len(COURSES) * len(SHAPES) + len(_PAIRS[0]), np.nan)
    tracks -= tracks.sum(axis=1, keepdims=True) / count
    edges = np.arange(FIFTHS + 1) * count // FIFTHS
    fifths = np.add.reduceat(tracks, edges[:-1], axis=1) / (edges[1:] - edges[:-1])
    tracks /= np.sqrt((tracks * tracks).sum(axis=1, keepdims=True) / count) + _FLAT
    skew = (tracks * tracks * tracks).sum(axis=1, keepdims=True) / count
    return np.concatenate((np.hstack((fifths, skew)).ravel(), (tracks @ tracks.T)[_PAIRS] / count))


def _rhythm(frames: Descriptors) -> tuple[float, ...]:
    level = frames.tracks["level"]
    level = level[level == level]
    speech, voiced = np.count_nonzero(frames.speech), np.count_nonzero(frames.voiced)
    if not speech:
        return (np.nan,) * len(RHYTHM)
    padded = np.concatenate(([False], frames.voiced, [False]))
    changes = np.flatnonzero(padded[1:] != padded[:-1])
    runs = changes[1::2] - changes[::2]
    smooth = np.convolve(level, _SYLLABLE_WINDOW)
    peaks = np.count_nonzero((smooth[1:-1] > np.maximum(smooth[2:], _SYLLABLE_DB)) & (smooth[1:-1] >= smooth[:-2]))
    loud = level > _LOUD_DB
    return (
        _log_seconds(len(level)),
        1 - speech / len(level),
        voiced / speech,
        len(runs) / len(level) * FRAME_RATE,
        *(map(_log_seconds, (voiced / len(runs), runs.max(), runs[-1])) if voiced else [np.nan] * 3),
        peaks / speech * FRAME_RATE,
        _log_seconds(loud.argmax() + _EDGE_FRAMES),
        _log_seconds(loud[::-1].argmax() + _EDGE_FRAMES),
        *_modulations(level),
    )


def _modulations(level: np.ndarray) -> np.ndarray:
    """The log share of the envelope's variation in each range of MODULATIONS."""
    envelope = np.exp(level * (math.log(10) / 20))
    size = max(1 << (len(level) - 1).bit_length(), 256)
    power = np.abs(np.fft.rfft(envelope - envelope.sum() / len(level), size)) ** 2 + 1e-9
    ranges = np.add.reduceat(power, [edge * size // FRAME_RATE for edge in MODULATIONS])
    return np.log(ranges / ranges.sum())


def _log_seconds(frames: float | np.number) -> float:
    return math.log(frames / FRAME_RATE)

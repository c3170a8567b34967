"""The extended features: statistics of the gain-free descriptors, their course over the turn, and rhythm."""

import math

import numpy as np

from turnjudge.acoustics.contours import Contours
from turnjudge.acoustics.descriptors import FRAME_RATE, Descriptors, describe_frames
from turnjudge.compiled import kernel
from turnjudge.schema.features import COURSES, EXTENDED_NAMES, FIFTHS, MODULATIONS, RHYTHM, SHAPES, STATISTICS, TRACKS

_KEPT = np.array([[statistic in kept for statistic in STATISTICS] for kept in TRACKS.values()])
_ROWS = {name: row for row, name in enumerate(TRACKS)}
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
    table = np.full((len(TRACKS), len(frames.speech)), np.nan, np.float32)
    for name, track in frames.tracks.items():
        if track.ndim == 1:
            table[_ROWS[name], : len(track)] = track
        else:
            table[(first := _ROWS[f"{name}1"]) : first + len(track), : track.shape[1]] = track
    table.sort()
    courses = _courses(np.array([frames.tracks[name] for name in COURSES], np.float64))
    return np.concatenate((_spread(table)[_KEPT], courses, _rhythm(frames)))


@kernel
def _spread(ordered: np.ndarray) -> np.ndarray:
    """STATISTICS of each row. Rows are sorted, which puts NaN last."""
    out = np.empty((len(ordered), 4), np.float64)
    for row in range(len(ordered)):
        track = ordered[row]
        count, total, squares = 0, 0.0, 0.0
        while count < len(track) and track[count] == track[count]:
            offset = np.float64(track[count]) - track[0]
            total, squares, count = total + offset, squares + offset * offset, count + 1
        scatter = squares - total * total / count
        out[row, 0] = track[0] + total / count  # NaN if there are no values
        out[row, 1] = math.sqrt((scatter if scatter > 0 else 0.0) / (count - 1)) if count > 1 else np.nan
        for column in range(2, 4):
            place = (0.1 if column == 2 else 0.9) * (count - 1) if count else 0.0
            below = int(place)
            out[row, column] = track[below] + (place - below) * (track[below + (count > 1)] - track[below])
    return out


def _courses(tracks: np.ndarray) -> np.ndarray:
    """SHAPES of each row of voiced frames, and then the correlation of each pair of rows. `tracks` is used up."""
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

"""The extended features: statistics of the gain-free descriptors, their course over the turn, and rhythm."""

import math
from itertools import combinations

import numpy as np

from turnjudge.acoustics.contours import Contours
from turnjudge.acoustics.descriptors import BAND_COUNT, CEPSTRA, FRAME_RATE, Descriptors, describe_frames
from turnjudge.compiled import kernel

STATISTICS = ("mean", "sd", "p10", "p90")
_WITHOUT_MEAN = STATISTICS[1:]  # the mean of a rate of change says only how the turn was cut


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name}{number + 1}" for number in range(count)]


# Each descriptor, and the statistics that are kept of it.
TRACKS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("semitones", "pitch_slope", "pitch_step", "pitch_swing", "jitter", "shimmer"), STATISTICS),
    **dict.fromkeys(
        ("harmonicity", "level", "voiced_level", "brightness", "h1", "h1_h2", "harmonic_depth"), STATISTICS
    ),
    **dict.fromkeys(("flux", "articulation", "fine_articulation"), STATISTICS),
    **dict.fromkeys(_numbered("cepstrum", CEPSTRA), STATISTICS),
    **dict.fromkeys(("level_slope", *_numbered("attack", BAND_COUNT)), _WITHOUT_MEAN),
    **dict.fromkeys(("unvoiced_low", "unvoiced_mid", "unvoiced_high"), ("mean", "p90")),
    **dict.fromkeys(_numbered("ripple", 3), ("mean", "sd")),
    **dict.fromkeys(_numbered("unvoiced_cepstrum", CEPSTRA), ("mean",)),
}
COURSES = ("semitones", "voiced_level", "brightness", "harmonicity")
FIFTHS = 5
SHAPES = (*_numbered("fifth", FIFTHS), "skew")
MODULATIONS = (0, 2, 4, 8, 16)  # lower edges in Hz
RHYTHM = (
    *("log_duration", "pause_share", "voiced_share", "voiced_runs", "mean_run", "longest_run", "last_run"),
    *("syllable_rate", "log_onset", "log_fade", *(f"modulation{edge}" for edge in MODULATIONS)),
)
NAMES = (
    *(f"{track}_{statistic}" for track, statistics in TRACKS.items() for statistic in statistics),
    *(f"{track}_{shape}" for track in COURSES for shape in SHAPES),
    *(f"{one}_with_{other}" for one, other in combinations(COURSES, 2)),
    *RHYTHM,
)
_KEPT = np.array([[statistic in kept for statistic in STATISTICS] for kept in TRACKS.values()])
_COURSE_ROWS = [list(TRACKS).index(track) for track in COURSES]
_PAIRS = np.triu_indices(len(COURSES), 1)
_SYLLABLE_WINDOW = np.hanning(9) / np.hanning(9).sum()
_SYLLABLE_DB = -20.0
_LOUD_DB = -10.0
_EDGE_FRAMES = 3  # added to onset and fade, whose logarithm would else jump about near zero
_FLAT = 0.1  # a spread below this, in any course's unit, has no shape to speak of


def extended_features(contours: Contours) -> np.ndarray:
    """The values that go with NAMES; NaN where undefined."""
    if not len(contours.spectrum.times):
        return np.full(len(NAMES), np.nan)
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

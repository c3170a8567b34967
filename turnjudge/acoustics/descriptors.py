"""Frame-by-frame descriptors of the voice, derived from contours, that do not depend on recording gain.

Frames are 10 ms apart. Where a descriptor does not apply, its track leaves the frame out or holds NaN. Levels are in dB
from the turn's loud frames, and spectra have a floor under them, so that line noise and codecs change little. Only
sound below 4 kHz is used.
"""

import math
from dataclasses import dataclass

import numpy as np

from turnjudge.acoustics.contours import Contours
from turnjudge.schema.features import BAND_COUNT, CEPSTRA

FRAME_RATE = 100
_BIN_HERTZ = 31.25  # of the 32 ms frames, in both bands
_BINS = 120
_HERTZ = (np.arange(_BINS) * _BIN_HERTZ).astype(np.float32)
_FLOOR = 10 ** (-45 / 10)
_SPEECH_DB = -25.0  # quieter frames are pauses
_AUDIBLE_DB = -35.0
_OCTAVE_ERROR = 2.0  # semitones in one frame; a larger step is the tracker's, not the speaker's
_MELS = 20
_DECIBELS = 10 / math.log(10)  # for each unit of a natural logarithm, which NumPy has in vector code on more processors


def _mel_triangles() -> np.ndarray:
    corners = 700 * (np.geomspace(1 + 80 / 700, 1 + 3700 / 700, _MELS + 2) - 1)
    return np.array([np.interp(_HERTZ, corners[m : m + 3], [0, 1, 0]) for m in range(_MELS)], np.float32)


def _between(*ranges: tuple[float, float]) -> np.ndarray:
    return np.array([(low <= _HERTZ) & (high > _HERTZ) for low, high in ranges], np.float32)


_FILTERS = np.vstack([_between((90, 4000), (90, 1000), (1000, 4000)), _mel_triangles()])
_RIPPLE = _between((90, 1000), (1000, 2000), (2000, 3400))[:, 1:]
_RIPPLE *= _DECIBELS / _RIPPLE.sum(axis=1, keepdims=True)
_BANDS = np.repeat(np.eye(BAND_COUNT, dtype=np.float32), _MELS // BAND_COUNT, axis=1) * (BAND_COUNT / _MELS)
_COSINES = np.cos(np.pi * np.outer(np.arange(1, 13), np.arange(_MELS) + 0.5) / _MELS).astype(np.float32) / _MELS
_COARSE_AND_FINE = np.array([np.arange(12) < 4, np.arange(12) >= 4], np.float32)  # cepstra
_HARMONICS = np.array([1, 2, 3, 4, 5, 1.5, 2.5, 3.5, 4.5, 5.5])[:, None] / _BIN_HERTZ
# The first harmonic, its lead over the second, and the mean height of the first five over the valleys after them.
_CONTRASTS = _DECIBELS * np.array([[1] + [0] * 9, [1, -1] + [0] * 8, [0.2] * 5 + [-0.2] * 5], np.float32)


@dataclass(frozen=True)
class Descriptors:
    tracks: dict[str, np.ndarray]  # a numbered family, such as `cepstrum`, has a row for each member
    speech: np.ndarray  # frames that are not pauses
    voiced: np.ndarray


def describe_frames(contours: Contours) -> Descriptors:
    """The turn must have at least one spectral frame."""
    spectrum = contours.spectrum
    frames = round(spectrum.times[-1] * FRAME_RATE) + 1
    power = spectrum.values.T[:_BINS].astype(np.float32, copy=False)
    if len(spectrum.times) < frames:
        power = _on_grid(spectrum.times, power, frames)
    energies = _FILTERS @ power
    gain = 1 / max(float(np.sort(energies[0])[len(spectrum.times) * 19 // 20]), 1e-30)  # NaN sorts last
    decibels = _DECIBELS * np.log(energies * gain + _FLOOR)
    level, mel = decibels[0], decibels[3:]
    hertz, periodicity = _on_grid(
        contours.pitch.times, np.array([contours.pitch.values, contours.periodicity.values]), frames
    )
    speech = level > _SPEECH_DB
    voiced = speech & (hertz > 0)
    if_voiced = np.where(voiced, 0, np.float32("nan"))  # adding it makes a track NaN elsewhere
    semitones = 12 * np.log2(hertz / 55) + if_voiced
    voiced_level, low, high = decibels[:3].compress(voiced, axis=1)
    periodicity = periodicity[voiced].clip(0.01, 0.999)
    audible = np.maximum(level, _AUDIBLE_DB)
    tracks = {
        "semitones": semitones[voiced],
        "harmonicity": _DECIBELS * np.log(periodicity / (1 - periodicity)),
        "shimmer": _size(_change(_change(level + if_voiced, 1), 1), 0.1),
        "level": audible,
        "voiced_level": voiced_level,
        "level_slope": _change(audible, 1),
        "brightness": high - low,
        **_pitch_tracks(semitones),
        **_mel_tracks(mel, speech, voiced, (level > _AUDIBLE_DB) & ~voiced),
        **_harmonic_tracks(power * gain, voiced, hertz[voiced], voiced_level),
    }
    return Descriptors(tracks, speech, voiced)


def _pitch_tracks(semitones: np.ndarray) -> dict[str, np.ndarray]:
    slope = _change(semitones, 1)
    slope[np.abs(slope) > _OCTAVE_ERROR] = np.nan
    return {
        "pitch_slope": slope,
        "pitch_step": _size(_change(semitones, 3), 0.05),
        "pitch_swing": _size(_change(semitones, 12), 0.2),
        "jitter": _size(_change(slope, 1), 0.02),
    }


def _mel_tracks(mel: np.ndarray, speech: np.ndarray, voiced: np.ndarray, unvoiced: np.ndarray) -> dict[str, np.ndarray]:
    bands, cepstra, steps = _BANDS @ mel, _COSINES @ mel, _change(mel, 1)
    coarse, fine = _size((_COARSE_AND_FINE @ np.abs(_change(cepstra, 2))).compress(speech[2:], axis=1), 0.01)
    low, mid, high = bands[::2].compress(unvoiced, axis=1)
    return {
        "flux": _size(np.sqrt((steps * steps).sum(axis=0)[speech[1:]] / _MELS), 0.01),
        "articulation": coarse,
        "fine_articulation": fine,
        "unvoiced_low": low,
        "unvoiced_mid": mid,
        "unvoiced_high": high,
        "attack": _change(bands, 2),
        "cepstrum": cepstra[:CEPSTRA].compress(voiced, axis=1),
        "unvoiced_cepstrum": cepstra[:CEPSTRA].compress(unvoiced, axis=1),
    }


def _harmonic_tracks(
    power: np.ndarray, voiced: np.ndarray, hertz: np.ndarray, level: np.ndarray
) -> dict[str, np.ndarray]:
    """`hertz` and `level` are those of the voiced frames. `power` is used up."""
    power += _FLOOR / 6
    logs = np.log(power, out=power)
    bins = np.minimum(_HARMONICS * hertz + 0.5, _BINS - 1).astype(np.intp)
    first, lead, depth = _CONTRASTS @ logs[bins, voiced.nonzero()[0]]
    steps = logs[1:] - logs[:-1]
    ripple = (_RIPPLE @ np.abs(steps, out=steps)).compress(voiced, axis=1)
    return {"h1": first - level, "h1_h2": lead, "harmonic_depth": depth, "ripple": ripple}


def _on_grid(times: np.ndarray, rows: np.ndarray, frames: int) -> np.ndarray:
    grid = np.full((len(rows), frames), np.nan, np.float32)
    nearest = (times * FRAME_RATE + 0.5001).astype(np.intp)
    inside = nearest.searchsorted(frames)
    grid[:, nearest[:inside]] = rows[:, :inside]
    return grid


def _change(track: np.ndarray, lag: int) -> np.ndarray:
    """For each frame from number `lag` on."""
    return track[..., lag:] - track[..., :-lag]


def _size(change: np.ndarray, least: float) -> np.ndarray:
    """Magnitudes on a log scale, so that a few large ones do not rule the mean."""
    return np.log(np.abs(change) + least)

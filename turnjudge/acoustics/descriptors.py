"""Frame-by-frame descriptors of the voice, derived from contours, that do not depend on recording gain.

All lie on one 10 ms grid and are NaN where they do not apply. Levels are in dB from the turn's loud frames, and
spectra have a floor under them, so that line noise and codecs change little. Only sound below 4 kHz is used.
"""

from dataclasses import dataclass

import numpy as np

from turnjudge.acoustics.contours import Contour, Contours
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


def _mel_triangles() -> np.ndarray:
    corners = 700 * (np.geomspace(1 + 80 / 700, 1 + 3700 / 700, _MELS + 2) - 1)
    return np.stack([np.interp(_HERTZ, corners[m : m + 3], [0, 1, 0]) for m in range(_MELS)], axis=1, dtype=np.float32)


def _between(*ranges: tuple[float, float]) -> np.ndarray:
    return np.stack([(low <= _HERTZ) & (high > _HERTZ) for low, high in ranges], axis=1).astype(np.float32)


_MEL = _mel_triangles()
_SUMS = _between((90, 4000), (90, 1000), (1000, 4000))
_RIPPLE = _between((90, 1000), (1000, 2000), (2000, 3400))[1:]
_RIPPLE /= _RIPPLE.sum(axis=0)
_BANDS = np.repeat(np.eye(BAND_COUNT, dtype=np.float32), _MELS // BAND_COUNT, axis=1) * (BAND_COUNT / _MELS)
_COSINES = np.cos(np.pi * np.outer(np.arange(1, 13), np.arange(_MELS) + 0.5) / _MELS).astype(np.float32) / _MELS
_HARMONICS = np.array([1, 2, 3, 4, 5, 1.5, 2.5, 3.5, 4.5, 5.5]) / _BIN_HERTZ


@dataclass(frozen=True)
class Descriptors:
    tracks: dict[str, np.ndarray]
    speech: np.ndarray  # frames that are not pauses
    voiced: np.ndarray


def describe_frames(contours: Contours) -> Descriptors:
    """The turn must have at least one spectral frame."""
    frames = round(contours.spectrum.times[-1] * FRAME_RATE) + 1
    power = _on_grid(Contour(contours.spectrum.times, contours.spectrum.values[:, :_BINS]), frames)
    energy = power @ _SUMS[:, 0]
    ordered = np.sort(energy[energy == energy])
    power *= 1 / max(ordered[len(ordered) * 19 // 20], 1e-30)
    total, low, high = (power @ _SUMS).T + np.float32(_FLOOR)
    level = 10 * np.log10(total)
    hertz = _on_grid(contours.pitch, frames)
    speech = level > _SPEECH_DB
    voiced = speech & (hertz > 0)
    # Adding one of these makes a track NaN outside its frames.
    if_speech, if_voiced, if_unvoiced = np.where(
        [speech, voiced, (level > _AUDIBLE_DB) & ~voiced], 0, np.float32("nan")
    )
    periodicity = np.clip(_on_grid(contours.periodicity, frames), 0.01, 0.999)
    audible = np.maximum(level, _AUDIBLE_DB)
    tracks = _pitch_tracks(12 * np.log2(hertz / 55) + if_voiced) | {
        "harmonicity": 10 * np.log10(periodicity / (1 - periodicity)) + if_voiced,
        "shimmer": _size(_change(_change(level + if_voiced, 1), 1), 0.1),
        "level": audible,
        "voiced_level": level + if_voiced,
        "level_slope": _change(audible, 1),
        "brightness": 10 * np.log10(high / low) + if_voiced,
    }
    tracks |= _mel_tracks(10 * np.log10(power @ _MEL + np.float32(_FLOOR)).T, if_speech, if_voiced, if_unvoiced)
    tracks |= _harmonic_tracks(10 * np.log10(power + np.float32(_FLOOR / 6)), hertz, level, if_voiced)
    return Descriptors(tracks, speech, voiced)


def _pitch_tracks(semitones: np.ndarray) -> dict[str, np.ndarray]:
    slope = _change(semitones, 1)
    slope[np.abs(slope) > _OCTAVE_ERROR] = np.nan
    return {
        "semitones": semitones,
        "pitch_slope": slope,
        "pitch_step": _size(_change(semitones, 3), 0.05),
        "pitch_swing": _size(_change(semitones, 12), 0.2),
        "jitter": _size(_change(slope, 1), 0.02),
    }


def _mel_tracks(
    mel: np.ndarray, if_speech: np.ndarray, if_voiced: np.ndarray, if_unvoiced: np.ndarray
) -> dict[str, np.ndarray]:
    bands, cepstra = _BANDS @ mel, _COSINES @ mel
    speed = np.abs(_change(cepstra, 2))
    tracks = {
        "flux": _size(np.sqrt(np.square(_change(mel, 1)).sum(axis=0) / _MELS), 0.01) + if_speech,
        "articulation": _size(speed[:4].sum(axis=0), 0.01) + if_speech,
        "fine_articulation": _size(speed[4:].sum(axis=0), 0.01) + if_speech,
        "unvoiced_low": bands[0] + if_unvoiced,
        "unvoiced_mid": bands[2] + if_unvoiced,
        "unvoiced_high": bands[4] + if_unvoiced,
    }
    numbered = {
        "attack": _change(bands, 2),
        "cepstrum": cepstra[:CEPSTRA] + if_voiced,
        "unvoiced_cepstrum": cepstra[:CEPSTRA] + if_unvoiced,
    }
    for name, rows in numbered.items():
        tracks |= {f"{name}{number}": row for number, row in enumerate(rows, 1)}
    return tracks


def _harmonic_tracks(
    decibels: np.ndarray, hertz: np.ndarray, level: np.ndarray, if_voiced: np.ndarray
) -> dict[str, np.ndarray]:
    bins = np.minimum(np.outer(_HARMONICS, np.fmax(hertz, 0)) + 0.5, _BINS - 1).astype(np.intp)
    heights = decibels[np.arange(len(hertz)), bins] + if_voiced
    ripple = (np.abs(decibels[:, 1:] - decibels[:, :-1]) @ _RIPPLE).T + if_voiced
    return {
        "h1": heights[0] - level,
        "h1_h2": heights[0] - heights[1],
        "harmonic_depth": (heights[:5] - heights[5:]).sum(axis=0) / 5,
        **{f"ripple{number}": row for number, row in enumerate(ripple, 1)},
    }


def _on_grid(contour: Contour, frames: int) -> np.ndarray:
    grid = np.full((frames, *contour.values.shape[1:]), np.nan, np.float32)
    nearest = (contour.times * FRAME_RATE + 0.5001).astype(np.intp)
    inside = np.searchsorted(nearest, frames)
    grid[nearest[:inside]] = contour.values[:inside]
    return grid


def _change(track: np.ndarray, lag: int) -> np.ndarray:
    change = np.full(track.shape, np.nan, np.float32)
    change[..., lag:] = track[..., lag:] - track[..., :-lag]
    return change


def _size(change: np.ndarray, least: float) -> np.ndarray:
    """Magnitudes on a log scale, so that a few large ones do not rule the mean."""
    return np.log(np.abs(change) + least)

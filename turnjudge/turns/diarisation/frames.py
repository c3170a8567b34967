"""What a voice sounds like in each 20 ms of a stretch of speech. Only the telephone band is used, at any rate."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from turnjudge.audio.track import Track
from turnjudge.turns.levels import running_peak
from turnjudge.turns.spans import Span

STEP = 0.02  # seconds
CEPSTRA = 24
LEVEL, PITCH, PERIODICITY = range(CEPSTRA, CEPSTRA + 3)  # the columns after the cepstra

_WINDOW = 0.036  # seconds
_TRANSFORM = 0.064  # seconds, with the padding
_HERTZ = np.arange(0, 4000.5, 1 / _TRANSFORM)
_PITCH_BAND = 1600  # Hz; the harmonics below are the clearest
_PERIODS = np.arange(16, 115)  # at 8 kHz: 500 to 70 Hz
_TAPER = np.hanning(round(_WINDOW * 8000))
_WINDOW_CORRELATION = np.array([_TAPER[lag:] @ _TAPER[:-lag] for lag in _PERIODS]) / (_TAPER @ _TAPER)
_DEPTH = 30.0  # dB below the loudest frame nearby, past which a frame tells more of the line than of the voice
_NEARBY = 37  # frames
_FLOOR = 1e-8  # of the frame's power, so that an empty band has a logarithm and gain changes nothing

# Evenly spaced filters above the fundamental. Lower or narrower ones (mel) follow pitch, and so mood.
_EDGES, _SPACING = np.linspace(300, 3800, 40, retstep=True)
_FILTERS = np.maximum(1 - abs(_HERTZ[:, None] - _EDGES[1:-1]) / _SPACING, 0).astype(np.float32)
_BANDS = _FILTERS.shape[1]
_ANGLES = np.pi * np.outer(np.arange(_BANDS) + 0.5, np.arange(1, CEPSTRA + 1)) / _BANDS
_COSINES = (np.sqrt(2 / _BANDS) * np.cos(_ANGLES)).astype(np.float32)  # the orthonormal DCT


@dataclass(frozen=True, slots=True)
class Frames:
    """One stretch. Frame i stands for the time from `start + i * STEP` on."""

    start: float
    values: np.ndarray  # (frames, CEPSTRA + 3): linear cepstra, level in dB, log pitch, periodicity
    strong: np.ndarray  # (frames,) whether the frame is loud enough to say who speaks


def frame_count(stretch: Span) -> int:
    return max(round((stretch[1] - stretch[0]) / STEP), 1)


def analyse(track: Track, stretch: Span) -> Frames:
    power = _spectra(track, stretch)
    total = power.sum(axis=1, keepdims=True) + 1e-20
    shape = power / total + _FLOOR
    cepstra = np.log(shape @ _FILTERS) @ _COSINES
    level = 10 * np.log10(total[:, 0])
    correlation = np.fft.irfft(shape * (_HERTZ < _PITCH_BAND))
    at_periods = correlation[:, _PERIODS] / correlation[:, :1] / _WINDOW_CORRELATION
    pitch = -np.log(_PERIODS[at_periods.argmax(axis=1)])
    values = np.column_stack([cepstra, level, pitch, at_periods.max(axis=1)])
    return Frames(stretch[0], values, level > running_peak(level, _NEARBY, _NEARBY) - _DEPTH)


def _spectra(track: Track, stretch: Span) -> np.ndarray:
    size, step = round(_WINDOW * track.rate), round(STEP * track.rate)
    samples = track.cut(*stretch)
    samples = np.pad(samples - samples.mean(), ((size - step) // 2, size))
    windows = sliding_window_view(samples, size)[::step][: frame_count(stretch)] * np.hanning(size).astype(np.float32)
    return abs(np.fft.rfft(windows, round(_TRANSFORM * track.rate))[:, : len(_HERTZ)]) ** 2

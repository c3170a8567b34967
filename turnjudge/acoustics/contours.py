"""What an engine returns: frame-by-frame measurements of one turn, with Praat's default settings."""

from dataclasses import dataclass

import numpy as np

PITCH_FLOOR = 75.0
PITCH_CEILING = 600.0
MEL_BANDS = 26

# Seconds of sound that one frame looks at.
PITCH_WINDOW = 3 / PITCH_FLOOR
INTENSITY_WINDOW = 0.064
FORMANT_WINDOW = 0.05
SPECTRUM_WINDOW = 0.032


@dataclass(frozen=True, slots=True)
class Contour:
    """Values at frame centres `times` (seconds from the turn's start), one row a frame.

    An undefined value is NaN. A sound too short for the analysis has no frames.
    """

    times: np.ndarray
    values: np.ndarray

    @classmethod
    def empty(cls, *width: int) -> "Contour":
        return cls(np.empty(0), np.empty((0, *width)))


@dataclass(frozen=True, slots=True)
class Contours:
    """All contours of one turn."""

    pitch: Contour  # (frames,) in Hz, NaN where unvoiced
    periodicity: Contour  # (frames,) autocorrelation at the chosen period, at the times of `pitch`; NaN where unvoiced
    intensity: Contour  # (frames,) in dB
    formants: Contour  # (frames, FORMANT_SLOTS) in Hz
    spectrum: Contour  # (frames, fft_size // 2 + 1) power, from centred Hann frames
    mfcc: Contour  # (frames, MFCC_COUNT), at the times of `spectrum`

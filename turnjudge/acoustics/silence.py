"""Digital silence (redaction, lost packets): finding it, and leaving it out of contours."""

import numpy as np

from turnjudge.acoustics.contours import (
    FORMANT_WINDOW,
    INTENSITY_WINDOW,
    PITCH_WINDOW,
    SPECTRUM_WINDOW,
    Contour,
    Contours,
)
from turnjudge.compiled import kernel

SHORTEST_GAP = 0.02  # seconds: one packet of a voice call


def find_gaps(samples: np.ndarray, rate: int) -> np.ndarray:
    """(gaps, 2) start and end seconds of the stretches where the signal stands still.

    Any constant counts, not only zero, since A-law has no code for zero.
    """
    return _constant_runs(samples, round(SHORTEST_GAP * rate)) / rate


@kernel
def _constant_runs(samples: np.ndarray, shortest: int) -> np.ndarray:
    runs = np.empty((len(samples) // shortest + 1, 2), np.int64)
    count, end = 0, 0
    for probe in range(0, len(samples), shortest):  # every run that is long enough holds one of these
        if probe < end:
            continue
        start, end = probe, probe + 1
        while start > 0 and samples[start - 1] == samples[probe]:
            start -= 1
        while end < len(samples) and samples[end] == samples[probe]:
            end += 1
        if end - start >= shortest:
            runs[count, 0], runs[count, 1] = start, end
            count += 1
    return runs[:count]


def without_gaps(contours: Contours, gaps: np.ndarray) -> Contours:
    """Drop every frame whose window reaches into a gap."""
    if not len(gaps):
        return contours

    def keep(contour: Contour, window: float) -> Contour:
        begun = np.searchsorted(gaps[:, 0], contour.times + window / 2)
        ended = np.searchsorted(gaps[:, 1], contour.times - window / 2, side="right")
        return Contour(contour.times[begun == ended], contour.values[begun == ended])

    return Contours(
        keep(contours.pitch, PITCH_WINDOW),
        keep(contours.periodicity, PITCH_WINDOW),
        keep(contours.intensity, INTENSITY_WINDOW),
        keep(contours.formants, FORMANT_WINDOW),
        keep(contours.spectrum, SPECTRUM_WINDOW),
        keep(contours.mfcc, SPECTRUM_WINDOW),
    )

"""The 64 features of Engelbrecht et al., as statistics of contours."""

import math

import numpy as np

from turnjudge.acoustics.contours import Contours
from turnjudge.compiled import kernel
from turnjudge.schema.features import MFCC_COUNT


def paper_features(contours: Contours, duration: float) -> np.ndarray:
    """The values that go with PAPER_NAMES; NaN where undefined."""
    pitch, intensity, formants, mfcc = contours.pitch, contours.intensity, contours.formants, contours.mfcc
    voiced = np.count_nonzero(pitch.values > 0) / len(pitch.times) if len(pitch.times) else np.nan
    return np.concatenate(
        (
            _summarise(pitch.values[:, None], pitch.times),
            _summarise(intensity.values[:, None], intensity.times),
            _summarise(formants.values, formants.times),
            (duration, voiced),
            mfcc.values.mean(axis=0, dtype=np.float64) if len(mfcc.times) else np.full(MFCC_COUNT, np.nan),
        )
    )


@kernel
def _summarise(tracks: np.ndarray, times: np.ndarray) -> np.ndarray:
    """PAPER_STATISTICS of each column of `tracks`, over the frames whose value is above zero."""
    out = np.empty(7 * tracks.shape[1], np.float64)
    for at in range(len(out)):
        out[at] = np.nan
    for column in range(tracks.shape[1]):
        track, row = tracks[:, column], out[7 * column :]
        count, total, top, bottom = 0, 0.0, -1, -1
        for frame in range(len(track)):
            if track[frame] > 0:
                count += 1
                total += track[frame]
                if top < 0 or track[frame] > track[top]:
                    top = frame
                if bottom < 0 or track[frame] < track[bottom]:
                    bottom = frame
        if count == 0:
            continue
        mean, squares = total / count, 0.0
        for frame in range(len(track)):
            if track[frame] > 0:
                squares += (track[frame] - mean) * (track[frame] - mean)
        row[0], row[1], row[2], row[3] = track[top], track[bottom], times[top], times[bottom]
        row[4], row[5] = track[top] - track[bottom], mean
        if count > 1:
            row[6] = math.sqrt(squares / (count - 1))
    return out

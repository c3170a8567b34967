"""Stretches cut into pieces of up to two seconds, each described by its average voice."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from turnjudge.turns.diarisation.frames import CEPSTRA, LEVEL, PERIODICITY, PITCH, STEP, Frames
from turnjudge.turns.spans import Span

_LONGEST_PIECE = 100  # frames
_SYLLABLE = 6  # frames

# How much one speaker's pieces differ. The cepstra vary as the sounds within a piece do, which needs no labels.
_FRAME_SHARE = 0.06
_SYLLABLE_SHARE = 0.05
_LEAST_VARIANCE = 1e-3
# Mood moves these further than anything within a piece shows.
_TILT_SPREAD = 1.5  # of the first two cepstra
_LEVEL_SPREAD = 9.0  # dB
_PITCH_SPREAD = 0.25  # of log pitch


@dataclass(frozen=True, slots=True)
class Pieces:
    """One entry a piece, in order of time."""

    spans: list[Span]
    stretch: np.ndarray  # which of the stretches it was cut from
    frames: np.ndarray  # how many it has
    heard: np.ndarray  # seconds of strong frames
    voices: np.ndarray  # (pieces, CEPSTRA + 2), scaled so that one speaker varies alike in every direction
    averages: np.ndarray = field(default_factory=lambda: np.empty(0))  # the same before that: cepstra, level, log pitch

    def take(self, numbers: np.ndarray) -> "Pieces":
        columns = (own[numbers] for own in (self.stretch, self.frames, self.heard, self.voices, self.averages))
        return Pieces([self.spans[number] for number in numbers], *columns)


def cut_pieces(stretches: Sequence[Frames]) -> Pieces:
    spans, owners, lengths, sounds = [], [], [], []
    for number, frames in enumerate(stretches):
        for first, last in _split(np.convolve(frames.values[:, LEVEL], np.ones(3))[1:-1], 0, len(frames.values)):
            strong = frames.strong[first:last]
            spans.append((frames.start + first * STEP, frames.start + last * STEP))
            owners.append(number)
            lengths.append(last - first)
            sounds.append(frames.values[first:last][strong | ~strong.any()])
    averages, heard = np.array([_average(sound) for sound in sounds]), STEP * np.array([len(sound) for sound in sounds])
    voices = np.linalg.solve(np.linalg.cholesky(_variation(sounds)), averages.T).T
    return Pieces(spans, np.array(owners), np.array(lengths), heard, voices, averages)


def _split(level: np.ndarray, first: int, last: int) -> list[tuple[int, int]]:
    """Cut at the quietest frame of the middle half, where a change of speaker is likeliest."""
    if last - first <= _LONGEST_PIECE:
        return [(first, last)]
    quarter = (last - first) // 4
    cut = first + quarter + int(level[first + quarter : last - quarter].argmin())
    return _split(level, first, cut) + _split(level, cut, last)


def _average(sound: np.ndarray) -> np.ndarray:
    voiced = sound[:, PERIODICITY] >= _quantile(sound[:, PERIODICITY], 0.5)
    return np.append(
        sound[:, :CEPSTRA].mean(axis=0), (_quantile(sound[:, LEVEL], 0.8), _quantile(sound[voiced, PITCH], 0.5))
    )


def _quantile(values: np.ndarray, share: float) -> float:
    """As NumPy's own, in a tenth of the time."""
    return float(np.interp(share * (len(values) - 1), np.arange(len(values)), np.sort(values)))


def _variation(sounds: Sequence[np.ndarray]) -> np.ndarray:
    """The covariance to expect among the averages of one speaker's pieces."""
    deviations = [sound[:, :CEPSTRA] - sound[:, :CEPSTRA].mean(axis=0) for sound in sounds]
    frames = np.vstack(deviations)
    syllables = np.vstack([np.add.reduceat(rows, np.arange(0, len(rows), _SYLLABLE)) for rows in deviations])
    scatter = _FRAME_SHARE * frames.T @ frames + _SYLLABLE_SHARE / _SYLLABLE * syllables.T @ syllables
    added = _LEAST_VARIANCE + _TILT_SPREAD**2 * (np.arange(CEPSTRA) < 2)
    return np.pad(scatter / len(frames), (0, 2)) + np.diag([*added, _LEVEL_SPREAD**2, _PITCH_SPREAD**2])

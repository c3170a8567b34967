"""Packing one party's turns into windows for the recogniser.

Whisper's cost grows with the square of a window's length, and it mishears a word or two that stand alone. So turns
follow each other closely in windows of about half its usual 30 s.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import soxr
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from turnjudge.acoustics.neural import mel_power
from turnjudge.pretrained.whisper import RATE, WINDOW

NO_TURN = -1
_HOP = 184  # samples, for Whisper's 160: it hears the speech 15% faster, at the same pitch
_LEVEL = 0.05  # the RMS that every turn is brought to
_QUIET = 1e-3  # of a turn's loud spectra's power

# In spectra, which Whisper takes for 10 ms each:
SHORT, LONG = 1500, 2600  # the usual window, for models that take short ones and for the others
_REACH = 300  # by which a window's end moves to a pause
_GAP = 20  # between two turns
_LONGEST_PAUSE = 30  # within a turn
_LOOK_AHEAD = 8 * SHORT


class Window(NamedTuple):
    power: np.ndarray  # (spectra, bands)
    turns: np.ndarray  # the number of each spectrum's turn, or NO_TURN


def spectra_of(samples: np.ndarray, rate: int, bands: int) -> np.ndarray:
    """A turn's mel power, at a fixed level and with its pauses shortened. It is empty if there is no sound."""
    if len(samples) * RATE < WINDOW * rate or not np.ptp(samples):
        return np.empty((0, bands), np.float32)
    level = (samples - samples.mean()) * (_LEVEL / samples.std(dtype=float))
    power = mel_power(soxr.resample(level.astype(np.float32), rate, RATE), bands, _HOP).astype(np.float32)
    total = power.sum(axis=1)
    return power[maximum_filter1d(total, _LONGEST_PAUSE) > _QUIET * np.quantile(total, 0.9)]


def windows_of(turns: Iterable[tuple[int, np.ndarray]], usual: int = SHORT) -> Iterator[Window]:
    """Of numbered turns' spectra, which are read only as they are needed."""
    waiting: list[Window] = []
    for number, power in turns:
        if len(power):
            owners = np.r_[np.full(len(power), number), np.full(_GAP, NO_TURN)]
            waiting.append(Window(np.pad(power, ((0, _GAP), (0, 0))), owners))
        if sum(len(part.turns) for part in waiting) > _LOOK_AHEAD:
            *ready, rest = _divided(waiting, usual)
            yield from ready
            waiting = [rest]
    if waiting:
        yield from _divided(waiting, usual)


def halves_of(window: Window) -> list[Window]:
    """Or the window alone, if it is too short for that."""
    half = math.ceil(len(window.turns) / 2)
    return list(_divided([window], half)) if half > _REACH + _GAP else [window]


def _divided(parts: list[Window], usual: int) -> Iterator[Window]:
    """Windows of like length that end between two turns, or failing that in a pause."""
    power, turns = (np.concatenate(own) for own in zip(*parts, strict=True))
    bels, start = np.log10(uniform_filter1d(power.sum(axis=1), _GAP // 2).clip(min=0) + 1e-6), 0
    while (left := len(power) - start) > usual + _REACH:
        shifts = np.arange(-_REACH, _REACH)
        near = start + left // math.ceil(left / usual) + shifts
        end = near[np.argmin(bels[near] + np.abs(shifts) / _REACH)]
        yield Window(power[start:end], turns[start:end])
        start = end
    yield Window(power[start:], turns[start:])

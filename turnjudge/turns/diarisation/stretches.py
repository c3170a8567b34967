"""Speech as unbroken stretches and the pauses between them, and the sample of a long call that models are fitted on."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

import numpy as np

from turnjudge.turns.spans import Span

# In seconds:
_LONGEST_STRETCH = 20.0  # bounds the audio that is analysed at once
_SHORT_PAUSE = 0.3
_SAMPLE_RUN = 30.0  # of speech
_LEAST_COST = 1.0  # what a shorter stretch counts for, so that the sample's number of pieces is bounded too

_SAMPLE_RUNS = 8


class Pause(IntEnum):
    """What lies between two sounds. Each kind has its own chance that the speaker changes."""

    NONE = 0
    SHORT = 1
    LONG = 2


def join_touching(speech: Sequence[Span]) -> list[Span]:
    """Stretches that do not overlap, from spans of speech that may."""
    stretches: list[Span] = []
    for start, end in speech:
        if stretches and start <= stretches[-1][1]:
            opened, start = stretches[-1]
            if end - opened <= _LONGEST_STRETCH:
                stretches[-1] = (opened, max(start, end))
                continue
        stretches.append((start, end))
    return stretches


def pauses_between(spans: Sequence[Span]) -> np.ndarray:
    """The kind of `Pause` after each span but the last."""
    seconds = [start - end for (_, end), (start, _) in pairwise(spans)]
    return np.digitize(seconds, [1e-6, _SHORT_PAUSE])


def sample(stretches: Sequence[Span]) -> list[int]:
    """The numbers of at most a few minutes of stretches: runs spread over the call, the first at its opening."""
    seconds = np.maximum(np.diff(stretches).ravel(), _LEAST_COST)
    before = np.cumsum(seconds) - seconds
    return np.flatnonzero(before % max(seconds.sum() / _SAMPLE_RUNS, _SAMPLE_RUN) < _SAMPLE_RUN).tolist()

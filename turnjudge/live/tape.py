"""The recent past of a stream, in memory."""

import numpy as np

from turnjudge.audio.track import Track

_SPARE_SECONDS = 5


class Clip(Track):
    """Samples in memory, for whatever reads a track."""

    def __init__(self, samples: np.ndarray, rate: int) -> None:
        self.rate, self.length, self._samples = rate, len(samples), samples

    def cut(self, start: float, end: float) -> np.ndarray:
        return self._samples[max(round(start * self.rate), 0) : max(round(end * self.rate), 0)].copy()


class Tape:
    """Values at a fixed rate, addressed by their time in the call. Those before `needed_from` may be dropped."""

    def __init__(self, rate: int) -> None:
        self.rate, self.length, self.needed_from = rate, 0, 0.0
        self._values, self._first = np.empty(0, np.float32), 0

    def append(self, values: np.ndarray) -> None:
        if self.length + len(values) > self._first + len(self._values):
            first = min(max(round(self.needed_from * self.rate), self._first), self.length)
            kept = self._values[first - self._first : self.length - self._first]
            room = np.empty(len(values) + _SPARE_SECONDS * self.rate, np.float32)
            self._values, self._first = np.concatenate([kept, room]), first
        self._values[self.length - self._first :][: len(values)] = values
        self.length += len(values)

    def between(self, start: float, end: float) -> np.ndarray:
        """A view, which must not be written to."""
        first, last = (min(round(time * self.rate), self.length) - self._first for time in (start, end))
        assert first >= 0
        return self._values[first:last]

    def clip(self, start: float, end: float) -> Clip:
        return Clip(self.between(start, end), self.rate)

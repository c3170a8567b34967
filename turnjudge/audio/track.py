"""One channel's samples, with random access and bounded memory."""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

import numpy as np

HELD_IN_MEMORY = 32 * 2**20  # bytes; a longer track waits in a temporary file
_SAMPLE_BYTES = 4


class Track:
    """One channel's float32 samples."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.length = 0
        self._spool = SpooledTemporaryFile(HELD_IN_MEMORY)  # noqa: SIM115 - closed by `close`

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    def append(self, samples: np.ndarray) -> None:
        self._spool.write(np.ascontiguousarray(samples).data)
        self.length += len(samples)

    def cut(self, start: float, end: float) -> np.ndarray:
        """The samples between two times in seconds, as far as the track reaches."""
        first, last = (min(max(round(time * self.rate), 0), self.length) for time in (start, end))
        samples = np.empty(max(last - first, 0), np.float32)
        self._spool.seek(first * _SAMPLE_BYTES)
        self._spool.readinto(samples.data)
        return samples

    def blocks(self, seconds: int = 60) -> Iterator[np.ndarray]:
        """The whole track, in pieces."""
        for start in range(0, int(np.ceil(self.seconds)), seconds):
            yield self.cut(start, start + seconds)

    def placed(self, start: float, seconds: float) -> "Track":
        """A copy that lasts `seconds`, in which this track begins at `start`. The caller closes it."""
        copy = Track(self.rate)
        copy._pad_to(start)
        for block in self.blocks():
            copy.append(block[: round(seconds * self.rate) - copy.length])
        copy._pad_to(seconds)
        return copy

    def _pad_to(self, seconds: float) -> None:
        while (missing := round(seconds * self.rate) - self.length) > 0:
            self.append(np.zeros(min(missing, 60 * self.rate), np.float32))

    def close(self) -> None:
        self._spool.close()

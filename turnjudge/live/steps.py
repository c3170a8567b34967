"""Bringing the two sides' chunks onto one clock and to one rate, in steps that do not depend on the chunks' sizes."""

from collections.abc import Iterator

import numpy as np
import soxr

from turnjudge.errors import TurnjudgeError
from turnjudge.hmm.sequences import PARTIES

# In seconds:
_PATIENCE = 1.0  # for a side that is left out, which may yet catch up
_MOST_APART = 10.0


class Steps:
    """Side 0 is the customer's. A side that is left out is silent, unless the two are fed in turns."""

    def __init__(self, rate: int, wanted_rate: int) -> None:
        self._rate = rate
        self._resampler = soxr.ResampleStream(rate, wanted_rate, 2) if rate != wanted_rate else None
        self._step = rate // (50 if self._resampler else 10)  # a resampler has a delay of its own
        self._chunks: list[list[np.ndarray]] = [[], []]
        self._fed, self._taken = [0, 0], 0
        self._missed, self._is_silent = [0, 0], [False, False]

    @property
    def seconds(self) -> float:
        return max(self._fed) / self._rate

    def add(self, chunks: list[np.ndarray | None]) -> Iterator[np.ndarray]:
        """The steps that these complete, each as (samples, 2)."""
        if chunks[0] is not None and chunks[1] is not None:
            for side in (0, 1):
                if self._missed[side]:
                    self._fill(side)
            if abs(self._fed[0] - self._fed[1]) > _MOST_APART * self._rate:
                raise TurnjudgeError(
                    f"The {PARTIES[self._fed[1] > self._fed[0]]}'s audio is over {_MOST_APART:g} s ahead of the "
                    f"other side's. Give both at {self._rate} Hz, and with their pauses."
                )
        for side, chunk in enumerate(chunks):
            if chunk is not None:
                self._chunks[side].append(chunk)
                self._fed[side] += len(chunk)
                self._missed[side], self._is_silent[side] = 0, False
        for side, chunk in enumerate(chunks):
            if chunk is None:
                self._missed[side] += 1
                is_overdue = self._missed[side] > 1 and self._fed[1 - side] - self._fed[side] > _PATIENCE * self._rate
                if self._is_silent[side] or is_overdue:
                    self._fill(side)
        return self._steps((min(self._fed) - self._taken) // self._step * self._step)

    def rest(self) -> Iterator[np.ndarray]:
        self._fill(0)
        self._fill(1)
        yield from self._steps(self._fed[0] - self._taken)
        if self._resampler:
            yield self._resampler.resample_chunk(np.empty((0, 2), np.float32), last=True)

    def _fill(self, side: int) -> None:
        if (missing := self._fed[1 - side] - self._fed[side]) > 0:
            self._chunks[side].append(np.zeros(missing, np.float32))
            self._fed[side] += missing
        self._is_silent[side] = True

    def _steps(self, count: int) -> Iterator[np.ndarray]:
        if not count:
            return
        sides = [np.concatenate(own) if len(own) > 1 else own[0] for own in self._chunks]
        self._chunks = [[own[count:]] * (len(own) > count) for own in sides]
        self._taken += count
        block = np.empty((count, 2), np.float32)
        block[:, 0], block[:, 1] = sides[0][:count], sides[1][:count]
        for first in range(0, count, self._step):
            step = block[first : first + self._step]
            yield self._resampler.resample_chunk(step) if self._resampler else step

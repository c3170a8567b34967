"""Putting two tracks' stamped frames in order, though some are lost, late or repeated. Times are in samples."""

from bisect import insort
from collections.abc import Iterator

import numpy as np

# In seconds:
_SNAP = 0.015  # by which a stamp may miss the end of the frame before
_LATE = 0.1  # of a track's later audio, after which a missing frame counts as lost
_SKEW = 2.0  # by which one track may be ahead of the other
_STEP = 0.1

_ABSENT = 15  # frames of the other track, after which a track is not waited for


class _Track:
    def __init__(self) -> None:
        self.frames: list[tuple[int, np.ndarray]] = []  # in order, and not yet given out in full
        self.complete = 0  # up to here, nothing more is waited for
        self.first = self.newest = self.taken = self.missed = 0


class JitterBuffer:
    def __init__(self, rate: int) -> None:
        self.dropped = 0  # samples that came too late, or again
        self._rate, self._given = rate, 0
        self._tracks = _Track(), _Track()

    @property
    def lost(self) -> int:
        """The samples missing from track 0. The other may well send none while it is silent."""
        own = self._tracks[0]
        return max(own.newest - own.first - own.taken, 0)

    def add(self, number: int, stamp: int, samples: np.ndarray) -> Iterator[np.ndarray]:
        """Takes a frame of track 0 or 1, and yields what is then in order as (2, samples), with silence in gaps."""
        own, other = self._tracks[number], self._tracks[1 - number]
        own.missed, other.missed = 0, other.missed + 1
        own.complete = max(own.complete, self._given)
        if stamp + len(samples) <= own.complete + min(_SNAP * self._rate, len(samples) / 2) or any(
            stamp == known for known, _ in own.frames
        ):
            self.dropped += len(samples)
            return
        if abs(stamp - own.newest) <= _SNAP * self._rate:
            stamp = own.newest
        insort(own.frames, (stamp, samples), key=lambda frame: frame[0])
        own.first, own.taken = own.first if own.taken else stamp, own.taken + len(samples)
        own.newest = max(own.newest, stamp + len(samples))
        for start, frame in own.frames:
            if start > own.complete + _SNAP * self._rate and own.newest - start <= _LATE * self._rate:
                break
            own.complete = max(own.complete, start + len(frame))
        ready = own.complete
        if other.missed < _ABSENT:
            ready = max(min(ready, other.complete), max(ready, other.complete) - round(_SKEW * self._rate))
        step = round(_STEP * self._rate)
        yield from self._until(ready // step * step)

    def rest(self) -> Iterator[np.ndarray]:
        return self._until(max(track.newest for track in self._tracks))

    def _until(self, end: int) -> Iterator[np.ndarray]:
        while (first := self._given) < end:
            last = self._given = min(end, first + self._rate // 2)
            block = np.zeros((2, last - first), np.int16)
            for row, track in zip(block, self._tracks, strict=True):
                for start, frame in track.frames:
                    part = frame[max(first - start, 0) : max(last - start, 0)]
                    row[max(start - first, 0) :][: len(part)] = part
                track.frames = [(start, frame) for start, frame in track.frames if start + len(frame) > last]
            yield block

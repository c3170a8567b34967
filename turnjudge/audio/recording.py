"""A decoded recording at a chosen rate."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext

import numpy as np
import soxr

from turnjudge.audio.decode import decode
from turnjudge.audio.mixes import hold_one_mix
from turnjudge.audio.remote import Archived, ReadError
from turnjudge.audio.stream import Stream
from turnjudge.audio.track import Track
from turnjudge.errors import TurnjudgeError
from turnjudge.limits import HIGHEST_RATE, LONGEST_CALL_HOURS, LOWEST_RATE, MOST_CHANNELS
from turnjudge.schema.location import File

Progress = Callable[[float], object]  # told after each step of work how many seconds of audio the next may cover


def unheeded(seconds: float) -> None:
    pass


class Recording:
    """A file's channels, never mixed down. A stereo file with one mix in both, at any gains, counts as mono."""

    def __init__(self, path: File, rate: int, on_progress: Progress = unheeded, samples: Stream | None = None) -> None:
        """With `samples`, nothing is read, and `path` only names them."""
        self.path = path
        with nullcontext(samples) if samples else decode(path, lambda: on_progress(0)) as stream:
            self.source_rate = stream.rate
            self._check_size(stream.channels, stream.seconds)
            self.tracks = [Track(rate) for _ in range(stream.channels)]
            try:
                self._fill(stream, rate, on_progress)
            except BaseException:
                self.close()
                raise

    @property
    def seconds(self) -> float:
        return self.tracks[0].seconds

    @property
    def is_mono(self) -> bool:
        return len(self.tracks) == 1

    def track(self, channel: str) -> Track:
        """The `left` or `right` channel; the only one of a mono recording."""
        return self.tracks[-1 if channel == "right" else 0]

    def close(self) -> None:
        for track in self.tracks:
            track.close()

    def _check_size(self, channels: int, seconds: float) -> None:
        if not LOWEST_RATE <= self.source_rate <= HIGHEST_RATE:
            raise TurnjudgeError(
                f"{self.path}: has a sample rate of {self.source_rate} Hz, outside the limits of {LOWEST_RATE} "
                f"and {HIGHEST_RATE}. Export it again."
            )
        if channels > MOST_CHANNELS:
            raise TurnjudgeError(
                f"{self.path}: has {channels} channels and the limit is {MOST_CHANNELS}. "
                "Export the customer's and the agent's channel as a stereo file."
            )
        if seconds > LONGEST_CALL_HOURS * 3600:
            raise TurnjudgeError(
                f"{self.path}: is longer than the limit of {LONGEST_CALL_HOURS} hours. Split it into its calls."
            )

    def _fill(self, stream: Stream, rate: int, on_progress: Progress) -> None:
        for block in _resampled(stream, rate):
            if not np.isfinite(block).all():
                raise TurnjudgeError(f"{self.path}: holds samples that are not numbers. Export it again.")
            for track, samples in zip(self.tracks, block.T, strict=True):
                track.append(samples)
            self._check_size(stream.channels, self.seconds)
            on_progress(self.seconds)
        if not self.tracks[0].length:
            raise TurnjudgeError(f"{self.path}: holds no audio. Export it again.")
        if not self.is_mono and hold_one_mix(*self.tracks):
            left, right = (sum(float(block @ block) for block in track.blocks()) for track in self.tracks)
            self.tracks.pop(2 * left >= right).close()  # the left stays, unless it is much fainter


def _resampled(stream: Stream, rate: int) -> Iterator[np.ndarray]:
    if stream.rate == rate:
        yield from stream.blocks
        return
    resampler = soxr.ResampleStream(stream.rate, rate, stream.channels)
    for block in stream.blocks:
        yield resampler.resample_chunk(block)
    yield resampler.resample_chunk(np.empty((0, stream.channels), np.float32), last=True)


class Recordings:
    """Opens the recordings of one call, and keeps the latest two (a call may have a file for each side)."""

    def __init__(self, rate: int, on_progress: Progress = unheeded) -> None:
        self.rate, self.on_progress = rate, on_progress
        self._open: dict[File, Recording] = {}

    def get(self, path: File, samples: Stream | None = None) -> Recording:
        """`samples` stand in for the file, for both stages."""
        try:
            recording = self._open.pop(path, None) or Recording(path, self.rate, self.on_progress, samples)
        except Archived:
            raise
        except TurnjudgeError as error:
            raise ReadError(str(error)) from None
        if len(self._open) == 2:
            self._open.pop(next(iter(self._open))).close()
        self._open[path] = recording
        return recording

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

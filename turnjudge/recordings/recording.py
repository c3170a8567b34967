"""A decoded recording at a chosen rate, with random access and bounded memory."""

from collections.abc import Callable, Iterator
from tempfile import SpooledTemporaryFile

import numpy as np
import soxr

from turnjudge.errors import TurnjudgeError
from turnjudge.limits import HIGHEST_RATE, LONGEST_CALL_HOURS, LOWEST_RATE, MOST_CHANNELS
from turnjudge.recordings.decode import decode
from turnjudge.recordings.places import Archived, File, ReadError
from turnjudge.recordings.stream import Stream

HELD_IN_MEMORY = 32 * 2**20  # bytes a channel; longer recordings wait in a temporary file
_SAMPLE_BYTES = 4
# Two channels hold one mix if nearly all their loud frames differ by the same gain.
_MIX_FRAME = 256  # samples
_MIX_SHARE, _MIX_SPREAD = 0.97, 3.0  # that many frames lie within this many dB of the mean difference
_MIX_DEPTH, _ABOVE_NOISE = 0.003, 4.0  # a loud frame has more than these times the peak's energy and the floor's
_MIX_FRAMES, _MIX_LIKENESS = 200, 0.5  # with fewer loud frames, the waves must also have this squared correlation

Progress = Callable[[float], object]  # told after each step of work how many seconds of audio the next may cover


def unheeded(seconds: float) -> None:
    pass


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


class Recording:
    """A file's channels, never mixed down. A stereo file with one mix in both, at any gains, counts as mono."""

    def __init__(self, path: File, rate: int, on_progress: Progress = unheeded) -> None:
        self.path = path
        with decode(path, lambda: on_progress(0)) as stream:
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
        products = []
        for block in _resampled(stream, rate):
            if not np.isfinite(block).all():
                raise TurnjudgeError(f"{self.path}: holds samples that are not numbers. Export it again.")
            channels = np.ascontiguousarray(block.T)
            for track, samples in zip(self.tracks, channels, strict=True):
                track.append(samples)
            if not self.is_mono:
                frames = channels[:, : channels.shape[1] // _MIX_FRAME * _MIX_FRAME].reshape(2, -1, _MIX_FRAME)
                frames = frames - (frames @ np.full(_MIX_FRAME, 1 / _MIX_FRAME, np.float32))[..., None]
                products.append([np.einsum("ij,ij->i", frames[a], frames[b]) for a, b in ((0, 0), (1, 1), (0, 1))])
            self._check_size(stream.channels, self.seconds)
            on_progress(self.seconds)
        if not self.tracks[0].length:
            raise TurnjudgeError(f"{self.path}: holds no audio. Export it again.")
        if products and _is_one_mix(*(sums := np.hstack(products, dtype=float))):
            self.tracks.pop(int(sums[0].sum() * 2 >= sums[1].sum())).close()  # the left, unless it is much fainter


def _is_one_mix(left: np.ndarray, right: np.ndarray, both: np.ndarray) -> bool:
    """From each frame's energy in either channel, and the product of the two."""
    if not left.any() or not right.any():
        return False
    energies = np.array([left / left.mean(), right / right.mean()])
    floor, peak = np.sort(energies)[:, [len(left) // 10, len(left) * 99 // 100]].max(axis=0)
    floor = max(_ABOVE_NOISE * floor, _MIX_DEPTH * peak, 1e-20)  # what the noisier channel hides is no difference
    gains = 10 * np.log10((energies[0] + floor) / (energies[1] + floor))[(energies > floor).any(axis=0)]
    is_sure = len(gains) >= _MIX_FRAMES or both.sum() ** 2 > _MIX_LIKENESS * left.sum() * right.sum()
    return bool(is_sure and (np.abs(gains) < _MIX_SPREAD).sum() >= _MIX_SHARE * len(gains))


def _resampled(stream: Stream, rate: int) -> Iterator[np.ndarray]:
    if stream.rate == rate:
        yield from stream.blocks
        return
    resampler = soxr.ResampleStream(stream.rate, rate, stream.channels)
    for block in stream.blocks:
        yield resampler.resample_chunk(block)
    yield resampler.resample_chunk(np.empty((0, stream.channels), np.float32), last=True)


class Shelf:
    """Opens the recordings of one call, and keeps the latest two (a call may have a file for each side)."""

    def __init__(self, rate: int, on_progress: Progress = unheeded) -> None:
        self.rate, self.on_progress = rate, on_progress
        self._open: dict[File, Recording] = {}

    def get(self, path: File) -> Recording:
        try:
            recording = self._open.pop(path, None) or Recording(path, self.rate, self.on_progress)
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

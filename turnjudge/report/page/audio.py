"""Copies of the recordings that any browser plays: mono FLAC, worst call first, up to a size."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile
import soxr

from turnjudge.audio.decode import decode
from turnjudge.audio.remote import stamp_of
from turnjudge.errors import TurnjudgeError, log
from turnjudge.files import whole_file
from turnjudge.report.page.files import PageFiles
from turnjudge.report.page.silences import Silences
from turnjudge.schema.location import File, Url, as_file
from turnjudge.turns.finding import Span

_AT_ONCE = 8
_MOST_FAILURES = 16  # then no more URLs are tried: a store that is down would keep each of them waiting
_PEAK = 32767
_TELEPHONE_BITS = ~np.int16(3)  # G.711 resolves 14 bits; the other two would make each copy a third larger


@dataclass
class Copies:
    names: dict[str, str] = field(default_factory=dict)  # by recording
    size: int = 0  # bytes
    limited: bool = False  # whether recordings were left out to stay within the limit

    def names_of(self, recordings: Sequence[str]) -> list[str | None] | None:
        """None if none of them was copied."""
        names = [self.names.get(recording) for recording in recordings]
        return names if any(names) else None


def copy_recordings(
    recordings: Sequence[str],
    files: PageFiles,
    rate: int,
    limit: float,
    jobs: int | None,
    silences: Silences | None = None,
) -> Copies:
    """Copy the recordings in order until the next would pass `limit` bytes. Copies that are there are kept."""
    copies, problems = Copies(limited=bool(recordings) and not limit), list[str]()

    def copy(recording: str) -> Path | None:
        try:
            source = as_file(recording)
            if isinstance(source, Url) and len(problems) >= _MOST_FAILURES:
                raise TurnjudgeError(problems[0])
            return _copy_of(source, files, rate, (silences or {}).get(recording, []))
        except TurnjudgeError as error:
            problems.append(str(error))
            return None

    def in_order() -> Iterator[tuple[str, Path | None]]:
        with ThreadPoolExecutor(jobs) as threads:
            for first in range(0, len(recordings) if limit else 0, _AT_ONCE):
                some = recordings[first : first + _AT_ONCE]
                yield from list(zip(some, threads.map(copy, some), strict=True))

    for recording, path in in_order():
        if path:
            if copies.size + (size := path.stat().st_size) > limit:
                copies.limited = True
                break
            copies.names[recording], copies.size = path.name, copies.size + size
    if problems:
        log.warning("The report cannot play %d recordings. %s", len(problems), min(problems))
    return copies


def _copy_of(recording: File, files: PageFiles, rate: int, silences: list[Span]) -> Path:
    if not (stamp := stamp_of(recording)):
        raise TurnjudgeError(f"{recording}: cannot be reached. Paths in a table are relative to that table.")
    path = files.audio_path(ascii((str(recording), stamp, rate, *silences)))
    if not path.is_file():
        with whole_file(path) as scratch:
            try:
                with soundfile.SoundFile(scratch, "w", rate, 1, "PCM_16", compression_level=0) as copy:
                    for block in _silenced(_mono_blocks(recording, rate), rate * np.reshape(silences, (-1, 2))):
                        copy.write(block.clip(-_PEAK, _PEAK, out=block).astype(np.int16) & _TELEPHONE_BITS)
            except soundfile.LibsndfileError as error:
                raise OSError(error.error_string) from None
    return path


def _silenced(blocks: Iterator[np.ndarray], spans: np.ndarray) -> Iterator[np.ndarray]:
    """`spans` are in samples."""
    passed = 0
    for block in blocks:
        for start, end in (spans - passed).clip(0, len(block)).astype(int):
            block[start:end] = 0
        passed += len(block)
        yield block


def _mono_blocks(recording: File, rate: int) -> Iterator[np.ndarray]:
    """Both sides together, as they are only listened to, on the scale of 16-bit samples."""
    with decode(recording) as stream:
        mix = np.full(stream.channels, _PEAK / stream.channels, np.float32)
        resampler = None if stream.rate == rate else soxr.ResampleStream(stream.rate, rate, 1)
        for block in stream.blocks:
            yield resampler.resample_chunk(block @ mix) if resampler else block @ mix
        if resampler:
            yield resampler.resample_chunk(np.empty(0, np.float32), last=True)

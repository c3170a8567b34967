"""Decoding an audio file into blocks of samples."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from turnjudge.errors import TurnjudgeError

AUDIO_SUFFIXES = frozenset({".wav", ".flac", ".mp3", ".ogg", ".opus", ".sph", ".aif", ".aiff", ".au"})
BLOCK_FRAMES = 2**19


@dataclass(frozen=True)
class Stream:
    """An open file. `blocks` yields float32 arrays of shape (frames, channels)."""

    rate: int
    channels: int
    seconds: float  # as the header has it
    blocks: Iterator[np.ndarray]


@contextmanager
def decode(path: Path) -> Iterator[Stream]:
    """Open `path` for one pass from start to end."""
    if not path.is_file():
        raise TurnjudgeError(f"{path}: no such file. Paths in a table are relative to that table.")
    try:
        with soundfile.SoundFile(path) as file:
            yield Stream(file.samplerate, file.channels, file.frames / file.samplerate, _blocks(file))
    except soundfile.LibsndfileError as error:
        raise TurnjudgeError(f"{path}: cannot be read as audio ({error.error_string}) Export it again.") from None


def _blocks(file: soundfile.SoundFile) -> Iterator[np.ndarray]:
    while len(block := file.read(min(BLOCK_FRAMES, file.frames), dtype="float32", always_2d=True)):
        yield block

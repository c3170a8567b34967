"""What every decoder gives: an open file's samples, block by block."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from turnjudge.errors import TurnjudgeError
from turnjudge.schema.location import File

BLOCK_FRAMES = 2**19


@dataclass(frozen=True)
class Stream:
    """An open file. `blocks` yields float32 arrays of shape (frames, channels)."""

    rate: int
    channels: int
    seconds: float  # as the header has it; NaN if it does not say
    blocks: Iterator[np.ndarray]

    @classmethod
    def of(cls, samples: np.ndarray, rate: int) -> "Stream":
        """From floats in memory, as (frames,) or (frames, channels)."""
        block = np.ascontiguousarray(samples, np.float32).reshape(len(samples), -1)
        return cls(rate, block.shape[1], len(block) / rate, iter([block]))


def truncated(path: File, seconds: float) -> TurnjudgeError:
    return TurnjudgeError(
        f"{path}: is truncated or damaged: its audio breaks off after {seconds:.1f} s. Copy it again."
    )

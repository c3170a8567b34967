"""A call and its turns, as plain values that travel cheaply between processes."""

import math
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Turn:
    """A stretch of one party's speech in one file."""

    file: Path | None  # an agent's turn in a table needs no audio
    start: float = math.nan  # seconds into the file; NaN for its start
    end: float = math.nan  # NaN for its end
    role: str = "customer"
    channel: str = ""  # `left`, `right`, or empty
    text: str = ""
    file_offset: float = math.nan  # when the file starts within a call of several files, if that is known


@dataclass(frozen=True, slots=True)
class Call:
    """All that is needed to find and measure one call's turns."""

    id: str
    file: Path | None
    customer: str = ""  # the value of --customer for this call
    turns: tuple[Turn, ...] = ()  # from a turn table; empty if they are still to be found

    @property
    def files(self) -> list[Path]:
        """Every file that the call's result depends on."""
        return list(dict.fromkeys(file for file in (self.file, *(turn.file for turn in self.turns)) if file))

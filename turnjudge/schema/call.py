"""A call and its turns, as plain values that travel cheaply between processes."""

import math
from dataclasses import dataclass, field

from turnjudge.schema.cue import Cue
from turnjudge.schema.location import File
from turnjudge.schema.wording import Wording

SIDES = ("left", "right")
ORDER = ("first", "second")
KEYWORDS = (*SIDES, *ORDER, "only", "in", "out")
CUSTOMER_HINT = (
    "Say who the customer is with --customer: left or right (the channel), first or second (by who speaks first), "
    "or only (the customer alone is recorded)."
)


def keyword(who: str) -> str:
    """A value of --customer, in lower case unless it is a name."""
    return who.strip().lower() if who.strip().lower() in KEYWORDS else who.strip()


@dataclass(frozen=True, slots=True)
class Turn:
    """A stretch of one party's speech in one file."""

    file: File | None  # an agent's turn in a table needs no audio
    start: float = math.nan  # seconds into the file; NaN for its start
    end: float = math.nan  # NaN for its end
    role: str = "customer"
    channel: str = ""  # `left`, `right`, or empty
    text: str = ""
    file_offset: float = math.nan  # when the file starts within a call of several files, if that is known
    status: str = ""  # why a customer's turn is not to be measured, if it is not
    # The columns of `PHASE_COLUMNS`:
    recording_end: float = math.nan
    queue_end: float = math.nan
    hold_start: float = math.nan
    hold_end: float = math.nan
    transfers_so_far: float = math.nan
    heard_language: str = ""  # if the turn was given to the recogniser


@dataclass(frozen=True, slots=True)
class Call:
    """All that is needed to find and measure one call's turns."""

    id: str
    file: File | None
    customer: str = ""  # the value of --customer for this call, keywords in lower case
    turns: tuple[Turn, ...] = ()  # from a turn table, or a single utterance; empty if they are still to be found
    other_file: File | None = None  # of a call with a file for each side; `file` counts as left and this as right
    agent_offset: float = math.nan  # seconds by which the agent's file starts after the customer's
    transcripts: tuple[File, ...] = ()  # files that may be its transcripts, the most exact format first
    cues: tuple[Cue, ...] = ()  # its share of the one transcript, if that was read for all calls at once
    name: str = ""  # the customer's in the rating sheet, by which a transcript may call them
    encoding: str = ""  # of its transcripts, if the user gave one
    located: tuple[Turn, ...] = ()  # its turns, if an earlier run has found them
    refusal: str = ""  # why it cannot be measured, if its rows in a turn table show that
    wording: Wording = field(default_factory=Wording)
    has_log: bool = False  # its turns are those of a bot's log

    @property
    def files(self) -> list[File]:
        """Every file that the call's result depends on."""
        files = (self.file, self.other_file, *self.transcripts, *(turn.file for turn in self.turns))
        return list(dict.fromkeys(file for file in files if file))

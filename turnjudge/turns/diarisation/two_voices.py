"""Whether a division shows two people, and not one person in two moods or one side of a call."""

from collections.abc import Sequence

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.turns.diarisation.clustering import Division, divide
from turnjudge.turns.diarisation.frames import analyse
from turnjudge.turns.diarisation.pieces import Pieces, cut_pieces
from turnjudge.turns.diarisation.stretches import join_touching, sample
from turnjudge.turns.spans import Span

# In natural log odds:
_TWO_VOICES = 4.0
_A_PIECE = 0.25  # one voice's quirks also add up as a call goes on

_EXPECTED = 0.6
_MANY_RUNS = 6
_LONGEST_RUNS = 5.5  # seconds of speech, on average


def are_two_voices(pieces: Pieces, division: Division, *, expected: bool = False) -> bool:
    """Less evidence will do where a conversation is `expected`, as when the waiting is over."""
    return division.evidence >= (_TWO_VOICES + _A_PIECE * len(pieces.spans)) * (_EXPECTED if expected else 1)


def is_lively(pieces: Pieces, division: Division) -> bool:
    """Whether the voices take turns as people do: often, and mostly at pauses. Announcers and singers do not."""
    at_pauses = np.diff(pieces.stretch)[np.diff(division.sides) != 0] > 0
    return division.runs >= max(_MANY_RUNS, pieces.heard.sum() / _LONGEST_RUNS) and at_pauses.mean() >= 0.5


def holds_talk(track: Track, speech: Sequence[Span]) -> bool:
    """Whether some seconds of speech are two people's conversation."""
    stretches = join_touching(speech)
    pieces = cut_pieces([analyse(track, stretches[number]) for number in sample(stretches)])
    division = divide(pieces)
    return are_two_voices(pieces, division) and is_lively(pieces, division)

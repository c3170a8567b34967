"""Whether a division shows two people, and not one person in two moods or one side of a call."""

from collections.abc import Sequence

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.turns.diarisation.clustering import Division, divide
from turnjudge.turns.diarisation.frames import analyse
from turnjudge.turns.diarisation.pieces import Pieces, cut_pieces
from turnjudge.turns.diarisation.stretches import Pause, join_touching, pauses_between, sample
from turnjudge.turns.spans import Span

_TWO_VOICES = 4.0  # log odds
_EXPECTED = 0.6
_MANY_RUNS = 6
_LONGEST_RUNS = 5.5  # seconds of speech, on average

# Log odds that each piece must add:
_QUIRKS = 0.22  # one voice's also add up as a call goes on
_PITCH_GAP, _USUAL_GAP, _WIDEST_GAP = 1.5, 0.4, 0.9  # for each unit of log pitch between the sides, beyond the usual
_SHRILL, _HIGHEST_CALM = 2.0, np.log(265 / 8000)  # and for each by which a side stays above any calm voice
_ONE_SIDED = 0.6

_TAKING_TURNS = (0.65, 0.8)  # shares of the pauses at which the side changes: moods last, and speakers alternate
_TRACT = 6  # the cepstrum whose ripple is 1 kHz, the spacing of a man's formants. It is lower in a woman, in any mood.
_TRACT_WEIGHT = 1.2
_LISTENING, _REPLY = 1.8, 1.5  # seconds: a pause in which someone unheard may speak, and one before a prompt answer
_MOST_LISTENING, _FEWEST_REPLIES = 0.4, 0.3  # shares of the time, and of the changes of speaker


def are_two_voices(pieces: Pieces, division: Division, *, expected: bool = False) -> bool:
    """Less evidence will do where a conversation is `expected`, as when the waiting is over."""
    if division.runs < 2:
        return False
    a_piece = _QUIRKS + _may_be_mood(pieces, division) + _ONE_SIDED * _is_one_sided(pieces, division)
    return bool(division.evidence >= (_TWO_VOICES + a_piece * len(pieces.spans)) * (_EXPECTED if expected else 1))


def _may_be_mood(pieces: Pieces, division: Division) -> float:
    """Excitement can raise a man's pitch to a woman's, but it does not shorten the vocal tract."""
    sides = [pieces.averages[division.sides == side] for side in (1, -1)]
    low, high = sorted(sides, key=lambda own: float(np.median(own[:, -1])))
    gap = np.clip(np.median(high[:, -1]) - np.median(low[:, -1]), _USUAL_GAP, _WIDEST_GAP) - _USUAL_GAP
    shorter = np.clip(_TRACT_WEIGHT * (low[:, _TRACT].mean() - high[:, _TRACT].mean()), 0, 1)
    excited = gap * (_PITCH_GAP - shorter) + _SHRILL * max(np.quantile(high[:, -1], 0.2) - _HIGHEST_CALM, 0)
    changes = (np.diff(division.sides) != 0)[pauses_between(pieces.spans) == Pause.LONG]
    return float(excited * np.interp(changes.sum() / max(len(changes), 1), _TAKING_TURNS, (1, 0)))


def _is_one_sided(pieces: Pieces, division: Division) -> bool:
    """One side of a call is mostly long pauses, and its seeming second voice never answers promptly."""
    spans = np.array(pieces.spans)
    pauses = spans[1:, 0] - spans[:-1, 1]
    prompt = (pauses[np.diff(division.sides) != 0] < _REPLY).mean()
    return bool(pauses[pauses > _LISTENING].sum() > _MOST_LISTENING * np.ptp(spans) and prompt < _FEWEST_REPLIES)


def is_lively(pieces: Pieces, division: Division) -> bool:
    """Whether the voices take turns as people do: often, and mostly at pauses. Announcers and singers do not."""
    at_pauses = np.diff(pieces.stretch)[np.diff(division.sides) != 0] > 0
    return division.runs >= max(_MANY_RUNS, pieces.heard.sum() / _LONGEST_RUNS) and at_pauses.mean() >= 0.5


def holds_talk(track: Track, speech: Sequence[Span]) -> bool:
    """Whether some seconds of speech are two people's conversation."""
    stretches = join_touching(speech)
    pieces = cut_pieces([analyse(track, stretches[number]) for number in sample(stretches)])
    division = divide(pieces)
    return are_two_voices(pieces, division, expected=True) and is_lively(pieces, division)

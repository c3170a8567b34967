"""The turns of the two speakers of a mono recording, or the reason why they cannot be given."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from turnjudge.diarisation.clustering import Division, divide
from turnjudge.diarisation.frames import STEP, analyse, frame_count
from turnjudge.diarisation.pieces import cut_pieces
from turnjudge.diarisation.smoothing import smooth
from turnjudge.diarisation.stretches import Pause, join_touching, pauses_between, sample
from turnjudge.diarisation.voices import Voices
from turnjudge.errors import TurnjudgeError
from turnjudge.recordings.recording import Track
from turnjudge.turns.finding import Span, find_speech, join_pauses

# In natural log odds:
_TWO_VOICES = 7.0
_SURE_PIECE = 1.0  # a less sure piece is not learnt from
_STRONGEST_PIECE = 4.0  # a piece may hold both voices, so its frames must be able to overrule it
_SURE_FRAME = 2.0
_SURE_OPENING = 3.0

# In seconds:
_LEAST_SPEECH = 6.0
_OPENING = 0.4
_SHORTEST_TURN = 0.2

_CHANGE_WITHIN_STRETCH = 0.002  # chance a frame

_CURE = "Give its turns with --turns or a diarised transcript, or record each side on a channel of its own."


def separate_speakers(track: Track) -> tuple[list[Span], list[Span]]:
    """The turns of whoever speaks first and those of the other speaker, in seconds. Doubtful speech is in neither.

    Raises TurnjudgeError, without the file's name, unless there are two distinct voices and it is clear which opens.
    """
    stretches = join_touching(find_speech([track])[0])
    seconds = sum(end - start for start, end in stretches)
    if seconds < _LEAST_SPEECH:
        raise TurnjudgeError(
            f"holds {seconds:.1f} s of speech, and telling two voices apart takes {_LEAST_SPEECH:.0f} s or more. "
            f"{_CURE} If the customer alone is recorded, use --customer only."
        )
    odds = _frame_odds(track, stretches)
    opening = odds[0][: round(_OPENING / STEP)].mean()
    if abs(opening) < _SURE_OPENING:
        raise TurnjudgeError(
            f"has two voices, but it is unclear which of them speaks first, at {stretches[0][0]:.1f} s. {_CURE}"
        )
    first, second = (_turns(stretches, [sign * own for own in odds]) for sign in (np.sign(opening), -np.sign(opening)))
    if not (first and second):
        raise _one_voice()
    return first, second


def _one_voice() -> TurnjudgeError:
    return TurnjudgeError(
        f"holds one voice, or two that cannot be told apart. {_CURE} "
        "If the customer alone is recorded, use --customer only."
    )


def _frame_odds(track: Track, stretches: Sequence[Span]) -> list[np.ndarray]:
    """For each frame of each stretch, the log odds that one speaker has it and not the other."""
    fitted = {number: analyse(track, stretches[number]) for number in sample(stretches)}
    pieces = cut_pieces(list(fitted.values()))
    division = divide(pieces)
    if division.evidence < _TWO_VOICES:
        raise _one_voice()

    def by_frame(values: np.ndarray) -> dict[int, np.ndarray]:
        ends = np.cumsum([len(frames.values) for frames in fitted.values()])
        return dict(zip(fitted, np.split(np.repeat(values, pieces.frames), ends[:-1]), strict=True))

    sides = by_frame(division.sides * (division.margins > _SURE_PIECE))
    leanings = by_frame(division.sides * np.minimum(division.margins, _STRONGEST_PIECE) / pieces.frames)
    voices = Voices(list(fitted.values()), list(sides.values()))
    evidence = [
        voices.log_odds(fitted[number], sides[number]) + leanings[number]
        if number in fitted
        else voices.log_odds(analyse(track, stretch))
        for number, stretch in enumerate(stretches)
    ]
    return _in_context(np.concatenate(evidence), stretches, division)


def _in_context(evidence: np.ndarray, stretches: Sequence[Span], division: Division) -> list[np.ndarray]:
    openings = np.cumsum([frame_count(stretch) for stretch in stretches])[:-1]
    chances = np.full(len(evidence), _CHANGE_WITHIN_STRETCH)
    pauses = pauses_between(stretches)
    chances[openings] = np.where(pauses == Pause.NONE, _CHANGE_WITHIN_STRETCH, division.change_chances[pauses])
    return np.split(smooth(evidence, chances), openings)


def _turns(stretches: Sequence[Span], odds: Sequence[np.ndarray]) -> list[Span]:
    """The turns of the speaker whom positive odds favour. No turn reaches across speech that may be the other's."""
    turns: list[Span] = []
    unbroken: list[Span] = []
    for (start, end), frames in zip(stretches, odds, strict=True):
        sure = frames > _SURE_FRAME
        cuts = np.r_[0, np.flatnonzero(np.diff(sure)) + 1, len(sure)]
        times = np.linspace(start, end, len(sure) + 1)[cuts].round(3).tolist()
        for own, span in zip(sure[cuts[:-1]], pairwise(times), strict=True):
            if own:
                unbroken.append(span)
            else:
                turns += join_pauses(unbroken, [])
                unbroken = []
    return [(start, end) for start, end in turns + join_pauses(unbroken, []) if end - start >= _SHORTEST_TURN]

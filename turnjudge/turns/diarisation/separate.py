"""The turns of the two speakers of a mono recording, or the reason why they cannot be given."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.errors import TurnjudgeError
from turnjudge.turns.diarisation.clustering import Division, divide
from turnjudge.turns.diarisation.frames import STEP, analyse, frame_count
from turnjudge.turns.diarisation.pieces import cut_pieces
from turnjudge.turns.diarisation.smoothing import smooth
from turnjudge.turns.diarisation.stretches import Pause, join_touching, pauses_between, sample
from turnjudge.turns.diarisation.voices import Voices
from turnjudge.turns.finding import Span, find_speech, join_pauses

# In natural log odds:
_TWO_VOICES = 4.0
_TWO_VOICES_A_PIECE = 0.25  # one voice's quirks also add up as a call goes on
_STRANGER = 3.0
_SURE_PIECE = 1.0  # a less sure piece is not learnt from
_STRONGEST_PIECE = 4.0  # a piece may hold both voices, so its frames must be able to overrule it
_SURE_FRAME = 2.0
_SURE_OPENING = 3.5

# In seconds:
_LEAST_SPEECH = 6.0
_OPENING = 0.4
_SHORTEST_TURN = 0.2

_FEWEST_TURNS = 2  # of each speaker; a voice that never returns may be an announcement or a mood
_FRAME_WEIGHTS = np.array([0.05, 0.1])  # of the two judges; neighbouring frames are far from independent
_CHANGE_WITHIN_STRETCH = 0.002  # chance a frame

_CURE = "Give its turns with --turns or a diarised transcript, or record each side on a channel of its own."
_IF_ALONE = "If the customer alone is recorded, use --customer only."


def separate_speakers(track: Track) -> tuple[list[Span], list[Span]]:
    """The turns of whoever speaks first and those of the other speaker, in seconds. Doubtful speech is in neither.

    Raises TurnjudgeError, without the file's name, unless there are two distinct voices and it is clear which opens.
    """
    stretches = join_touching(find_speech([track])[0])
    seconds = sum(end - start for start, end in stretches)
    if seconds < _LEAST_SPEECH:
        raise TurnjudgeError(
            f"holds {seconds:.1f} s of speech, and telling two voices apart takes {_LEAST_SPEECH:.0f} s or more. "
            f"{_CURE} {_IF_ALONE}"
        )
    odds = _frame_odds(track, stretches)
    opening = odds[0][: round(_OPENING / STEP)].mean()
    if abs(opening) < _SURE_OPENING:
        raise _unclear_opening(stretches[0], "could be either of its two speakers")
    first, second = (_turns(stretches, [sign * own for own in odds]) for sign in (np.sign(opening), -np.sign(opening)))
    order = [who for _, who in sorted((turn, who) for who, turns in enumerate((first, second)) for turn in turns)]
    if len(list(groupby(order))) < 2 * _FEWEST_TURNS:
        raise TurnjudgeError(f"has no two voices that take turns, at least {_FEWEST_TURNS} each. {_CURE} {_IF_ALONE}")
    if order[0]:
        raise _unclear_opening(stretches[0], "is too short to place")
    return first, second


def _unclear_opening(stretch: Span, reason: str) -> TurnjudgeError:
    return TurnjudgeError(f"does not show who speaks first: the voice at {stretch[0]:.1f} s {reason}. {_CURE}")


def _frame_odds(track: Track, stretches: Sequence[Span]) -> list[np.ndarray]:
    """For each frame of each stretch, the log odds that one speaker has it and not the other."""
    fitted = {number: analyse(track, stretches[number]) for number in sample(stretches)}
    pieces = cut_pieces(list(fitted.values()))
    division = divide(pieces)
    if division.evidence < _TWO_VOICES + _TWO_VOICES_A_PIECE * len(pieces.spans):
        raise TurnjudgeError(f"holds one voice, or two that cannot be told apart. {_CURE} {_IF_ALONE}")

    def by_frame(values: np.ndarray) -> dict[int, np.ndarray]:
        ends = np.cumsum([len(frames.values) for frames in fitted.values()])
        return dict(zip(fitted, np.split(np.repeat(values, pieces.frames), ends[:-1]), strict=True))

    sides = by_frame(division.sides * (division.margins > _SURE_PIECE))
    leanings = by_frame(division.sides * np.minimum(division.margins, _STRONGEST_PIECE) / pieces.frames)
    voices = Voices(list(fitted.values()), list(sides.values()))
    judged = {number: voices.judge(frames, sides[number]) for number, frames in fitted.items()}
    if division.stranger > _STRANGER:
        raise _unclear_opening(stretches[0], "sounds like neither of its two speakers, and may be an announcement")
    evidence = [
        _FRAME_WEIGHTS @ judged[number] + leanings[number]
        if number in fitted
        else _FRAME_WEIGHTS @ voices.judge(analyse(track, stretch))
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

"""Finding turns in audio: levels give each sound its edges, and a detector says which sounds are speech."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.turns.levels import FRAMES_PER_SECOND, ceilings, frame_levels
from turnjudge.turns.sounds import Sound, find_sounds
from turnjudge.turns.spans import Span
from turnjudge.turns.voice_activity import first_speech, voice_detector

_Listener = Callable[..., float | None]  # `first_speech` in one track

# In seconds:
BREATH = 0.4  # a pause that never ends a turn
LONGEST_PAUSE = 1.2  # a pause that ends a turn even if the other side stays silent
LONGEST_FOUND_TURN = 60.0  # a monologue is split at its next pause after this long
_DETECTOR_LAG = 0.5  # speech may have begun this long before the detector says so
_SPEECH_MARGIN = 0.04
TURN_MARGIN = 0.05  # beyond that of its speech
_SHORTEST_WORD, _SHORTEST_PHRASE = 0.2, 1.2

# In dB:
_FAINT = 22.0  # below the channel's usual speech: more often a breath than a word
_DISTANT = 38.0  # below it: someone else in the room, or what is left of an echo
_CLEAR = 25.0  # a sound with less contrast may be a part of music or noise

_DOUBTFUL_SHARE = 0.3  # of a faint or unclear sound, in which the detector must hear speech
_SLOWED, _SLOWEST = (1.4, 1.8), 2.4  # times, for further hearings


def find_turns(tracks: Sequence[Track]) -> list[list[Span]]:
    """The turns of each of a call's one or two channels, as (start, end) in seconds, whoever or whatever speaks."""
    return as_turns(find_speech(tracks), tracks[0])


def as_turns(speech: Sequence[Sequence[Span]], track: Track) -> list[list[Span]]:
    others = speech[::-1] if len(speech) == 2 else [[]]
    return [
        [_widened(turn, TURN_MARGIN, track) for turn in join_pauses(own, other)]
        for own, other in zip(speech, others, strict=True)
    ]


def find_speech(tracks: Sequence[Track]) -> list[list[Span]]:
    """The stretches of speech on each channel, before pauses are joined. Two channels must be aligned and as long."""
    levels = [frame_levels(track) for track in tracks]
    with speech_finder(tracks, levels) as speech_above:
        return speech_above(ceilings(levels)) if len(levels[0]) else [[] for _ in tracks]


@contextmanager
def speech_finder(
    tracks: Sequence[Track], levels: Sequence[np.ndarray]
) -> Iterator[Callable[[Sequence[np.ndarray]], list[list[Span]]]]:
    """Gives the speech above a ceiling for each channel. Asked again, it listens only to the sounds that changed."""
    with voice_detector() as detector:
        sides = [
            (own, track, cache(partial(first_speech, detector, track)))
            for own, track in zip(levels, tracks, strict=True)
        ]
        yield lambda ceilings: [
            [span for span, _ in speech_among(find_sounds(own, ceiling), track, listen)]
            for (own, track, listen), ceiling in zip(sides, ceilings, strict=True)
        ]


def join_pauses(own: Sequence[Span], other: Sequence[Span]) -> list[Span]:
    """Join one party's stretches of speech into turns. A pause ends a turn if it is long or the other takes over."""
    middles = np.sort([(start + end) / 2 for start, end in other])
    turns: list[Span] = []
    for start, end in own:
        if turns:
            opened, paused = turns[-1]
            answered = np.searchsorted(middles, paused) < np.searchsorted(middles, start)
            if start - paused <= (BREATH if answered else LONGEST_PAUSE) and start - opened < LONGEST_FOUND_TURN:
                turns[-1] = (opened, max(end, paused))
                continue
        turns.append((start, end))
    return turns


def speech_among(
    sounds: Sequence[Sound], track: Track, listen: _Listener, earlier: Sequence[float] = ()
) -> list[tuple[Span, float]]:
    """The stretches of speech, each with its peak. `earlier` are the peaks of a live call's speech so far.

    Loud sounds are judged first, so that the channel's usual level is that of speech and never a tone's.
    """
    peaks: list[float] = []
    spans = []
    for sound in sorted(sounds, key=lambda sound: -sound.peak):
        louder = sorted([*peaks, *(peak for peak in earlier if peak > sound.peak)], reverse=True) if earlier else peaks
        depth = louder[len(louder) // 2] - sound.peak if louder else 0.0
        if depth > _DISTANT:
            break
        if (onset := _onset(sound, listen, faint=depth > _FAINT)) is not None:
            peaks.append(sound.peak)
            start, end = (frame / FRAMES_PER_SECOND for frame in sound.edges)
            spans.append((_widened((max(start, onset - _DETECTOR_LAG), end), _SPEECH_MARGIN, track), sound.peak))
    return sorted(spans)


def _onset(sound: Sound, listen: _Listener, *, faint: bool) -> float | None:
    """When speech is first heard in a sound, if it is."""
    start, end = (frame / FRAMES_PER_SECOND for frame in sound.strong)
    if faint or sound.contrast < _CLEAR:
        return listen(start, end, _DOUBTFUL_SHARE * (end - start))
    onset = listen(start, end)
    if onset is not None or end - start < _SHORTEST_WORD:
        return onset
    # The detector does not know screams, the very turns that matter most, or high voices, until they are played lower.
    is_heard = any(listen(start, end, slowed=times) is not None for times in _SLOWED)
    if not is_heard and end - start >= _SHORTEST_PHRASE:  # so low, a note of music also passes for a moment
        is_heard = listen(start, end, _SHORTEST_WORD, _SLOWEST) is not None
    return start if is_heard else None


def _widened(span: Span, margin: float, track: Track) -> Span:
    return max(round(span[0] - margin, 2), 0.0), min(round(span[1] + margin, 2), track.seconds)

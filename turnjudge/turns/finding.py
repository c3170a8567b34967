"""Finding turns in audio: levels give each sound its edges, and a detector says which sounds are speech."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from turnjudge.recordings.recording import Track
from turnjudge.turns.levels import FRAMES_PER_SECOND, echo_ceiling, frame_levels, noise_ceiling
from turnjudge.turns.voice_activity import first_speech

Span = tuple[float, float]

# In frames of 10 ms:
_DIP = 20  # a shorter dip does not end a sound
_SHORTEST_SOUND = 7
_LONGEST_PIECE = 200  # the detector is asked again after this long
_DETECTOR_LAG = 50  # speech may have begun this long before the detector says so
_MARGIN = 4  # kept around a sound, for soft consonants
_EDGE_DEPTH = 34.0  # dB below its peak at which a sound begins and ends

# In seconds:
BREATH = 0.4  # a pause that never ends a turn
LONGEST_PAUSE = 1.2  # a pause that ends a turn even if the other side stays silent
LONGEST_FOUND_TURN = 60.0  # a monologue is split at its next pause after this long


def find_turns(tracks: Sequence[Track]) -> list[list[Span]]:
    """The turns of each of a call's one or two channels, as (start, end) in seconds."""
    speech = find_speech(tracks)
    others = speech[::-1] if len(speech) == 2 else [[]]
    return [join_pauses(own, other) for own, other in zip(speech, others, strict=True)]


def find_speech(tracks: Sequence[Track]) -> list[list[Span]]:
    """The stretches of speech on each channel, before pauses are joined. Two channels must be aligned and as long."""
    levels = [frame_levels(track) for track in tracks]
    noise = [noise_ceiling(side) for side in levels]
    speech = []
    for side, track in enumerate(tracks):
        ceiling = noise[side]
        if len(tracks) == 2:
            ceiling = np.maximum(ceiling, echo_ceiling(levels[side], levels[1 - side], noise[1 - side]))
        heard = np.where(levels[side] > ceiling, levels[side], -np.inf)
        speech.append([span for sound in _sounds(heard) for span in _speech_in(track, heard, *sound)])
    return speech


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


def _sounds(heard: np.ndarray) -> list[tuple[int, int]]:
    """Runs of heard frames, as [first, last) frame numbers."""
    frames = np.flatnonzero(np.isfinite(heard))
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > _DIP) + 1)
    return [(int(run[0]), int(run[-1]) + 1) for run in runs if len(run) >= _SHORTEST_SOUND]


def _speech_in(track: Track, heard: np.ndarray, first: int, last: int) -> list[Span]:
    pieces = -(-(last - first) // _LONGEST_PIECE)
    spans = []
    for a, b in pairwise(np.linspace(first, last, pieces + 1).round().astype(int).tolist()):
        if not np.isfinite(heard[a:b]).any():
            continue
        a, b = _edges(heard, a, b)
        onset = first_speech(track, a / FRAMES_PER_SECOND, b / FRAMES_PER_SECOND)
        if onset is not None:
            a = max(a, round(onset * FRAMES_PER_SECOND) - _DETECTOR_LAG)
            spans.append((max(a - _MARGIN, 0) / FRAMES_PER_SECOND, min(b + _MARGIN, len(heard)) / FRAMES_PER_SECOND))
    return spans


def _edges(heard: np.ndarray, first: int, last: int) -> tuple[int, int]:
    """Trim relative to the sound's own peak, so that the edges do not move with gain or mild noise."""
    strong = np.flatnonzero(heard[first:last] > heard[first:last].max() - _EDGE_DEPTH)
    return first + int(strong[0]), first + int(strong[-1]) + 1

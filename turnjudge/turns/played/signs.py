"""All the signs together: where on each channel the phone system plays."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.turns.diarisation.strangers import DEAD_AIR, is_stranger
from turnjudge.turns.finding import speech_finder
from turnjudge.turns.levels import FRAMES_PER_SECOND, ceilings, frame_levels, quantile
from turnjudge.turns.played.background import ASIDE, BREAK, foreground
from turnjudge.turns.played.both_sides import Shared, find_shared
from turnjudge.turns.played.music import find_music
from turnjudge.turns.played.recurrence import copies_of
from turnjudge.turns.spans import Span, as_mask, covered, gaps, outside, total, union

# In seconds:
_SHORTEST_WAIT = 3.0  # in mid-call
_SHORTEST_TONE = 0.9  # a beep that says the call is recorded is shorter
_SHORTEST_SONG = 8.0  # speech on a noisy line can pass for a shorter one
_LONGEST_ANNOUNCEMENT = 60.0
_SHARED_EDGE = 0.5

_NOISE_SHARE = 0.08


class Played(NamedTuple):
    spans: list[list[Span]]  # on each channel
    shared: Shared

    @property
    def anywhere(self) -> list[Span]:
        return union(span for own in self.spans for span in own)

    @property
    def system(self) -> list[int]:
        """The channel of the phone system, if it has one. Where both have its sounds, a voice on one is a person's."""
        seconds = [*map(total, self.spans), 0.0]
        return [side for side in range(len(self.spans)) if seconds[side] > 2 * seconds[1 - side]]

    def ceilings(self, levels: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each frame of each channel, the level up to which it is noise, echo or the phone system.

        Noise and echo are estimated without what is played, which would pass for both.
        """
        count = len(levels[0])
        masks = [as_mask(own, count, FRAMES_PER_SECOND) for own in self.spans]
        same = [(start - _SHARED_EDGE, end + _SHARED_EDGE) for start, end in self.shared.spans]
        same += [span for span in self.anywhere if covered([span], same)[0] > 0.5]
        shared = as_mask(same, count, FRAMES_PER_SECOND)
        result = ceilings([_without(own, mask | shared) for own, mask in zip(levels, masks, strict=True)])
        if len(levels) == 2:
            echoes = ceilings([_without(own, shared) for own in levels])
            for side, copy in enumerate(self.shared.ceilings(levels)):
                np.maximum(result[side], echoes[side], out=result[side], where=masks[1 - side])
                np.maximum(result[side], copy, out=result[side], where=shared)
        return [np.where(mask & ~shared, np.inf, own) for own, mask in zip(result, masks, strict=True)]


def _without(levels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.where(mask, quantile(levels if mask.all() else levels[~mask], _NOISE_SHARE), levels)


def live_speech(
    tracks: Sequence[Track], announced: Sequence[Sequence[Span]] = ((), ())
) -> tuple[list[list[Span]], Played]:
    """For each of one or two aligned channels: its stretches of speech outside what is played. And what that is."""
    levels = [frame_levels(track) for track in tracks]
    if not len(levels[0]):
        return [[] for _ in tracks], Played([[] for _ in tracks], Shared([]))
    with speech_finder(tracks, levels) as speech_above:
        return outside_played(tracks, levels, speech_above, announced)


def outside_played(
    tracks: Sequence[Track],
    levels: Sequence[np.ndarray],
    speech_above: Callable[[Sequence[np.ndarray]], list[list[Span]]],
    announced: Sequence[Sequence[Span]] = ((), ()),
) -> tuple[list[list[Span]], Played]:
    """The same, given what finds each channel's speech above its ceiling."""
    speech = speech_above(ceilings(levels))
    played = find_played(tracks, levels, speech, announced)
    if played.anywhere or played.shared.spans:
        speech = speech_above(played.ceilings(levels))
    return speech, played


def find_played(
    tracks: Sequence[Track],
    levels: Sequence[np.ndarray],
    speech: Sequence[Sequence[Span]],
    announced: Sequence[Sequence[Span]] = ((), ()),
) -> Played:
    """Per channel: `speech` is all that may be speech, and `announced` what its words show to be an announcement."""
    is_stereo, seconds = len(tracks) == 2, tracks[0].seconds
    music = [
        find_music(tracks[side], levels[side], own, levels[1 - side] if is_stereo else None)
        for side, own in enumerate(speech)
    ]
    shared = find_shared(tracks, levels, union([*music[0], *music[1]])) if is_stereo else Shared([])
    same = union(shared.spans, BREAK)
    spans = []
    for side, own in enumerate(speech):
        other = outside(speech[1 - side], [*music[1 - side], *same]) if is_stereo else []
        pieces = foreground(music[side], tracks[side], levels[side], own, other if is_stereo else None)
        lengths = covered(pieces, music[side]) * [end - start for start, end in pieces]
        sure = [*same, *(piece for piece, length in zip(pieces, lengths, strict=True) if length >= _SHORTEST_SONG)]
        tones = [(max(a, start), min(b, end)) for a, b in music[side] for start, end in pieces if a < end and b > start]
        tones = outside(tones, own)
        live = outside(own, [*sure, *tones])
        # Whoever speaks while the other channel alone has music is waiting, even if they repeat themselves.
        other = [*other, *outside(music[1 - side], [*music[side], *same])] if is_stereo else []
        spoken = [*announced[side], *_recurring(tracks[side], levels[side], live, other, [*sure, *tones])]
        spans.append(_waits(union(sure), tones, union(spoken), outside(live, spoken), other, seconds))
    return Played(spans, shared)


def _recurring(
    track: Track, levels: np.ndarray, speech: Sequence[Span], other: Sequence[Span], music: Sequence[Span]
) -> list[Span]:
    """Speech that stands alone between music or dead air and is played again, with its copies.

    A voice bot that gets no answer also repeats itself, but in a voice that converses.
    """
    passages = union(speech, BREAK / 2)
    between = list(zip([0.0, *(end for _, end in passages)], [*(a for a, _ in passages), track.seconds], strict=True))
    dead_air = [gap for gap in gaps([*passages, *other], track.seconds) if gap[1] - gap[0] >= DEAD_AIR]
    is_void = covered(between, [*dead_air, *music]) > 0
    is_void &= covered(between, other) < ASIDE
    voids = [gap for gap, own in zip(between, is_void, strict=True) if own]
    found: list[Span] = []
    for start, end in gaps(voids, track.seconds) if voids else ():
        own = [passage for passage in passages if start <= passage[0] < end]
        if not own or end - start > _LONGEST_ANNOUNCEMENT or not outside([whole := (own[0][0], own[-1][1])], found):
            continue
        before, after = covered([(start - BREAK, start), (end, end + BREAK)], music) > 0
        is_answered = covered([(start, end + BREAK)], other)[0] > 0
        if ((before and after) or not is_answered) and (copies := copies_of(whole, track, levels)):
            is_sure = (
                covered([(a - BREAK, b + BREAK) for a, b in copies], music).any() if is_answered else before or after
            )
            if is_sure or is_stranger(track, own, outside(speech, [whole, *copies]), if_alone=True):
                found += [whole, *copies]
    return found


def _waits(
    sure: list[Span], tones: list[Span], spoken: list[Span], live: list[Span], other: list[Span], seconds: float
) -> list[Span]:
    """The signs that no live speech separates, each run as one span, if they add up to a wait."""
    signs = sorted([*sure, *tones, *spoken])
    waits: list[Span] = []
    for start, end in gaps(live, seconds) if signs else ():
        own = [(max(a, start), min(b, end)) for a, b in signs if a < end and b > start]
        for run in _runs(own, other):
            sounding = covered([run], [*sure, *tones])[0] * (run[1] - run[0])
            said = int((covered(spoken, [run]) > 0.5).sum())
            opens = start == 0 and not any(a < run[0] for a, _ in other)
            if (sounding >= _SHORTEST_TONE or said > (not opens)) and (opens or end - start >= _SHORTEST_WAIT):
                waits.append(run)
    return waits


def _runs(signs: list[Span], other: list[Span]) -> list[Span]:
    """The other party's talk parts two signs, as when each is a beep and this side only listens."""
    between = gaps(signs, 0)[int(bool(signs) and signs[0][0] > 0) :]
    return union([*signs, *(gap for gap, share in zip(between, covered(between, other), strict=True) if share < ASIDE)])

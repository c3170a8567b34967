"""Telling the phone system's music from a radio in someone's room, which is fainter than they are and never stops."""

from collections.abc import Sequence

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.turns.course import MANY_RUNS, runs_of
from turnjudge.turns.diarisation.two_voices import holds_talk
from turnjudge.turns.levels import FRAMES_PER_SECOND, quantile
from turnjudge.turns.played.music import STEPS_PER_SECOND, is_tone, steadiness
from turnjudge.turns.spans import Span, as_mask, as_spans, covered, gaps, outside, total, union

ASIDE = 0.35  # of a wait, the most in which the other party speaks

# In seconds:
BREAK = 2.5  # within one piece of music or one announcement
_PAUSES = (0.3, 2.0)  # in which a line's background is heard
_LEAST_TALK = 8.0
_SHORTEST_ABOVE_RADIO = 4.0

# In dB:
_BEHIND = 9.0  # below the speech; a background lies no further above the quieter pauses
_ABOVE_RADIO = 4.0

_FEWEST_PAUSES, _FEWEST_WITH_MUSIC = 5, 3
_STEADY = 0.4
_STEPS_HEARD = 8  # of each pause
_CLEAN_SHARE = 0.25  # of the pauses, the most that a radio leaves silent


def foreground(
    music: Sequence[Span], track: Track, levels: np.ndarray, speech: Sequence[Span], other: Sequence[Span] | None
) -> list[Span]:
    """The pieces of a channel's music that the phone system plays. `other` is the other channel's speech, if any.

    Where there is a radio, no speech lies in them: a song could not be told from the conversation.
    """
    if not (pieces := union(music, BREAK)):
        return []
    spoken = as_mask(speech, len(levels), FRAMES_PER_SECOND)

    def level(span: Span) -> float:
        frames = slice(int(span[0] * FRAMES_PER_SECOND), int(span[1] * FRAMES_PER_SECOND) + 1)
        own = levels[frames][~spoken[frames]]
        return quantile(own, 0.5) if len(own) else quantile(levels[frames], 0.2)

    usual = quantile(levels[spoken], 0.8) if spoken.any() else -np.inf
    pauses = [gap for gap in gaps(speech, 0)[1:] if _PAUSES[0] <= gap[1] - gap[0] <= _PAUSES[1]]
    pauses = [gap for gap in (*pauses, *outside(other or (), speech)) if gap[0] * FRAMES_PER_SECOND < len(levels)]
    heard = np.array([level(gap) for gap in pauses])
    quiet = quantile(heard, _CLEAN_SHARE) if len(heard) >= _FEWEST_PAUSES else -np.inf
    behind = heard[_has_music(track, pauses)]
    bed = quantile(behind, 0.5) if len(behind) >= _FEWEST_WITH_MUSIC else np.inf
    is_everywhere = len(behind) > len(heard) / 2 and bed < quiet + _BEHIND
    if bed < usual - _BEHIND and (is_everywhere or _is_talk(pieces, track, speech, other)):
        is_loud = np.convolve(levels > bed + _ABOVE_RADIO, np.ones(FRAMES_PER_SECOND), "same") > FRAMES_PER_SECOND / 3
        is_loud = is_loud[: len(levels)] & as_mask(pieces, len(levels), FRAMES_PER_SECOND) & ~spoken
        pieces = [(a, b) for a, b in as_spans(is_loud, FRAMES_PER_SECOND) if b - a >= _SHORTEST_ABOVE_RADIO]
        pieces = [piece for piece in pieces if level(piece) > max(usual - _BEHIND, bed + _ABOVE_RADIO)]
        pieces = union([*pieces, *(span for span in outside(music, speech) if is_tone(track.cut(*span), track.rate))])
    else:
        pieces = union((span for span in music if level(span) > min(usual - _BEHIND, quiet + _BEHIND)), BREAK)
        if (faint := [piece for piece in pieces if level(piece) < usual - _BEHIND]) and _is_talk(
            faint, track, speech, other
        ):
            pieces = [piece for piece in pieces if piece not in faint]
    return [piece for piece, share in zip(pieces, covered(pieces, other or ()), strict=True) if share < ASIDE]


def _has_music(track: Track, pauses: Sequence[Span]) -> np.ndarray:
    """Line noise also fills the pauses, but is not steady. They are heard in a row, so that hum is known as such."""
    size = track.rate // STEPS_PER_SECOND
    cuts = [track.cut(*pause)[: _STEPS_HEARD * size] for pause in pauses]
    cuts = [cut[: len(cut) // size * size] for cut in cuts]
    if sum(map(len, cuts)) < 2 * size:
        return np.zeros(len(pauses), bool)
    steps = np.split(steadiness(np.concatenate(cuts), track.rate), np.cumsum([len(cut) // size for cut in cuts])[:-1])
    return np.array([len(own) > 1 and own.mean() > _STEADY for own in steps])


def _is_talk(music: Sequence[Span], track: Track, speech: Sequence[Span], other: Sequence[Span] | None) -> bool:
    """Whether two people converse over the music."""
    over = [outside(own, gaps(music, track.seconds)) for own in (speech, other or ())]
    if other is None:
        return total(over[0]) >= max(ASIDE * total(music), _LEAST_TALK) and holds_talk(track, over[0])
    return total(over[1]) >= max(ASIDE * total(other), _LEAST_TALK) or (
        total(over[1]) >= ASIDE / 2 * total(music) and runs_of(over) >= MANY_RUNS
    )
